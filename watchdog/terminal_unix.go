//go:build unix

package watchdog

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// A terminal is the one that the agent runs on. A nil terminal does nothing.
type terminal struct {
	fd    int
	modes *unix.Termios // nil for a job that began in the background, which saw the modes of the shell's line editor
}

func openTerminal() *terminal {
	fd, err := unix.Open("/dev/tty", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	for _, inherited := range []int{1, 2, 0} {
		if err != nil && term.IsTerminal(inherited) {
			fd, err = inherited, nil
		}
	}
	if err != nil {
		return nil
	}
	t := &terminal{fd: fd}
	if t.isOurs() {
		t.modes, _ = unix.IoctlGetTermios(fd, getModes)
	}
	return t
}

func (t *terminal) present() bool { return t != nil }

// foreground returns the process group that has the terminal, if it is this process's controlling one.
func (t *terminal) foreground() (group int, controls bool) {
	if t == nil {
		return 0, false
	}
	group, err := unix.IoctlGetInt(t.fd, unix.TIOCGPGRP)
	return int(int32(group)), err == nil
}

func (t *terminal) controls() bool {
	_, controls := t.foreground()
	return controls
}

func (t *terminal) inForeground() bool {
	group, controls := t.foreground()
	return controls && group == unix.Getpgrp()
}

// isOurs reports whether the terminal can be changed without disturbing another job.
func (t *terminal) isOurs() bool { return t != nil && (t.inForeground() || !t.controls()) }

// sendsSignals reports whether Ctrl+C and the like would now go to this job as signals.
func (t *terminal) sendsSignals() bool {
	if !t.inForeground() {
		return false
	}
	modes, err := unix.IoctlGetTermios(t.fd, getModes)
	return err == nil && modes.Lflag&unix.ISIG != 0
}

func (t *terminal) restoreModes() {
	if t.isOurs() && t.modes != nil {
		_ = unix.IoctlSetTermios(t.fd, setModes, t.modes)
	}
}

// restore makes the terminal usable after a kill.
func (t *terminal) restore() {
	// An agent that does its own job control dies holding the terminal.
	if group, controls := t.foreground(); controls && group > 1 && errors.Is(unix.Kill(-group, 0), unix.ESRCH) {
		fromBackground(func() { _ = unix.IoctlSetPointerInt(t.fd, unix.TIOCSPGRP, unix.Getpgrp()) })
	}
	if t.isOurs() && os.Getenv("TERM") != "dumb" {
		_, _ = unix.Write(t.fd, []byte(resetScreen))
	}
	t.restoreModes()
}
