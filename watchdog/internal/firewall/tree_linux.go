package firewall

import (
	"encoding/json"
	"os"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// A Tree is a program running inside the firewall. The caller reaps both processes.
type Tree struct {
	PID        int
	Supervisor int // zero under the kernel service

	notify   func(message string)
	finished chan struct{}

	mu       sync.Mutex
	runtime  *os.File // a pidfd, if the real runtime is not the launched process
	warnings []string
}

// Finish is for when the program has ended. It returns all that Launch.Notify was told.
func (t *Tree) Finish() []string {
	close(t.finished)
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.warnings)
}

func (t *Tree) warn(message string) {
	t.mu.Lock()
	t.warnings = append(t.warnings, message)
	t.mu.Unlock()
	t.notify(message)
}

func (t *Tree) listen(pipe *os.File) {
	defer pipe.Close()
	for decoder := json.NewDecoder(pipe); ; {
		var n news
		switch err := decoder.Decode(&n); {
		case err != nil:
			t.warn("the firewall's supervisor has died; signals to protected processes, through a pidfd or to group 0 now fail with ENOSYS, so restart the agent")
			return
		case n.Done:
			return
		case n.Runtime != 0:
			t.follow(n.Runtime)
		default:
			t.warn(n.Notice)
		}
	}
}

func (t *Tree) follow(pid int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.runtime.Close()
	t.runtime = nil
	if fd, err := unix.PidfdOpen(pid, 0); err == nil {
		t.runtime = os.NewFile(uintptr(fd), "pidfd")
	}
}

// RuntimeSignal returns the signal that killed the real runtime behind a launcher, which many launchers
// keep to themselves. It is zero if there was none, and always before Linux 6.15.
func (t *Tree) RuntimeSignal() syscall.Signal {
	t.mu.Lock()
	defer t.mu.Unlock()
	info := unix.PidfdInfo{Mask: unix.PIDFD_INFO_EXIT}
	if t.runtime == nil || unix.IoctlPidfdInfo(int(t.runtime.Fd()), &info) != nil || info.Mask&unix.PIDFD_INFO_EXIT == 0 {
		return 0
	}
	if status := syscall.WaitStatus(info.Exit_code); status.Signaled() {
		return status.Signal()
	}
	return 0
}
