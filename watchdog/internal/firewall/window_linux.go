package firewall

import (
	"os"
	"runtime"
	"strconv"
	"strings"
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
func useUp(window pidSet) {
	const batch = 16
	for started := 0; started < 2*windowSize && window.contains(lastPID()); started += batch {
		for range batch {
			done := make(chan struct{})
			go func() {
				runtime.LockOSThread() // the thread ends with the goroutine
				close(done)
			}()
			<-done
		}
	}
}

// lastPID returns the PID that the kernel handed out most recently, or zero.
func lastPID() int {
	if pid := lastNumberIn("/proc/sys/kernel/ns_last_pid"); pid != 0 {
		return pid
	}
	return lastNumberIn("/proc/loadavg")
}

func pidMax() int {
	if limit := lastNumberIn("/proc/sys/kernel/pid_max"); limit != 0 {
		return limit
	}
	return 1 << 22
}

func lastNumberIn(path string) int {
	data, _ := os.ReadFile(path)
	text := strings.TrimSpace(string(data))
	n, _ := strconv.Atoi(text[strings.LastIndexByte(text, ' ')+1:])
	return n
}
