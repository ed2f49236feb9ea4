// Package boundary is the machinery of `guardctl exec`. Package watchdog/isolation is its public face.
//
// A Landlock domain cannot be joined, nor can a Go program join a user namespace. So each boundary
// has a long-lived process that starts commands on request, and three roles in all:
//
//   - The client is `guardctl exec` itself. It stays outside, sends the command and its
//     descriptors over a socket, forwards signals, and ends the way the command ended.
//   - The keeper is the ancestor of everything inside, and ends it all when the runtime ends.
//   - A deputy starts one command in the keeper's place, when the command needs what the keeper
//     cannot take on itself: other limits, or a controlling terminal.
package boundary

import (
	"fmt"

	exposed "github.com/guardctl/guardctl/internal/boundary"
)

// A Mechanism is a way to keep signals inside a boundary.
type Mechanism = exposed.Mechanism

// The mechanisms.
const (
	PIDNS    Mechanism = "pidns"
	Landlock Mechanism = "landlock"
	Auto     Mechanism = "auto"
)

// candidates lists the mechanisms to try for m, best first. Landlock breaks less: in namespaces
// ssh can reject its own configuration, `systemctl --user` fails, and PID files mean nothing outside.
func candidates(m Mechanism) ([]Mechanism, error) {
	switch m {
	case PIDNS, Landlock:
		return []Mechanism{m}, nil
	case Auto:
		return []Mechanism{Landlock, PIDNS}, nil
	}
	return nil, &Error{fmt.Sprintf("unknown isolation mechanism %q", m), "choose pidns, landlock or auto"}
}

// StatusCannotStart is the exit status of `guardctl exec` when the command did not run.
const StatusCannotStart = 125

// RoleCommand is the hidden subcommand of guardctl that must call [Serve].
const RoleCommand = "boundary"

// Options say how [Run] isolates a command.
type Options struct {
	Mechanism Mechanism

	// Ephemeral gives the command a boundary of its own, which ends with it.
	Ephemeral bool

	// AsShell records that the runtime runs its commands through a [StandIn].
	AsShell bool

	// Founded, if set, is called when a new boundary is ready, before the command starts.
	Founded func(Founding)
}

// A Watcher is what a keeper needs to know of guardctl's watcher.
type Watcher struct {
	Start func(hookEnv []string)
	Is    func(pid int) bool
}

// A Founding describes a new boundary.
type Founding struct {
	Mechanism  Mechanism
	RuntimePID int

	// Passed holds the reason for each mechanism that Auto passed over.
	Passed []string
}

// An Error is a reason why a command cannot be isolated, with the way round it.
type Error struct {
	Cause, Hint string
}

func (e *Error) Error() string { return e.Cause }
