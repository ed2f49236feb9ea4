package summon

import (
	"os"

	"github.com/guardctl/guardctl/internal/system/boundary"
	"github.com/guardctl/guardctl/internal/system/checkin"
)

// startsOutside asks whatever confines this process to start the watcher, which must be able to
// signal for every session and outlive this one. It reports whether anything took that on.
func startsOutside() bool { return checkin.AskForWatcher() || boundary.AskForWatcher(os.Environ()) }

// StartFor is for the firewall's supervisor and a boundary's keeper. It starts the watcher in the place
// of a hook that has the environment env. The program is this one, never one that the hook names.
func StartFor(env []string) {
	if boundary.AskForWatcher(env) { // `run` may itself be inside a boundary
		return
	}
	if guardctl, err := os.Executable(); err == nil {
		_ = Start(guardctl, env) // `doctor` reports a session that has none
	}
}
