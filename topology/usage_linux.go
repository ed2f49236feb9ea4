package topology

import (
	"maps"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/system/procfs"
)

func usageOf(stat procfs.Stat) Usage {
	return Usage{
		CPUMillis: stat.CPU.Milliseconds(), ResidentKiB: stat.ResidentPages * int64(os.Getpagesize()) >> 10, VirtualKiB: stat.VirtualBytes >> 10,
		Nice: stat.Nice, Threads: stat.ThreadCount, Foreground: max(0, stat.Foreground),
	}
}

func (*linuxSource) limits() Limits {
	limits := Limits{Booted: procfs.BootTime()}
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) == nil {
		limits.MemoryKiB = int64(info.Totalram) * int64(info.Unit) >> 10
	}
	if most := procfs.PIDLimit(); most > 0 {
		limits.PIDDigits = max(5, len(strconv.Itoa(most-1)))
	}
	return limits
}

// machineSockets leaves out those without an inode, which no process holds: connections that are closed or not yet accepted.
func (s *linuxSource) machineSockets() []Socket {
	if s.sockets == nil {
		s.sockets = procfs.AllSockets()
	}
	var sockets []Socket
	for _, inode := range slices.Sorted(maps.Keys(s.sockets)) {
		if found := s.sockets[inode]; inode != 0 {
			sockets = append(sockets, Socket{
				Proto: found.Proto, State: found.State,
				LocalAddr: found.Local.Addr().String(), LocalPort: int(found.Local.Port()),
				RemoteAddr: found.Remote.Addr().String(), RemotePort: int(found.Remote.Port()),
			})
		}
	}
	return sockets
}
