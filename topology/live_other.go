//go:build !linux && !darwin && !windows

package topology

import (
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// otherSource serves systems that have no source of their own.
type otherSource struct{ portableSource }

func newLiveSource() source { return &otherSource{} }

func (s *otherSource) load(p *Process, what part) bool {
	r, live := &p.record, &process.Process{Pid: int32(p.PID())}
	switch what {
	case partStat:
		ppid, err := live.Ppid()
		started, _ := live.CreateTime()
		r.PPID, r.Started = int(ppid), time.UnixMilli(started)
		r.Name, _ = live.Name()
		return err == nil
	case partUser:
		if uids, err := live.Uids(); err == nil && len(uids) > 0 {
			r.User = s.userName(int(uids[0]))
		} else {
			r.User, _ = live.Username()
		}
	case partSockets:
		connections, _ := live.Connections()
		for _, c := range connections {
			r.Sockets = append(r.Sockets, Socket{Proto: "tcp", State: strings.ToLower(c.Status), LocalPort: int(c.Laddr.Port), RemotePort: int(c.Raddr.Port)})
		}
	default:
		return s.portableSource.load(p, what)
	}
	return true
}

func (*otherSource) listeners(p *Process) []Socket   { return p.Sockets() }
func (*otherSource) threadOwner(int) int             { return 0 }
func (*otherSource) feeds(_, _ *Process, _ int) bool { return false }
