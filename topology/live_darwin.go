package topology

import (
	"fmt"
	"maps"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/topology/internal/lsof"
)

const (
	// systemLsof is on the sealed system volume, which not even root can write to.
	systemLsof = "/usr/sbin/lsof"

	pseudoTerminalMajor = 16
)

// darwinSource reads the whole table with one sysctl, where gopsutil would run ps for each process's state.
// Arguments and environments are left to gopsutil, which reads them from kern.procargs2.
type darwinSource struct {
	portableSource
	table   map[int]*unix.KinfoProc
	err     error
	sockets map[int][]lsof.Socket
}

func newLiveSource() source { return &darwinSource{} }

func (s *darwinSource) processes() map[int]*unix.KinfoProc {
	if s.table == nil {
		var all []unix.KinfoProc
		all, s.err = unix.SysctlKinfoProcSlice("kern.proc.all")
		s.table = make(map[int]*unix.KinfoProc, len(all))
		for i := range all {
			s.table[int(all[i].Proc.P_pid)] = &all[i]
		}
		delete(s.table, 0) // the kernel
	}
	return s.table
}

func (s *darwinSource) pids() ([]int, error) {
	pids := slices.Collect(maps.Keys(s.processes()))
	return pids, s.err
}

func (s *darwinSource) load(p *Process, what part) bool {
	r, info := &p.record, s.processes()[p.PID()]
	switch {
	case info == nil:
		return false
	case what == partStat:
		r.Name, r.Started = unix.ByteSliceToString(info.Proc.P_comm[:]), time.Unix(info.Proc.P_starttime.Unix())
		r.PPID, r.PGID = int(info.Eproc.Ppid), int(info.Eproc.Pgid)
		r.TTY, r.State = terminalName(info.Eproc.Tdev), stateLetter(info.Proc.P_stat)
		if session, err := unix.Getsid(r.PID); err == nil {
			r.SID = session
		}
	case what == partUser:
		r.IDs = &IDs{UID: int(info.Eproc.Ucred.Uid), RealUID: int(info.Eproc.Pcred.P_ruid), GID: int(info.Eproc.Pcred.P_rgid)}
		r.User = s.userName(r.IDs.UID)
	case what == partSockets:
		r.Sockets = s.socketsOf(p)
	default:
		return s.portableSource.load(p, what)
	}
	return true
}

func terminalName(device int32) string {
	switch {
	case device == -1:
		return ""
	case unix.Major(uint64(device)) == pseudoTerminalMajor:
		return fmt.Sprintf("ttys%03d", unix.Minor(uint64(device)))
	}
	return "console"
}

// stateLetter calls a process asleep unless it is stopped or dead: the kernel marks all others as runnable.
func stateLetter(state int8) string {
	const stopped, zombie = 4, 5
	switch state {
	case stopped:
		return "T"
	case zombie:
		return "Z"
	}
	return "S"
}

func (s *darwinSource) socketsOf(p *Process) (sockets []Socket) {
	if s.sockets == nil {
		var err error
		if s.sockets, err = lsof.Sockets(systemLsof); err != nil {
			p.table.err = fmt.Errorf("cannot list sockets: %w", err)
		}
	}
	for _, held := range s.sockets[p.PID()] {
		sockets = append(sockets, Socket{
			Proto: held.Proto, State: held.State, FD: held.FD,
			LocalAddr: held.LocalAddr, LocalPort: held.LocalPort, RemoteAddr: held.RemoteAddr, RemotePort: held.RemotePort,
		})
	}
	return sockets
}

func (*darwinSource) listeners(p *Process) []Socket { return p.Sockets() }
func (*darwinSource) threadOwner(int) int           { return 0 }

// feeds takes any pipe or socket for the holder's, since the kernel's list of descriptors gives only their kinds.
func (*darwinSource) feeds(_, p *Process, fd int) bool {
	// These are from <sys/proc_info.h>. The list is in order, and only the standard streams are asked about.
	const procInfo, callPIDInfo, listFDs, socket, pipe = 336, 2, 1, 2, 6
	var list [3]struct{ fd, kind int32 }
	size, _, errno := syscall.Syscall6(procInfo, callPIDInfo, uintptr(p.PID()), listFDs, 0, uintptr(unsafe.Pointer(&list)), unsafe.Sizeof(list))
	if errno != 0 {
		return false
	}
	for _, entry := range list[:min(size/unsafe.Sizeof(list[0]), uintptr(len(list)))] {
		if int(entry.fd) == fd {
			return entry.kind == socket || entry.kind == pipe
		}
	}
	return false
}
