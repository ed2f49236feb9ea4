package watchdog

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	getModes = unix.TIOCGETA
	setModes = unix.TIOCSETAF // also drops unread input, such as mouse reports

	adoptsOrphans = false
)

func adoptOrphans() error                { return nil }
func tieToWatchdog(*syscall.SysProcAttr) {}

func (h *host) start(c command) (*agent, error) { return h.startPlain(c) }

// macOS reports a continued child as one stopped by SIGCONT, whereas WaitStatus expects the other BSDs' SIGSTOP.
func isContinued(status unix.WaitStatus) bool          { return stopSignal(status) == unix.SIGCONT }
func stopSignal(status unix.WaitStatus) syscall.Signal { return syscall.Signal(status >> 8 & 0xff) }

// suspend stops this process. Package os/signal cannot give SIGTSTP its default action back.
func suspend(syscall.Signal) { _ = unix.Kill(unix.Getpid(), unix.SIGSTOP) }

// fromBackground lets change touch the terminal without this job being stopped for it.
// Afterwards the signal is caught, not ignored, so that the next agent inherits the default.
func fromBackground(change func()) {
	signal.Ignore(unix.SIGTTOU)
	change()
	signal.Notify(make(chan<- os.Signal, 1), unix.SIGTTOU)
}
