package watcher

import (
	"encoding/binary"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/internal/system/procfs"
	"github.com/guardctl/guardctl/topology"
)

// stallTrigger fires when processes wait 100 ms for memory within two seconds, the shortest window that a user may ask for.
const stallTrigger = "some 100000 2000000\x00"

func listen(l ledger.Ledger) alarms {
	a := newAlarms()
	changes, err := watchDirectory(l)
	if err == nil {
		go ringOnInput(changes, a.calls)
	} else {
		go ringEvery(longestWait, a.calls)
	}
	go ringOnStalls(a.pressure)
	return a
}

func watchDirectory(l ledger.Ledger) (*os.File, error) {
	dir, err := l.Path()
	if err != nil {
		return nil, err
	}
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, err
	}
	_, err = unix.InotifyAddWatch(fd, dir, unix.IN_MODIFY|unix.IN_DELETE_SELF|unix.IN_MOVE_SELF)
	if err != nil {
		unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), "inotify"), nil
}

// ringOnInput falls back on the clock once the directory itself has gone, since the next one is not watched.
func ringOnInput(changes *os.File, alarm chan struct{}) {
	defer changes.Close()
	buffer := make([]byte, 4<<10)
	for {
		n, err := changes.Read(buffer)
		if err != nil || concernsDirectory(buffer[:n]) {
			break
		}
		ring(alarm)
	}
	ringEvery(longestWait, alarm)
}

// concernsDirectory looks for an event that names no file.
func concernsDirectory(events []byte) bool {
	for len(events) >= unix.SizeofInotifyEvent {
		nameLength := int(binary.NativeEndian.Uint32(events[unix.SizeofInotifyEvent-4:]))
		if nameLength == 0 {
			return true
		}
		events = events[unix.SizeofInotifyEvent+nameLength:]
	}
	return false
}

func ringOnStalls(alarm chan struct{}) {
	fd, err := unix.Open("/proc/pressure/memory", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	_, err = unix.Write(fd, []byte(stallTrigger))
	for err == nil || errors.Is(err, unix.EINTR) {
		polled := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLPRI}}
		_, err = unix.Poll(polled, -1)
		if polled[0].Revents&^unix.POLLPRI != 0 {
			return
		}
		ring(alarm)
	}
}

func (*linuxMachine) awaitExit(id model.ProcessID, seen func(model.Death)) {
	fd, err := unix.PidfdOpen(id.PID, 0)
	if err != nil {
		go pollExit(id, seen)
		return
	}
	_ = unix.SetNonblock(fd, true) // it cannot fail for a descriptor that is open
	handle := os.NewFile(uintptr(fd), "pidfd")
	isSame := topology.BirthOf(id.PID) == id.Birth
	go func() {
		defer handle.Close()
		if !isSame || procfs.AwaitExit(handle) != nil {
			pollExit(id, seen)
			return
		}
		seen(deathOf(id, fd))
	}()
}

// deathOf has two ways to learn the status of a process that is not a child: from the zombie, if the
// parent is slow, and since Linux 6.15 from the handle once the parent has reaped it.
func deathOf(id model.ProcessID, pidfd int) model.Death {
	now := time.Now()
	stat, exists := new(procfs.Reader).Stat(id.PID)
	if exists && stat.State == "Z" && stat.ExitStatus != 0 && topology.BirthOf(id.PID) == id.Birth { // zero is also what a reader without the right gets
		return deathFrom(now, unix.WaitStatus(stat.ExitStatus))
	}
	for range 20 {
		info := unix.PidfdInfo{Mask: unix.PIDFD_INFO_EXIT}
		err := unix.IoctlPidfdInfo(pidfd, &info)
		if err == nil && info.Mask&unix.PIDFD_INFO_EXIT != 0 {
			return deathFrom(now, unix.WaitStatus(info.Exit_code))
		}
		if errors.Is(err, unix.ENOTTY) || errors.Is(err, unix.EINVAL) {
			break
		}
		time.Sleep(5 * time.Millisecond)
	}
	return model.Death{Time: now}
}
