package firewall

import (
	"errors"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/system/procfs"
)

const (
	// deathWait bounds the wait for a child that is slow to die.
	deathWait = 500 * time.Millisecond

	// handlerWait bounds it for a child that catches the signal, and so may not die at all.
	handlerWait = 100 * time.Millisecond
)

// endChild carries out a held kill that ends one of the sender's own children, and returns once the
// child is dead or has had its time. It reports whether it did; if not, the call should proceed by itself.
//
// Left to the sender, the child's SIGCHLD could arrive during the next held kill and make it fail with
// EINTR, which is how dash loses jobs. This way it arrives during a call that can no longer be interrupted,
// which takes Linux 5.19.
func endChild(a attempt, thread int, sender task, stillHeld func() bool) bool {
	if a.call != callKill || a.target <= 0 || !endsByDefault(a.signal) || sender.Caught&bit(unix.SIGCHLD) == 0 {
		return false
	}
	pid := a.target
	if sender.nested() {
		pid = childKnownAs(sender, a.target)
	}
	pidfd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return false
	}
	defer unix.Close(pidfd)
	child, ok := readTask(pid)
	if !ok || child.PPID != sender.pid() || !sender.maySignal(child) {
		return false
	}
	wait := child.timeToDie(a.signal)
	if wait == 0 || !stillHeld() {
		return false
	}
	if unix.PidfdSendSignal(pidfd, a.signal, sentBy(sender, a.signal), 0) != nil {
		return false
	}
	awaitDeath(pidfd, wait)
	awaitSleep(pid) // on a busy machine its handler may not have had a turn yet
	awaitSleep(thread)
	return true
}

func awaitDeath(pidfd int, wait time.Duration) {
	for deadline := time.Now().Add(wait); time.Now().Before(deadline); {
		_, err := unix.Poll([]unix.PollFd{{Fd: int32(pidfd), Events: unix.POLLIN}}, int(time.Until(deadline).Milliseconds())+1)
		if !errors.Is(err, unix.EINTR) {
			return
		}
	}
}

// awaitSleep lets a thread that a signal has woken settle. Some kernels drop an answer
// that comes before a sender is back in its call, and return EINTR.
func awaitSleep(thread int) {
	for deadline := time.Now().Add(deathWait); time.Now().Before(deadline); time.Sleep(100 * time.Microsecond) {
		if t, ok := readTask(thread); !ok || t.State != 'R' {
			return
		}
	}
}

func bit(signal unix.Signal) uint64 { return 1 << (signal - 1) }

func endsByDefault(signal unix.Signal) bool {
	switch signal {
	case unix.SIGHUP, unix.SIGINT, unix.SIGKILL, unix.SIGUSR1, unix.SIGUSR2, unix.SIGPIPE, unix.SIGALRM, unix.SIGTERM:
		return true
	}
	return false
}

// timeToDie is how long the task may take to end after a signal, or zero if it is not expected to.
func (t task) timeToDie(signal unix.Signal) time.Duration {
	running := t.State == 'R' || t.State == 'S' || t.State == 'D'
	switch {
	case !running || t.innerPID() == 1 || t.Ignored&bit(signal) != 0:
		return 0
	case (t.Blocked|t.Caught)&bit(signal) == 0:
		return deathWait
	case signal == unix.SIGTERM || signal == unix.SIGINT:
		return handlerWait
	}
	return 0
}

// childKnownAs returns the PID of the sender's child that has a number in the sender's nested namespace, or zero.
func childKnownAs(sender task, number int) int {
	pids, _ := new(procfs.Reader).PIDs()
	for _, pid := range pids {
		if t, ok := readTask(pid); ok && t.PPID == sender.pid() && len(t.PIDs) == len(sender.PIDs) && t.innerPID() == number {
			return pid
		}
	}
	return 0
}

// sentBy names the real sender, for a child that has a handler.
func sentBy(sender task, signal unix.Signal) *unix.Siginfo {
	const siQueue = -1
	info := &struct {
		signo, errno, code, _ int32
		pid, uid              uint32
		_                     [104]byte
	}{signo: int32(signal), code: siQueue, pid: uint32(sender.innerPID()), uid: uint32(sender.RealUID)}
	return (*unix.Siginfo)(unsafe.Pointer(info))
}
