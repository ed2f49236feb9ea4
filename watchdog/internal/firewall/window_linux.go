package firewall

import (
	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/system/procfs"
)

const (
	// windowSize is how many processes and threads the whole machine may start before the real runtime does.
	windowSize = 2048

	// approach is how near the window may be, after PIDs have wrapped, when a command begins.
	approach = 512

	// firstReusedPID is where the kernel goes on after its highest PID.
	firstReusedPID = 300
)

// A window is the PIDs that the kernel hands out from first on, of which a launcher's runtime will get one.
// The zero window is empty.
type window struct{ first, pidMax int }

func (w window) last() int {
	last := w.first + windowSize - 1
	if last >= w.pidMax {
		last += firstReusedPID - w.pidMax
	}
	return last
}

func (w window) pids() pidSet {
	switch {
	case w == window{}:
		return nil
	case w.first <= w.last():
		return pidSet{{w.first, w.last()}}
	}
	return pidSet{{w.first, w.pidMax - 1}, {firstReusedPID, w.last()}}.with()
}

// left is how many PIDs the kernel hands out after latest until it is past the window.
func (w window) left(latest int) int {
	if latest > w.last() {
		return w.last() - latest + w.pidMax - firstReusedPID
	}
	return w.last() - latest
}

// isNear reports whether the PIDs after latest are in the window, or soon will be.
func (w window) isNear(latest int) bool {
	left := w.left(latest)
	return w != window{} && 0 < left && left <= windowSize+approach
}

// skip moves the kernel's next PID past the window, if it is near. That takes some 40 ms.
func (w window) skip() {
	const batch = 32
	for wasted := 0; wasted < windowSize+approach && w.isNear(lastPID()); wasted += batch {
		for range batch {
			if !wastePID() {
				return
			}
		}
	}
}

// wastePID makes a clone fail just after the kernel has numbered it, for want of a place to put its pidfd.
// No task ever runs. At the task limit it fails too soon, and reports false.
func wastePID() bool {
	const flags = unix.CLONE_VM | unix.CLONE_FS | unix.CLONE_FILES | unix.CLONE_SIGHAND | unix.CLONE_PIDFD
	const kernelAddress = ^uintptr(7)
	_, _, errno := unix.RawSyscall(unix.SYS_CLONE, flags, 0, kernelAddress)
	return errno == unix.EFAULT
}

// lastPID returns the PID that the kernel handed out most recently, or zero.
func lastPID() int {
	if pid := procfs.LastNumber("/proc/sys/kernel/ns_last_pid"); pid != 0 {
		return pid
	}
	return procfs.LastNumber("/proc/loadavg")
}

func pidMax() int {
	if limit := procfs.PIDLimit(); limit != 0 {
		return limit
	}
	return 1 << 22
}
