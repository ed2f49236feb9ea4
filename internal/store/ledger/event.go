package ledger

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

// An event is any line after the header: a call, or something that was seen from outside.
type event struct {
	UnixMilli int64           `json:"at"`
	Command   string          `json:"command,omitempty"`
	Denied    bool            `json:"denied,omitempty"`
	Ended     bool            `json:"ended,omitempty"`
	Watched   bool            `json:"watched,omitempty"`
	Shell     model.ProcessID `json:"shell,omitzero"`

	Start   bool              `json:"start,omitempty"`
	Helpers []model.ProcessID `json:"helpers,omitzero"`
	Death   *model.Death      `json:"death,omitempty"`
}

// appendCall spares the hook the start of encoding/json. The line starts with a line break, which ends one that was torn.
func appendCall(line []byte, e event) []byte {
	line = strconv.AppendInt(append(slices.Grow(line, 128+len(e.Command)), "\n{\"at\":"...), e.UnixMilli, 10)
	if e.Command != "" {
		escaped := strings.ReplaceAll(strings.ReplaceAll(termtext.Line(e.Command), `\`, `\\`), `"`, `\"`)
		line = append(line, `,"command":"`...)
		line = append(line, escaped...)
		line = append(line, '"')
	}
	if e.Denied {
		line = append(line, `,"denied":true`...)
	}
	if e.Ended {
		line = append(line, `,"ended":true`...)
	}
	if e.Watched {
		line = append(line, `,"watched":true`...)
	}
	if e.Shell.PID != 0 {
		line = strconv.AppendInt(append(line, `,"shell":{"pid":`...), int64(e.Shell.PID), 10)
		line = strconv.AppendInt(append(line, `,"birth":`...), e.Shell.Birth, 10)
		line = append(line, '}')
	}
	if e.Start {
		line = append(line, `,"start":true`...)
	}
	return append(line, '}')
}

func appendEvent(line []byte, e event) []byte {
	encoded, _ := json.Marshal(e) // it has nothing that could fail
	return append(append(line, '\n'), encoded...)
}

// lastEvents decodes the last commands, and the latest of each fact that holds however many commands follow.
// It skips lines that are torn, and the headers of hooks that started the file at the same time.
func lastEvents(text []byte) []event {
	facts := []string{`,"start":`, `,"helpers":`, `,"death":`} // in a command, the quotes would be escaped
	var events []event
	room := maxCommands
	for _, line := range slices.Backward(slices.Collect(bytes.Lines(text))) {
		fact := slices.IndexFunc(facts, func(key string) bool { return bytes.Contains(line, []byte(key)) })
		if fact < 0 && room == 0 {
			continue
		}
		var e event
		if json.Unmarshal(line, &e) != nil || e.UnixMilli == 0 {
			continue
		}
		if fact >= 0 {
			facts = slices.Delete(facts, fact, fact+1)
		} else {
			room--
		}
		events = append(events, e)
	}
	slices.Reverse(events)
	return events
}

// apply adds what an event says to its conversation's record.
func (e event) apply(session *model.Session) {
	at := time.UnixMilli(e.UnixMilli).UTC()
	switch {
	case e.Helpers != nil:
		session.Helpers = e.Helpers
		return
	case e.Death != nil:
		session.Death = e.Death
		session.Ended = at
		return
	case e.Start:
		session.Announced = session.ID()
		session.AnnouncedAt = at
	case e.Command != "":
		session.Commands = append(session.Commands, model.Command{Time: at, Text: e.Command, Denied: e.Denied})
	}
	session.Watched = session.Watched || e.Watched
	if e.Shell.PID != 0 && !slices.Contains(session.Shells, e.Shell) {
		session.Shells = append(session.Shells, e.Shell)
	}
	session.Ended = time.Time{} // a later call resumes the conversation
	if e.Ended {
		session.Ended = at
	}
}
