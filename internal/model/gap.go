package model

// A Gap is a place where the analyser gave up. A program that is simply not modelled is no gap.
type Gap struct {
	Cause   GapCause `json:"cause"`
	Message string   `json:"message"`
	Origin  Origin   `json:"origin"`
	Route   []Step   `json:"route"`
	// NamesKill says that the text left unread has the name of a killing program or call as a whole word.
	NamesKill bool `json:"names_kill"`
}

// GapCause says why the analyser gave up.
type GapCause string

// The causes.
const (
	GapBudget   GapCause = "budget"   // a loop, a call or a value outran its share of the steps
	GapSize     GapCause = "size"     // a file is too large to read
	GapSyntax   GapCause = "syntax"   // text does not parse
	GapOption   GapCause = "option"   // a killing program has an option that its model lacks
	GapLimit    GapCause = "limit"    // the whole request is past a limit on size, nesting, steps or memory
	GapDeadline GapCause = "deadline" // the clock ran out
	GapCrash    GapCause = "crash"    // the analyser panicked
)
