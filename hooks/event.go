package hooks

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/internal/system/checkin"
)

// An Event is a runtime's word that a session has started or ended, or that a tool has run. Nothing in it is judged.
type Event struct {
	Runtime string // that sent it
	Session string
	Dir     string

	// IsSubagent says that it is not of the conversation that a person would resume.
	IsSubagent bool

	// Delivers says that the model will be shown a reply.
	Delivers bool

	name  string
	reply string // the runtime's own form of one, if any
}

// ReadEvent takes one event's payload from stdin. It fails for one that the sender has only from another runtime's hook file.
func ReadEvent(runtime string, stdin io.Reader, patience time.Duration) (Event, error) {
	named, err := find(runtime)
	if err != nil {
		return Event{}, err
	}
	checkin.Send()
	whole, err := payload.Read(stdin, patience)
	if err != nil {
		return Event{}, err
	}
	message := whole.Outline()
	sender := named.Sender(message)
	name := message.Get("hook_event_name", "event_type").Text()
	known, isKnown := sender.Event(name)
	if sender != named && !isKnown {
		return Event{}, fmt.Errorf("%s has no use for the event %.40q", sender.Name, name)
	}
	return Event{
		Runtime: sender.Name, Session: sessionOf(message), Dir: dirOf(message),
		IsSubagent: message.Get("agent_id", "parentAgentId", "subagentType").Text() != "",
		Delivers:   !known.Mute && !message.Get("mute").IsTrue(),
		name:       name, reply: cmp.Or(known.Reply, sender.NoteReply),
	}, nil
}

// Tell has the runtime show notes to the model and, where it can, a line to the user. With no notes it is silent.
func (e Event) Tell(stdout io.Writer, notes []string, forUser string) {
	if len(notes) == 0 {
		return
	}
	text := strings.Join(notes, "\n")
	if e.reply != "" {
		fmt.Fprintf(stdout, e.reply+"\n", settings.Marshal(text))
		return
	}
	reply := map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": e.name, "additionalContext": text}}
	if forUser != "" {
		reply["systemMessage"] = forUser
	}
	fmt.Fprintf(stdout, "%s\n", settings.Marshal(reply))
}
