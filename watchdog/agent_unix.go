//go:build unix

package watchdog

import (
	"fmt"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/app/why"
	"github.com/guardctl/guardctl/internal/model"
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
	fatal := a.runtimeSignal()
	switch {
	case status.Signaled():
		fatal = status.Signal()
		end.status = 128 + int(fatal)
		end.death.Signal = model.SignalName(fatal)
		end.cause = "was killed by SIG" + end.death.Signal
	case end.status != 0 && fatal != 0:
		end.death.Signal = model.SignalName(fatal)
		end.cause = fmt.Sprintf("exited with status %d after the runtime that it launched was killed by SIG%s", end.status, end.death.Signal)
	default:
		fatal = unix.SignalNum("SIG" + why.SignalBehind(end.status, runtime.GOOS))
		end.death.Status = new(end.status)
		if fatal != 0 {
			_, end.cause = why.Judge(end.death, runtime.GOOS)
		}
	}
	a.awaitLateSignal(fatal)
	terminalClosed := a.received[unix.SIGHUP] && a.terminal.present() && !a.terminal.controls()
	end.requested = a.received[unix.SIGTERM] || terminalClosed

	// An agent in raw mode reads Ctrl+C as a key, and raises the signal itself.
	byKeyboard := fatal == unix.SIGINT && a.terminal.present() || (fatal == unix.SIGINT || fatal == unix.SIGQUIT) && a.received[fatal]
	if byKeyboard || fatal == unix.SIGPIPE || fatal == unix.SIGHUP && a.received[fatal] {
		a.terminal.restoreModes()
		end.cause = ""
		end.interrupted = fatal == unix.SIGINT && status.Signaled() && a.received[fatal]
	}
	if end.cause != "" {
		end.signal = model.SignalName(fatal)
	}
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
