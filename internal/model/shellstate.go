package model

// A ShellState is what commands have left in a shell that persists, or what one command changes there.
type ShellState struct {
	// Names holds variables, functions and settings, under keys that the shell's language chooses.
	Names map[string]Kept `json:"names,omitempty"`

	// Dirs are the directories that the shell may be in.
	Dirs []string `json:"dirs,omitempty"`

	// Jobs are the PIDs that were made up for what was started in the background.
	Jobs []int `json:"jobs,omitempty"`

	// Listed says, of the PIDs in Names that a lookup gave out, why they matched.
	Listed map[int]string `json:"listed,omitempty"`

	// Incomplete says that assignments were lost, so a variable that is not in Names may hold anything.
	Incomplete bool `json:"incomplete,omitempty"`
}

// A Kept is a value of a shell's language, as a tree of text that can be stored and masked without knowing that language.
type Kept struct {
	Kind  string `json:"kind,omitempty"` // one of those below, or the language's own
	Name  string `json:"name,omitempty"` // within its parent
	Text  string `json:"text,omitempty"`
	Items []Kept `json:"items,omitempty"`

	// Where code was defined.
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	OnDisk bool   `json:"on_disk,omitempty"`
}

// The kinds that every language knows.
const (
	KeptCode    = "code"    // Text is a function's body
	KeptUnknown = "unknown" // a secret, or too large to keep
)
