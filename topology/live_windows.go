package topology

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
	"unsafe"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/windows"
)

// windowsSource reads the whole table with one call. gopsutil would take a
// snapshot for each parent, and cannot name a process that it may not open.
type windowsSource struct {
	portableSource
	table   map[int]windowsProcess
	err     error
	sockets map[int][]Socket
	windows map[int][]string
}

type windowsProcess struct {
	parent  int
	name    string
	started time.Time
}

func newLiveSource() source { return &windowsSource{} }

func (s *windowsSource) processes() map[int]windowsProcess {
	if s.table == nil {
		s.table = map[int]windowsProcess{}
		s.err = s.readTable()
	}
	return s.table
}

func (s *windowsSource) readTable() error {
	const wordBytes, mostBytes = 8, 256 << 20
	for size := uint32(512 << 10); size <= mostBytes; size *= 2 {
		buffer := make([]uint64, size/wordBytes) // the entries must be aligned
		start := unsafe.Pointer(&buffer[0])
		err := windows.NtQuerySystemInformation(windows.SystemProcessInformation, start, size, nil)
		if errors.Is(err, windows.STATUS_INFO_LENGTH_MISMATCH) {
			continue
		}
		for offset, more := uint32(0), err == nil; more; {
			entry := (*windows.SYSTEM_PROCESS_INFORMATION)(unsafe.Add(start, offset))
			if entry.UniqueProcessID != 0 { // the idle process
				s.table[int(entry.UniqueProcessID)] = windowsProcess{int(entry.InheritedFromUniqueProcessID), entry.ImageName.String(), fileTime(entry.CreateTime)}
			}
			offset, more = offset+entry.NextEntryOffset, entry.NextEntryOffset != 0
		}
		return err
	}
	return windows.STATUS_INFO_LENGTH_MISMATCH
}

// fileTime converts ticks of 100 ns since 1601. The kernel's own processes may have none.
func fileTime(ticks int64) time.Time {
	const unixEpoch = 116444736000000000
	return time.Unix(0, max(0, ticks-unixEpoch)*100)
}

func (s *windowsSource) pids() ([]int, error) {
	pids := slices.Collect(maps.Keys(s.processes()))
	return pids, s.err
}

func (s *windowsSource) load(p *Process, what part) bool {
	r := &p.record
	entry, exists := s.processes()[p.PID()]
	switch {
	case !exists:
		return false
	case what == partStat:
		r.PPID, r.Name, r.Started = entry.parent, entry.name, entry.started
	case what == partUser:
		r.User, _ = (&process.Process{Pid: int32(r.PID)}).Username()
	case what == partSockets:
		if s.sockets == nil {
			var err error
			if s.sockets, err = readSocketTables(); err != nil {
				p.table.err = fmt.Errorf("cannot list sockets: %w", err)
			}
		}
		r.Sockets = s.sockets[r.PID]
	case what == partArgv:
		// gopsutil's own splitting turns an empty line into the path of this program.
		line, _ := (&process.Process{Pid: int32(r.PID)}).Cmdline()
		r.Argv, _ = windows.DecomposeCommandLine(line)
	default:
		return s.portableSource.load(p, what)
	}
	return true
}

func (*windowsSource) listeners(p *Process) []Socket { return p.Sockets() }
func (*windowsSource) threadOwner(int) int           { return 0 }
