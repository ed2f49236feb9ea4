package topology

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/system/procfs"
)

// linuxSource reads /proc itself. gopsutil lacks groups and sessions, is too slow
// for a sweep, and reads /proc/stat twice whenever a program that links it starts.
type linuxSource struct {
	liveSource
	reader    procfs.Reader
	booted    time.Time
	sockets   map[uint64]procfs.Socket
	listening map[uint64]procfs.Socket
}

func newLiveSource() source { return &linuxSource{} }

func (s *linuxSource) pids() ([]int, error) { return s.reader.PIDs() }

func (s *linuxSource) load(p *Process, what part) bool {
	r, ok := &p.record, true
	switch what {
	case partStat:
		return s.loadStat(r)
	case partArgv:
		r.Argv = s.reader.Argv(r.PID)
	case partUser:
		var status procfs.Status
		if status, ok = s.reader.Status(r.PID); ok {
			r.IDs, r.User = &IDs{UID: status.UID, RealUID: status.RealUID, GID: status.GID}, s.userName(status.UID)
		}
	case partThreads:
		r.Threads = s.reader.Numbers(r.PID, "task")
	case partFiles:
		s.reader.EachDescriptor(r.PID, func(fd int, path string) { r.Files = append(r.Files, OpenFile{fd, path}) })
	case partSockets:
		r.Sockets = heldSockets(p, &s.sockets, procfs.AllSockets)
	case partCgroup:
		r.Cgroup, ok = s.reader.Text(r.PID, "cgroup")
	case partMounts:
		r.Mountinfo, ok = s.reader.Text(r.PID, "mountinfo")
	case partExe:
		r.Exe, ok = s.reader.Link(r.PID, "exe")
	case partCwd:
		r.Cwd, ok = s.reader.Link(r.PID, "cwd")
	case partEnv:
		var pairs []string
		pairs, ok = s.reader.Environ(r.PID)
		r.Env = envMap(pairs)
	}
	return ok
}

func (s *linuxSource) loadStat(r *record) bool {
	stat, ok := s.reader.Stat(r.PID)
	if !ok {
		return false
	}
	if s.booted.IsZero() {
		s.booted = procfs.BootTime()
	}
	r.Name, r.State, r.TTY, r.isThread = stat.Name, stat.State, stat.TTY, stat.IsThread
	r.PPID, r.PGID, r.SID, r.Started = stat.PPID, stat.PGID, stat.SID, s.booted.Add(stat.SinceBoot)
	r.Usage = usageOf(stat)
	r.sinceBoot = sinceBoot(stat)
	return true
}

func (s *linuxSource) listeners(p *Process) []Socket {
	return heldSockets(p, &s.listening, procfs.ListeningSockets)
}

// heldSockets reads the machine's sockets only once some process turns out to hold one.
func heldSockets(p *Process, cache *map[uint64]procfs.Socket, list func() map[uint64]procfs.Socket) []Socket {
	var sockets []Socket
	for _, file := range p.Files() {
		inode, ok := socketInode(file.Path)
		if !ok {
			continue
		}
		if *cache == nil {
			*cache = list()
		}
		if s, ok := (*cache)[inode]; ok {
			sockets = append(sockets, Socket{
				Proto: s.Proto, State: s.State, FD: file.FD,
				LocalAddr: s.Local.Addr().String(), LocalPort: int(s.Local.Port()),
				RemoteAddr: s.Remote.Addr().String(), RemotePort: int(s.Remote.Port()),
			})
		}
	}
	return sockets
}

func socketInode(path string) (uint64, bool) {
	number, ok := strings.CutPrefix(path, "socket:[")
	if !ok {
		return 0, false
	}
	inode, err := strconv.ParseUint(strings.TrimSuffix(number, "]"), 10, 64)
	return inode, err == nil
}

func (s *linuxSource) threadOwner(tid int) int {
	status, _ := s.reader.Status(tid)
	return status.TGID
}

func (s *linuxSource) feeds(holder, p *Process, fd int) bool {
	at := slices.IndexFunc(p.Files(), func(f OpenFile) bool { return f.FD == fd })
	if at < 0 {
		return false
	}
	otherEnd := p.Files()[at].Path
	if inode, ok := socketInode(otherEnd); ok {
		otherEnd = "socket:[" + strconv.FormatUint(procfs.UnixPeer(inode), 10) + "]"
	} else if !strings.HasPrefix(otherEnd, "pipe:") {
		return false
	}
	// The holder's own standard streams are merely inherited.
	return slices.ContainsFunc(holder.Files(), func(f OpenFile) bool { return f.Path == otherEnd && f.FD > 2 }) &&
		!slices.Contains(holder.Files(), OpenFile{0, otherEnd})
}
