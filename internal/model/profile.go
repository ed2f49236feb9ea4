package model

import "time"

// A Profile says how one agent runtime shows in the process table.
type Profile struct {
	Name string

	// Borrows names the runtimes whose installed hook guards this one, which has none of its own.
	Borrows []string

	// Programs recognise its processes: a base name of the executable or of the
	// script an interpreter runs, or, with a slash, a part of that path.
	Programs []string

	// PIDVars name variables in which commands inherit the runtime's PID.
	PIDVars []string

	// Markers are NAME=VALUE pairs that the runtime adds to its commands' environment.
	Markers []string

	// SessionVar names the variable in which commands inherit their conversation's id.
	SessionVar string

	// SessionMarker is a NAME=VALUE pair that only the present agent's commands have, if one is known.
	SessionMarker string

	// DaemonArg marks a process of this runtime that several front ends share.
	// When the runtime is one, the same user's other processes of this profile are its companions.
	DaemonArg string

	// Spawners are parts of the paths of the scripts through which the runtime starts other processes. They are helpers.
	Spawners []string

	// ServerArg marks a process of this runtime that serves several conversations, and has no companions for that.
	ServerArg string

	// FirewallOption returns the option that keeps all of the runtime inside the firewall, if argv starts
	// it without. It is added only if the program's help lists it. It may be nil.
	FirewallOption func(argv []string) string

	// FirewallNotice says what the firewall would miss if argv starts this runtime, or returns "". It may be nil.
	FirewallNotice func(argv []string) string

	// Whole is the form in which its program is the runtime itself, and never a launcher. It is empty if there is none.
	Whole ProgramForm

	// HookTimeout is how long the runtime waits for the hook, by the shortest of the ways that it can
	// come to run it. Zero means that it is not known.
	HookTimeout time.Duration

	// ShellStays says that the runtime has its shell run more after the command, so the last program never replaces it.
	ShellStays bool

	// Shells lists the ways in which the runtime may run a command: one if it is known, else the likeliest first.
	// It may be nil, or return nothing, for a runtime that runs DIALECT -c TEXT in its tool's dialect.
	Shells func(ShellCall) []Shell

	// StopCommands are the runtime's own ways to stop or restart itself.
	StopCommands []StopCommand

	// Resume says how to take up a conversation again. It has no Forms for a runtime that cannot.
	Resume Resume

	// GuardFiles lists the files, in every scope, that may keep this runtime's guard on
	// for a command run in dir. It reads none of them. It may be nil.
	GuardFiles func(dir string) []GuardFile

	// RoutedShell returns the program that the runtime will use as the request's shell, and the
	// settings file that says so. It returns nothing when in doubt. It reads files, and may be nil.
	RoutedShell func(request Request) (program, settingsFile string)
}

// IsCalled reports whether a word is a runtime's name or its command.
func IsCalled(p Profile, word string) bool {
	return word == p.Name || len(p.Programs) > 0 && word == p.Programs[0]
}

// A ProgramForm is a kind of executable file.
type ProgramForm string

// The forms.
const (
	NativeProgram ProgramForm = "native"
	ScriptProgram ProgramForm = "script" // for Node, Bun or Python
)

// A StopCommand is a command that stops one of a runtime's processes.
type StopCommand struct {
	Words string // between spaces; options may come between them

	// Hits reports whether the command is aimed at that process of the runtime. Nil means always.
	Hits func(command, process Invocation) bool
}

// Resume says how to turn a command line that started a runtime into one that goes on with its conversation.
// Its lists have spaces between their words. An option that none of them names is kept, with one value if that follows.
type Resume struct {
	Forms []ResumeForm // the first that fits is used; the last is the interactive one

	Switches string // options that take no value
	Lists    string // options that take every word up to the next option
	Drops    string // options that choose the conversation or give a prompt
	Moves    string // options that make a new work tree and go there; they are dropped too
	Unsaved  string // switches with which the conversation is not stored
}

// A ResumeForm is the command line for one mode of a runtime.
type ResumeForm struct {
	// When has the options or subcommands that choose this mode, and PROMPT if a bare prompt does. Such an option is dropped.
	When string

	// Words follow the program. ID and PROMPT are filled in, and a word with PROMPT is left out if there is none.
	// FLAGS stands for the options that are kept and the subcommand, and ARGS for those with the operands.
	// It is empty for a mode that cannot resume.
	Words string

	Headless bool // it needs a prompt
}

// An Invocation is how a program was started.
type Invocation struct {
	Argv   []string
	Getenv func(name string) string
}

// MaxSettingsBytes is as much of a runtime's settings file as is read.
const MaxSettingsBytes = 16 << 20

// A GuardFile is a file whose content decides whether a runtime calls the guard.
type GuardFile struct {
	Path string

	// Holds reports whether content has guardctl's working hook, plugin or trust.
	// It is nil for a file that is only a switch.
	Holds func(content []byte) bool

	// SwitchesOff reports whether content turns the hook off. It is nil for a file with no switch.
	SwitchesOff func(content []byte) bool
}

// SupervisorVar lists, comma-separated, the PIDs of the `guardctl run` processes that watch a runtime.
const SupervisorVar = "GUARDCTL_SUPERVISOR"

// A Declaration names processes that the user wants protected. Every field that is set must match.
type Declaration struct {
	Name    string `toml:"name"`     // the exact process name
	Pattern string `toml:"pattern"`  // a regular expression, searched for in the command line
	PIDFile string `toml:"pid_file"` // a file that holds the PID
	Port    int    `toml:"port"`     // a port that it listens on
}
