// Package adapter holds what differs between agent runtimes, a file for each:
// its tools, its reply, how it shows in the process table and where its hook goes.
package adapter

import (
	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

// All lists the runtimes.
var All = []*Adapter{
	&claudeCode, &codePuppy, &codex, &gemini, &openCode, &copilot, &cursor, &pi, &qwen, &grok,
	&kilo, &cline, &openClaw,
	&droid, &crush,
	&hermes, &openHands,
}

// An Adapter describes one runtime.
type Adapter struct {
	model.Profile // the first of its Programs is the command that people type

	Title string
	Tools []tool.Tool
	Reply Reply

	// Tested lists the versions that the end-to-end tests drive. It is empty for a runtime that has never run.
	Tested []string

	// ClipsReason says that the model gets only the first 256 characters of a reason.
	ClipsReason bool

	// Events are those that installation also hooks. A runtime with a plugin lists none.
	Events []Event

	// NoteReply is the JSON that carries a note, with %s for it, where that is not Claude Code's.
	NoteReply string

	// Sample is a payload of its shell tool, with %[1]s for the command and %[2]s for the directory.
	Sample string

	// Claims recognises its payloads. Only a runtime that loads other products' hook files needs it.
	Claims func(payload.Value) bool

	// Read takes the place of the tool's own Requests, where the payload or the runtime's processes tell more. It may be nil.
	Read func(used tool.Tool, call tool.Call, message payload.Value) ([]model.Request, error)

	// Home is the user's settings directory.
	Home func(Machine) string

	// Entries are what installation writes in a scope, the hook first. A scope that the runtime lacks has none.
	Entries func(Machine, Scope) []Entry

	// Switches are the settings that turn the hook off. It may be nil.
	Switches func(Machine) []Switch

	// Shell returns the program that settings make a tool's shell, and the file that says so. It may be nil.
	Shell func(m Machine, tool string) (program, file string)

	// WindowsArgv runs a hook's line, where Windows uses neither Git Bash nor PowerShell for that. It may be nil.
	WindowsArgv func(line string) []string

	// ProjectStep is what the user must still do after a project installation.
	ProjectStep string
}

// The plugins set these for runtimes that do not tell their commands their PID, or their conversation.
const (
	pluginPIDVar     = model.RuntimePIDVar
	pluginSessionVar = model.SessionVar
)

// Reply is how a runtime is answered.
type Reply int

// The replies.
const (
	// ExitTwo denies by exit 2, with the reason on stderr and in every common JSON field. Otherwise it is silent.
	ExitTwo Reply = iota

	// ExitZero denies by the same JSON with exit 0, for a runtime that drops the reason when a hook fails.
	ExitZero

	// Permission is Cursor's, which has no silence.
	Permission
)

// Find returns the runtime with a name, or nil.
func Find(name string) *Adapter {
	for _, a := range All {
		if a.Name == name {
			return a
		}
	}
	return nil
}

// Sender returns the runtime that sent a payload to a's hook.
func (a *Adapter) Sender(message payload.Value) *Adapter {
	if guest := a.guest(message); guest != nil {
		return guest
	}
	for _, other := range All {
		if other != a && other.Claims != nil && other.Claims(message) {
			return other
		}
	}
	return a
}

// Requests returns what a call of one of the runtime's tools asks for.
func (a *Adapter) Requests(used tool.Tool, call tool.Call, message payload.Value) ([]model.Request, error) {
	if a.Read != nil {
		return a.Read(used, call, message)
	}
	return used.Requests(call)
}

// Tool returns the runtime's tool with a name, and whether it has one.
func (a *Adapter) Tool(name string) (tool.Tool, bool) {
	for _, t := range a.Tools {
		if t.Name == name {
			return t, true
		}
	}
	return tool.Tool{Name: name}, false
}
