// Package isolation starts commands that cannot signal the program that starts them.
//
// The commands of one calling process share a boundary. A server that one of them starts
// outlives it, and a later one can see and stop that server. When the caller ends, so does
// everything inside. The work is done by `guardctl exec`, on Linux only and without root.
//
// A boundary does not restrict files or the network, and does not stop a command from asking
// tmux, systemd or Docker to end a process. Under [Landlock] a command can also still see outside
// processes, and lower their limits or OOM rank, and it cannot mount. An unprivileged user's sudo does not work inside.
package isolation

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/guardctl/guardctl/internal/system/boundary"
)

// A Mechanism is a way to keep signals inside a boundary.
type Mechanism = boundary.Mechanism

// The mechanisms. One that is unavailable is an error; only Auto moves on to another.
const (
	PIDNS    = boundary.PIDNS    // user and PID namespaces: outside processes cannot be named
	Landlock = boundary.Landlock // Landlock's signal scope: signals to them are refused
	Auto     = boundary.Auto     // Landlock, which breaks less, or else PIDNS
)

// StatusCannotStart is the exit status of a command that could not be started in isolation.
// The cause is on its standard error.
const StatusCannotStart = boundary.StatusCannotStart

// A Boundary says how to isolate commands.
type Boundary struct {
	// Guardctl is the path of the guardctl program.
	Guardctl string

	// Mechanism is PIDNS when empty.
	Mechanism Mechanism

	// Ephemeral gives each command a boundary of its own, which ends with it.
	Ephemeral bool
}

// Command is like [exec.CommandContext], but the command will run inside the boundary.
// Its process stands for the real one: it has the same exit status, passes signals on,
// and takes the command's process group with it when it is killed.
func (b Boundary) Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	options := []string{"exec"}
	if b.Mechanism != "" {
		options = append(options, "--isolate="+string(b.Mechanism))
	}
	if b.Ephemeral {
		options = append(options, "--ephemeral")
	}
	return exec.CommandContext(ctx, b.Guardctl, append(append(options, "--", name), args...)...)
}

// Probe tries a mechanism for real: a command in a new boundary must run, and must fail to reach
// this process with signal 0. The error gives the cause and the way round it.
func Probe(ctx context.Context, guardctl string, m Mechanism) error {
	ephemeral := Boundary{Guardctl: guardctl, Mechanism: m, Ephemeral: true}
	cmd := ephemeral.Command(ctx, guardctl, boundary.ProbeArgs()...)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); exited && len(out) > 0 {
		return errors.New(strings.NewReplacer("guardctl: ", "", "\nhint: ", "; ").Replace(strings.TrimSpace(string(out))))
	}
	if err != nil {
		return fmt.Errorf("cannot run `guardctl exec`: %w", err)
	}
	return nil
}
