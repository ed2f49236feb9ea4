package adapter

import (
	"bytes"
	"fmt"
	"path/filepath"

	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/internal/system/boundary"
)

// standIn is named bash because Claude Code ignores a shell with any other name.
func standIn(settingsDir string) Entry {
	ours := func(content []byte) bool { return bytes.Contains(content, []byte("`guardctl install --isolate`")) }
	entry := ownFile(filepath.Join(settingsDir, "guardctl", "bash"), ShellStandIn, ours, func(setup Setup) []byte { return setup.StandIn.Script() })
	entry.Check = func(content []byte) ([]string, error) {
		if _, ok := boundary.ParseStandIn(content); !ok {
			return nil, ErrAbsent
		}
		return nil, nil
	}
	return entry
}

func isStandIn(path payload.Value) bool {
	return filepath.Base(path.Text()) == "bash" && filepath.Base(filepath.Dir(path.Text())) == "guardctl"
}

// shellSetting points a JSON setting at the stand-in.
func shellSetting(file string, path ...string) Entry {
	return Entry{
		Path: file, Purpose: ShellSetting,
		Add: func(content []byte, setup Setup) ([]byte, error) {
			return editJSON(content, func(doc *settings.JSON) error {
				if shell := lookup(doc.Data(), path...); shell != nil && !isStandIn(shell) {
					return fmt.Errorf("%s is already %s; remove it, or install without --isolate", path[len(path)-1], shell)
				}
				return doc.Set(path, setup.Shell)
			})
		},
		Remove: removeJSON(path, isStandIn),
		Check: func(content []byte) ([]string, error) {
			if !isStandIn(lookup(settings.ReadJSON(content), path...)) {
				return nil, ErrAbsent
			}
			return nil, nil
		},
	}
}

// agreedShell returns the shell that the files set and the first to set it, or nothing if two differ.
func agreedShell(read func(content []byte) string, files ...string) (program, file string) {
	for _, path := range files {
		loaded, _ := settings.Load(path)
		switch shell := read(loaded.Content); {
		case shell == "" || shell == program:
		case program != "":
			return "", ""
		default:
			program, file = shell, path
		}
	}
	return program, file
}
