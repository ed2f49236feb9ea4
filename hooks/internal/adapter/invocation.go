package adapter

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

// An aim reports whether a stop command is meant for one of a runtime's processes.
type aim = func(command, process model.Invocation) bool

// withOption is for a command that stops nothing without some option.
func withOption(option string, hits aim) aim {
	return func(command, process model.Invocation) bool {
		return slices.Contains(command.Argv, option) && hits(command, process)
	}
}

// optionValue returns the value of an option that has several names, or "".
func optionValue(argv []string, names ...string) string {
	for i, arg := range argv {
		name, value, isJoined := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(names, name):
		case isJoined:
			return value
		case i+1 < len(argv):
			return argv[i+1]
		}
	}
	return ""
}

// stateHome is where a program keeps its state, and with that the address of its daemon.
func stateHome(of model.Invocation) string {
	return filepath.Clean(machineOf(of).dir("XDG_STATE_HOME", ".local", "state"))
}
