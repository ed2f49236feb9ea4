//go:build unix

package terminate

import (
	"errors"
	"os"
	"syscall"
)

// askToEnd also wakes a process that was stopped, or it would never see the signal.
func askToEnd(p *os.Process) error {
	return errors.Join(p.Signal(syscall.SIGTERM), p.Signal(syscall.SIGCONT))
}

func suspend(p *os.Process) error { return p.Signal(syscall.SIGSTOP) }
