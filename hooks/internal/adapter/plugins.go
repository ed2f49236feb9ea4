package adapter

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
)

// manifestMark is in every manifest, and shows whose file it is.
const manifestMark = "Keeps commands from ending the agent. Written by `guardctl install`."

// manifest is a fixed file that a runtime wants beside a plugin. Its text includes manifestMark.
func manifest(path, text string) Entry {
	ours := func(content []byte) bool { return bytes.Contains(content, []byte("guardctl install")) }
	entry := ownFile(path, Consent, ours, func(Setup) []byte { return []byte(text) })
	entry.Check = func(content []byte) ([]string, error) {
		if string(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))) != text {
			return nil, errors.New("the plugin's manifest is missing or has been edited")
		}
		return nil, nil
	}
	return entry
}

// listing names a plugin in a JSON setting's list.
func listing(file, key, plugin string) Entry {
	return Entry{
		Path: file, Purpose: Consent,
		Add: func(content []byte, _ Setup) ([]byte, error) {
			return editJSON(content, func(doc *settings.JSON) error { return doc.Put([]string{key}, plugin, isText(plugin)) })
		},
		Remove: removeJSON([]string{key, settings.Each}, isText(plugin)),
		Check: func(content []byte) ([]string, error) {
			if !hasText(settings.ReadJSON(content).Get(key), plugin) {
				return nil, errors.New("it does not list the plugin")
			}
			return nil, nil
		},
	}
}

// blocklist is a switch that is on when a JSON setting's list has one of a plugin's names.
func blocklist(file string, path []string, names ...string) Switch {
	isOn := func(content []byte) bool {
		list := lookup(settings.ReadJSON(content), path...)
		return slices.ContainsFunc(names, func(name string) bool { return hasText(list, name) })
	}
	return Switch{Path: file, Name: fmt.Sprintf("%q in %q", filepath.Base(names[0]), path[len(path)-1]), IsOn: isOn}
}

// editIfJSON leaves a file in a looser syntax as it is.
func editIfJSON(content []byte, change func(*settings.JSON) error) ([]byte, error) {
	if settings.ReadJSON(content) == nil {
		return content, nil
	}
	return editJSON(content, change)
}

func isText(text string) func(payload.Value) bool {
	return func(v payload.Value) bool { return v.Text() == text }
}

// dirFor returns the user's directory or the project's, and false for managed scope, which many runtimes lack.
func (m Machine) dirFor(scope Scope, user, inProject string) (string, bool) {
	if scope == Project {
		return m.inProject(inProject), true
	}
	return user, scope == User
}
