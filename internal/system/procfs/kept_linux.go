package procfs

import (
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// kept has the command lines' files that stay open. Opening one costs more than reading it, and a sweep reads them all.
// A descriptor belongs to one process and fails once that has gone, so it never shows another with the same PID.
var kept struct {
	sync.Mutex
	byPID map[int]int
	room  int
}

// KeepCommandLinesOpen is for a program that will read the process table many times.
func KeepCommandLinesOpen() {
	const most = 4096
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit)
	kept.Lock()
	defer kept.Unlock()
	kept.byPID = map[int]int{}
	kept.room = int(min(limit.Cur/4, most))
}

func (r *Reader) commandLine(pid int) []byte {
	if r.Root != "" {
		data, _ := r.read(r.pathOf(pid, "cmdline"), maxArgvBytes, true)
		return data
	}
	fd, wasKept := takeKept(pid)
	if !wasKept {
		var err error
		fd, err = open(r.pathOf(pid, "cmdline"))
		if err != nil {
			return nil
		}
	}
	data, err := r.readFrom(fd, maxArgvBytes, true)
	if err != nil || !keep(pid, fd) {
		unix.Close(fd)
	}
	if err != nil && wasKept {
		return r.commandLine(pid)
	}
	return data
}

// takeKept hands a descriptor over, so that a read that blocks holds no lock.
func takeKept(pid int) (fd int, ok bool) {
	kept.Lock()
	defer kept.Unlock()
	fd, ok = kept.byPID[pid]
	delete(kept.byPID, pid)
	return fd, ok
}

func keep(pid, fd int) bool {
	kept.Lock()
	defer kept.Unlock()
	_, hasOne := kept.byPID[pid]
	if hasOne || len(kept.byPID) >= kept.room {
		return false
	}
	kept.byPID[pid] = fd
	return true
}

// keepOnly closes the files of all but these processes, which are in order.
func keepOnly(pids []int) {
	kept.Lock()
	defer kept.Unlock()
	for pid, fd := range kept.byPID {
		if _, isListed := slices.BinarySearch(pids, pid); !isListed {
			unix.Close(fd)
			delete(kept.byPID, pid)
		}
	}
}
