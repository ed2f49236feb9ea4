package model

// A Failure is something that kept a request from being judged in full.
type Failure struct {
	Kind    FailureKind `json:"kind"`
	Message string      `json:"message"`

	// NamesKill says that the text left unjudged has the name of a killing program or call as a whole word.
	NamesKill bool `json:"names_kill,omitempty"`
}

// FailureKind classifies a failure.
type FailureKind string

// The failure kinds.
const (
	FailSyntax    FailureKind = "syntax"    // typed text does not parse
	FailCrash     FailureKind = "crash"     // the analyser panicked
	FailDeadline  FailureKind = "deadline"  // the check ran out of time
	FailLimit     FailureKind = "limit"     // the request is past a limit on size, nesting, steps or memory
	FailPayload   FailureKind = "payload"   // the request cannot be read
	FailProcesses FailureKind = "processes" // the process table cannot be read
	FailConfig    FailureKind = "config"
	FailPolicy    FailureKind = "policy"
)

// PolicyOutOfTime ends the message of a FailDeadline that is added policy's, and not the analysis's.
const PolicyOutOfTime = "the policy ran out of time"
