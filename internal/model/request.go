// Package model holds the types that pass between guardctl's packages: the
// request, its effects and the decision. Their JSON forms are public.
package model

// Version is carried by every JSON format that guardctl stores or prints.
const Version = 1

// Limits on one request. Past them the reply is a refusal.
const (
	MaxPayloadBytes = 16 << 20
	MaxTextBytes    = 1 << 20
	MaxNesting      = 32
)

// Kind says what a request asks to do.
type Kind string

// The kinds of request.
const (
	KindShell       Kind = "shell"        // Text is a command for the shell that Dialect names
	KindCode        Kind = "code"         // Text is a program in Dialect, run as a new process
	KindRuntimeCode Kind = "runtime_code" // Text is a program in Dialect, run inside the runtime
	KindFileEdit    Kind = "file_edit"    // Text becomes the whole content of Path
	KindSignal      Kind = "signal"       // Signal goes to PID
)

// Dialect names the language of a request's text.
type Dialect string

// The dialects.
const (
	Bash       Dialect = "bash"
	Sh         Dialect = "sh"
	Zsh        Dialect = "zsh"
	PowerShell Dialect = "powershell"
	Cmd        Dialect = "cmd"
	Python     Dialect = "python"
	JavaScript Dialect = "javascript"
	TypeScript Dialect = "typescript"
	Perl       Dialect = "perl"
	Ruby       Dialect = "ruby"
	PHP        Dialect = "php"
)

// IsPOSIX reports whether a dialect is sh or one that extends it.
func IsPOSIX(d Dialect) bool { return d == Sh || d == Bash || d == Zsh }

// A Request is something an agent is about to do.
type Request struct {
	Version int     `json:"version"`
	Kind    Kind    `json:"kind"` // KindShell when empty
	Text    string  `json:"text"`
	Dialect Dialect `json:"dialect,omitempty"` // Bash when empty
	Dir     string  `json:"cwd,omitempty"`

	// Env is the environment the command will get. When nil it is the checking process's own.
	Env map[string]string `json:"env,omitempty"`

	// RuntimePID is the process to protect. When zero it is the caller.
	RuntimePID int `json:"runtime_pid,omitempty"`

	// ShellPID is the shell that will run the command, if it persists between commands. It is protected,
	// and its variables, functions and directory carry over within a Session.
	ShellPID int `json:"shell_pid,omitempty"`

	// OwnGroup says that commands start in a process group of their own, so
	// that `kill 0` cannot reach the runtime.
	OwnGroup bool `json:"own_process_group,omitempty"`

	Path   string `json:"path,omitempty"`   // KindFileEdit
	Delete bool   `json:"delete,omitempty"` // KindFileEdit: Path is removed instead
	PID    int    `json:"pid,omitempty"`    // KindSignal, as kill(2) reads it
	Signal string `json:"signal,omitempty"` // KindSignal: a name or number, TERM when empty

	// Runtime selects a process profile. Tool only labels the log.
	Runtime string `json:"runtime,omitempty"`
	Tool    string `json:"tool,omitempty"`

	// Session is the conversation's id. Those of a harness own what they start, if it marks their commands with SessionVar.
	Session string `json:"session,omitempty"`

	// EndsSession says that this is the session's last request, so that what it leaves running is a leftover.
	EndsSession bool `json:"ends_session,omitempty"`
}
