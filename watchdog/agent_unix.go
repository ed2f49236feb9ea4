//go:build unix

package watchdog

import (
	"fmt"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// signalLag is how long a signal sent to the whole job may take to reach the watchdog's loop, after killing the agent.
const signalLag = 50 * time.Millisecond

// An agent is one start of the watched program.
type agent struct {
	*host
	pid           int
	runtimeSignal func() syscall.Signal // what killed the real runtime, if pid is a launcher
	afterwards    func()                // the firewall's last words; it may be nil

	received  [128]bool // by the watchdog
	stoppedBy syscall.Signal
}

// finish is for when the agent has ended, and the terminal is as it was.
func (a *agent) finish() {
	if a.afterwards != nil {
		a.afterwards()
	}
}

// wait stands in for the agent towards the user's shell until it ends.
func (a *agent) wait() ending {
	signal.Notify(a.signals, unix.SIGTSTP) // the agent gets time to tidy the screen before the job stops
	for {
		var pending syscall.Signal
		select {
		case s := <-a.signals:
			pending = s.(syscall.Signal)
			a.received[pending] = true
		case <-a.children:
		}
		status, ended, newlyStopped := a.poll()
		if ended {
			return a.conclude(status)
		}
		// TTIN and TTOU come to the whole job, and stop the watchdog by themselves.
		followsStop := a.stoppedBy == unix.SIGTSTP || a.stoppedBy == unix.SIGSTOP
		suspends := newlyStopped && followsStop && (a.terminal.controls() || a.received[unix.SIGTSTP])
		stale := suspends && pending == unix.SIGCONT // it ended the stop before this one
		if pending != 0 && !stale && a.needsRelay(pending) {
			_ = unix.Kill(a.pid, pending) // not yet reaped, so the PID is still the agent's
		}
		if suspends {
			a.received[unix.SIGTSTP] = false
			suspend(a.stoppedBy)
		}
	}
}

func (a *agent) poll() (final unix.WaitStatus, ended, newlyStopped bool) {
	a.reap(func(pid int, status unix.WaitStatus) {
		switch {
		case pid != a.pid:
		case status.Exited() || status.Signaled():
			final, ended = status, true
		case isContinued(status):
			a.stoppedBy = 0
		default:
			a.stoppedBy, newlyStopped = stopSignal(status), true
		}
	})
	return final, ended, newlyStopped
}

// needsRelay reports whether the agent has yet to get a signal. What a terminal sends has reached it already,
// and to many agents a second Ctrl+C means quit.
func (a *agent) needsRelay(s syscall.Signal) bool {
	switch s {
	case unix.SIGINT, unix.SIGQUIT, unix.SIGTSTP:
		return !a.terminal.sendsSignals()
	case unix.SIGWINCH:
		return !a.terminal.inForeground()
	case unix.SIGCONT:
		return a.stoppedBy != 0
	}
	return true
}

// conclude tells a kill from a normal end.
func (a *agent) conclude(status unix.WaitStatus) ending {
	end := ending{status: status.ExitStatus()}
	var fatal syscall.Signal
	switch hidden := a.runtimeSignal(); {
	case status.Signaled():
		fatal = status.Signal()
		end.status, end.cause = 128+int(fatal), "was killed by "+signalName(fatal)
	case end.status != 0 && hidden != 0:
		fatal = hidden
		end.cause = fmt.Sprintf("exited with status %d after the runtime that it launched was killed by %s", end.status, signalName(fatal))
	case end.status > 128 && isFatal(syscall.Signal(end.status-128)):
		fatal = syscall.Signal(end.status - 128)
		end.cause = fmt.Sprintf("exited with status %d, which stands for %s", end.status, signalName(fatal))
	default:
		return end
	}
	a.awaitLateSignal(fatal)
	// An agent in raw mode reads Ctrl+C as a key, and raises the signal itself.
	byKeyboard := fatal == unix.SIGINT && a.terminal.present() || (fatal == unix.SIGINT || fatal == unix.SIGQUIT) && a.received[fatal]
	if byKeyboard || fatal == unix.SIGPIPE || fatal == unix.SIGHUP && a.received[fatal] {
		a.terminal.restoreModes()
		return ending{status: end.status, interrupted: fatal == unix.SIGINT && status.Signaled() && a.received[fatal]}
	}
	end.signal = strings.TrimPrefix(signalName(fatal), "SIG")
	terminalClosed := a.received[unix.SIGHUP] && a.terminal.present() && !a.terminal.controls()
	end.requested = a.received[unix.SIGTERM] || terminalClosed
	return end
}

func (a *agent) awaitLateSignal(fatal syscall.Signal) {
	switch fatal {
	case unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM:
	default:
		return
	}
	for late := time.After(signalLag); !a.received[fatal]; {
		select {
		case s := <-a.signals:
			a.received[s.(syscall.Signal)] = true
		case <-late:
			return
		}
	}
}

// isFatal lists the signals that launchers and runtimes pass on as an exit status.
func isFatal(s syscall.Signal) bool {
	switch s {
	case unix.SIGHUP, unix.SIGQUIT, unix.SIGILL, unix.SIGABRT, unix.SIGBUS, unix.SIGKILL, unix.SIGSEGV, unix.SIGTERM:
		return true
	}
	return false
}

func signalName(s syscall.Signal) string {
	if name := unix.SignalName(s); name != "" {
		return name
	}
	return fmt.Sprint("SIG", int(s))
}

// release leaves the agent's daemons alone, and returns the exit status.
func (a *agent) release(end ending) int {
	// A shell abandons its script or loop only if the command died of the Ctrl+C. It shows the same status either way.
	if session, _ := unix.Getsid(0); end.interrupted && a.terminal.inForeground() && session != unix.Getpid() {
		signal.Reset(unix.SIGINT)
		_ = unix.Kill(unix.Getpid(), unix.SIGINT)
		time.Sleep(time.Second)
	}
	return end.status
}
