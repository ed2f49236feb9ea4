package adapter

import (
	"strings"

	"github.com/guardctl/guardctl/hooks/internal/launch"
)

// An Event is a moment, other than the question before a tool call, at which a runtime calls the guard.
type Event struct {
	Name     string
	Occasion launch.Occasion

	// Mute says that the runtime drops the reply, so that a note would be lost.
	Mute bool

	// Reply takes the place of the runtime's NoteReply.
	Reply string
}

// The events that most runtimes took from Claude Code.
var (
	sessionStart       = Event{Name: "SessionStart", Occasion: launch.Start}
	postToolUse        = Event{Name: "PostToolUse", Occasion: launch.Notes}
	postToolUseFailure = Event{Name: "PostToolUseFailure", Occasion: launch.Notes}
)

// Event returns the runtime's event with a name, and whether it has one. In another's hook file, the name's case is the other's.
func (a *Adapter) Event(name string) (Event, bool) {
	for _, e := range a.Events {
		if strings.EqualFold(e.Name, name) {
			return e, true
		}
	}
	return Event{}, false
}

// entriesFor returns the hook's entry and then one for each event.
func entriesFor(hook groups, events []Event, write func(groups, string) Entry, path string) []Entry {
	entries := []Entry{write(hook, path)}
	for _, e := range events {
		entries = append(entries, write(hook.forEvent(e), path))
	}
	return entries
}

func purposeOf(command launch.Command) Purpose {
	if command.Occasion == launch.ToolCall {
		return Hook
	}
	return EventHook
}

// viaCmd is the WindowsArgv of a runtime that runs hooks with cmd.
func viaCmd(line string) []string { return []string{"cmd", "/c", line} }
