package adapter

import (
	"errors"
	"fmt"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/internal/system/boundary"
)

// ErrAbsent reports that a file has nothing of guardctl's in it.
var ErrAbsent = errors.New("guardctl is not in it")

// An Entry is guardctl's share of one file. Its functions take and give the file's content.
type Entry struct {
	Path    string
	Purpose Purpose
	Add     func(content []byte, setup Setup) ([]byte, error)
	Remove  func(content []byte) ([]byte, error)

	// Check returns why the entry does not work. For a Hook that works, it returns the arguments that run it.
	// It is nil for a Pin and for a former place.
	Check func(content []byte) ([]string, error)
}

// Purpose is what an entry is for.
type Purpose int

// The purposes.
const (
	Hook         Purpose = iota
	EventHook            // for the session's start or for notes, or the consent to that; the guard works without it
	Consent              // without it the runtime skips the hook
	Pin                  // an ordinary setting that overrides off switches; it may have been there before
	ShellStandIn         // written for --isolate only
	ShellSetting         // likewise
)

// A Setup is what entries are written from.
type Setup struct {
	Front launch.Front

	// Shell is where StandIn goes. Both are empty without --isolate.
	Shell   string
	StandIn boundary.StandIn

	// Hook is the new content of the scope's first file, for the entries that follow.
	Hook []byte
}

// A Switch is a setting that turns a runtime's hooks off.
type Switch struct {
	Path string
	Name string
	IsOn func(content []byte) bool

	// Fix is what to do, where removing Name is not it.
	Fix string

	// StopsManaged says that a hook in managed scope does not withstand it.
	StopsManaged bool
}

// editJSON applies a change to a file's content.
func editJSON(content []byte, change func(*settings.JSON) error) ([]byte, error) {
	doc, err := settings.ParseJSON(content)
	if err != nil {
		return nil, err
	}
	if err := change(doc); err != nil {
		return nil, err
	}
	return doc.Bytes(), nil
}

func removeJSON(path []string, ours func(payload.Value) bool) func([]byte) ([]byte, error) {
	return func(content []byte) ([]byte, error) {
		return editJSON(content, func(doc *settings.JSON) error {
			doc.Remove(path, ours)
			return nil
		})
	}
}

func lookup(v payload.Value, path ...string) payload.Value {
	for _, key := range path {
		v = v.Get(key)
	}
	return v
}

// flag is a switch that is on when a JSON setting has the given text.
func flag(file, value string, path ...string) Switch {
	name := path[len(path)-1]
	return Switch{Path: file, Name: fmt.Sprintf("%q: %s", name, value), IsOn: func(content []byte) bool {
		return string(lookup(settings.ReadJSON(content), path...)) == value
	}}
}

// pin sets a flag, unless the administrator has already set it either way.
func pin(file string, value bool, path ...string) Entry {
	return Entry{
		Path: file, Purpose: Pin,
		Add: func(content []byte, _ Setup) ([]byte, error) {
			return editJSON(content, func(doc *settings.JSON) error {
				if lookup(doc.Data(), path...) != nil {
					return nil
				}
				return doc.Set(path, value)
			})
		},
		Remove: removeJSON(path, func(v payload.Value) bool { return v.IsTrue() == value }),
	}
}

var errForeign = errors.New("guardctl did not write it; move it away")

// ownFile is a file that is guardctl's from its first byte to its last.
func ownFile(path string, purpose Purpose, ours func([]byte) bool, source func(Setup) []byte) Entry {
	return Entry{
		Path: path, Purpose: purpose,
		Add: func(content []byte, setup Setup) ([]byte, error) {
			if !settings.IsBlank(content) && !ours(content) {
				return nil, errForeign
			}
			return source(setup), nil
		},
		Remove: func(content []byte) ([]byte, error) {
			if ours(content) {
				return nil, nil
			}
			return content, nil
		},
	}
}

func plugin(path, runtime string, source launch.Plugin) Entry {
	entry := ownFile(path, Hook, launch.IsPlugin, func(setup Setup) []byte { return source.Source(runtime, setup.Front, setup.Shell) })
	entry.Check = func(content []byte) ([]string, error) {
		if !launch.IsPlugin(content) {
			return nil, ErrAbsent
		}
		if argv := launch.ReadPlugin(content).Argv; len(argv) > 0 {
			return argv, nil
		}
		return nil, errors.New("the plugin has been edited")
	}
	return entry
}

// hasText reports whether an array has the given string.
func hasText(array payload.Value, text string) bool {
	for item := range elements(array) {
		if item.Text() == text {
			return true
		}
	}
	return false
}

// formerPlace is an entry for a file where the hook may have been left. Installation and removal both take it out.
func formerPlace(hook Entry) Entry {
	return Entry{Path: hook.Path, Remove: hook.Remove, Add: func(content []byte, _ Setup) ([]byte, error) {
		if _, err := hook.Check(content); err != nil {
			return content, nil
		}
		return hook.Remove(content)
	}}
}
