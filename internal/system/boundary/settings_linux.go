package boundary

import (
	"errors"
	"fmt"
	"io"
	"os/signal"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// settings are the attributes of the client that its command inherits.
// They hold no pointers, and travel as they lie in memory.
type settings struct {
	umask    int64
	oomScore int64
	standing
}

// standing is the part of the settings that a keeper cannot take on for one command and then drop.
type standing struct {
	limits           [unix.RLIMIT_RTTIME + 1]unix.Rlimit
	cpus             unix.CPUSet
	priority         int64 // as getpriority returns it: 20 less the niceness
	ignored, blocked signalSet
	terminal         int64 // terminalNone, or how the command starts on its terminal
	highFiles        int64 // 1 if [request.highFiles] lists any
}

// oomLead makes a command the OOM killer's choice, unless the runtime uses half of all memory more than it.
const oomLead = 500

func ownSettings() settings {
	// Go raises the descriptor limit when it starts, and puts it back only on the way to an exec.
	_ = syscall.Exec("", nil, nil)

	var s settings
	for resource := range s.limits {
		_ = unix.Getrlimit(resource, &s.limits[resource])
	}
	_ = unix.SchedGetaffinity(0, &s.cpus)
	priority, _ := unix.Getpriority(unix.PRIO_PROCESS, 0)
	s.priority = int64(priority)
	s.ignored, s.blocked = ignoredSignals(), maskSignals(unix.SIG_BLOCK, 0)
	s.umask = int64(unix.Umask(0))
	unix.Umask(int(s.umask))
	s.oomScore = int64(ownOOMScore())
	return s
}

// canGrant reports whether a process of this standing can take on want without privilege.
func (s standing) canGrant(want standing) bool {
	for resource, limit := range want.limits {
		if limit.Max > s.limits[resource].Max {
			return false
		}
	}
	return want.priority <= s.priority
}

// assume gives the standing to the children of the calling thread.
func (s standing) assume() error {
	for resource := range s.limits {
		if err := unix.Setrlimit(resource, &s.limits[resource]); err != nil {
			return fmt.Errorf("cannot set resource limit %d: %w", resource, err)
		}
	}
	for _, sig := range s.ignored.list() {
		signal.Ignore(sig)
	}
	maskSignals(unix.SIG_SETMASK, s.blocked)
	if err := errors.Join(unix.SchedSetaffinity(0, &s.cpus), unix.Setpriority(unix.PRIO_PROCESS, 0, int(20-s.priority))); err != nil {
		return fmt.Errorf("cannot set the command's scheduling: %w", err)
	}
	return nil
}

func (s *settings) bytes() []byte { return unsafe.Slice((*byte)(unsafe.Pointer(s)), unsafe.Sizeof(*s)) }

// peekSettings reads a client's settings, and leaves them on the socket.
func peekSettings(c conn) (settings, error) {
	var s settings
	n, err := retry(func() (int, error) {
		n, _, err := unix.Recvfrom(int(c), s.bytes(), unix.MSG_PEEK)
		return n, err
	})
	if err == nil && n != len(s.bytes()) {
		err = io.ErrUnexpectedEOF
	}
	return s, err
}

func readSettings(c conn) (settings, error) {
	var s settings
	_, err := io.ReadFull(c, s.bytes())
	return s, err
}
