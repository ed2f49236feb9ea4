package watcher

import (
	"errors"
	"syscall"
	"time"
	"unsafe"

	"github.com/shirou/gopsutil/v4/mem"
	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

const descriptorDir = "/dev/fd"

// gauge counts the swap files that there are now. macOS adds more while the disk has room.
func (*sampledMachine) gauge(pool) gauge {
	memory, err := mem.VirtualMemory()
	if err != nil {
		return gauge{}
	}
	g := gauge{size: memory.Total, left: memory.Available}
	if swap, err := mem.SwapMemory(); err == nil {
		g.size += swap.Total
		g.left += swap.Free
	}
	return g
}

// footprint is Activity Monitor's figure. gopsutil has only the resident size, which counts shared pages and not compressed ones.
func (*sampledMachine) footprint(pid int) uint64 {
	// These are from <sys/proc_info.h> and <sys/resource.h>.
	const procInfo, callPIDUsage, firstVersion = 336, 9, 0
	var usage struct {
		_         [16]byte
		_         [7]uint64
		footprint uint64
		_         [2]uint64
	}
	_, _, errno := syscall.Syscall6(procInfo, callPIDUsage, uintptr(pid), firstVersion, 0, uintptr(unsafe.Pointer(&usage)), 0)
	if errno != 0 {
		return 0
	}
	return usage.footprint
}

func (*sampledMachine) awaitExit(id model.ProcessID, seen func(model.Death)) {
	go func() {
		status, err := awaitStatus(id)
		if err != nil {
			pollExit(id, seen)
			return
		}
		seen(deathFrom(time.Now(), status))
	}()
}

func awaitStatus(id model.ProcessID) (unix.WaitStatus, error) {
	queue, err := unix.Kqueue()
	if err != nil {
		return 0, err
	}
	defer unix.Close(queue)
	events := []unix.Kevent_t{{Ident: uint64(id.PID), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: unix.NOTE_EXIT | unix.NOTE_EXITSTATUS}}
	if _, err := unix.Kevent(queue, events, nil, nil); err != nil {
		return 0, err
	}
	if topology.BirthOf(id.PID) != id.Birth {
		return 0, unix.ESRCH
	}
	for {
		_, err := unix.Kevent(queue, nil, events, nil)
		if !errors.Is(err, unix.EINTR) {
			return unix.WaitStatus(events[0].Data), err
		}
	}
}
