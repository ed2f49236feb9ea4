package adapter

import (
	"strings"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
)

// lists is the layout of Copilot, Cursor and Crush:
//
//	{"version": 1, "hooks": {EVENT: [HANDLER]}}
type lists struct {
	command launch.Command
	events  []string // the first is the one for shell commands
	lineKey string   // the handler's member that holds this machine's command line
	handler func(launch.Command, launch.Front) any

	preamble    string // what the handler puts before the command line
	unversioned bool   // the file has no "version"
}

// inJSON returns the hook's entry and then one for each event.
func (l lists) inJSON(path string, events []Event) []Entry {
	entries := []Entry{l.entry(path)}
	for _, e := range events {
		l.events = []string{e.Name}
		l.command.Occasion = e.Occasion
		entries = append(entries, l.entry(path))
	}
	return entries
}

func (l lists) entry(path string) Entry {
	return Entry{Path: path, Purpose: purposeOf(l.command), Add: l.add, Remove: l.remove, Check: l.check}
}

func (l lists) line(handler payload.Value) string {
	return strings.TrimPrefix(handler.Get(l.lineKey).Text(), l.preamble)
}

func (l lists) owns(handler payload.Value) bool { return l.command.Owns(l.line(handler)) }

func (l lists) add(content []byte, setup Setup) ([]byte, error) {
	return editJSON(content, func(doc *settings.JSON) error {
		if !l.unversioned && doc.Data().Get("version") == nil {
			if err := doc.Set([]string{"version"}, 1); err != nil {
				return err
			}
		}
		for _, event := range l.events {
			if err := doc.Put([]string{"hooks", event}, l.handler(l.command, setup.Front), l.owns); err != nil {
				return err
			}
		}
		return nil
	})
}

func (l lists) remove(content []byte) ([]byte, error) {
	return editJSON(content, func(doc *settings.JSON) error {
		before := string(doc.Data())
		for _, event := range l.events {
			doc.Remove([]string{"hooks", event, settings.Each}, l.owns)
		}
		if after := string(doc.Data()); !l.unversioned && after != before && after == `{"version":1}` {
			doc.Remove([]string{"version"}, func(payload.Value) bool { return true })
		}
		return nil
	})
}

func (l lists) check(content []byte) ([]string, error) {
	doc, err := settings.ParseJSON(content)
	if err != nil {
		return nil, err
	}
	err = ErrAbsent
	for handler := range elements(lookup(doc.Data(), "hooks", l.events[0])) {
		if !l.owns(handler) {
			continue
		}
		line := l.line(handler)
		if !l.command.Works(line) {
			err = errEdited
		} else if err = handlerFault(handler, 1); err == nil {
			return l.command.Argv(line), nil
		}
	}
	return nil, err
}
