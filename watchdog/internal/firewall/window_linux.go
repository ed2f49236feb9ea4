package firewall

import (
	"runtime"
	"sync"
	"time"

	"github.com/guardctl/guardctl/internal/system/procfs"
)

const (
	// windowSize is how many processes and threads the whole machine may start before the real runtime does.
	windowSize = 2048

	// firstReusedPID is where the kernel goes on after its highest PID.
	firstReusedPID = 300
)

// newWindow returns the PIDs that the kernel will hand out from first on.
func newWindow(first, pidMax int) pidSet {
	last := first + windowSize - 1
	if last < pidMax {
		return pidSet{{first, last}}
	}
	return pidSet{{first, pidMax - 1}, {firstReusedPID, firstReusedPID + last - pidMax}}.with()
}

// useUp starts and ends threads until new processes get PIDs beyond the window.
// On an overloaded machine it returns early and goes on in the background, since a hook may be waiting.
func useUp(window pidSet) {
	const batch, longestWait = 16, 500 * time.Millisecond
	done := make(chan struct{})
	go func() {
		defer close(done)
		for started := 0; started < 2*windowSize && window.contains(lastPID()); started += batch {
			var threads sync.WaitGroup
			for range batch {
				threads.Go(runtime.LockOSThread) // a locked thread ends with its goroutine
			}
			threads.Wait()
		}
	}()
	select {
	case <-done:
	case <-time.After(longestWait):
	}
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
