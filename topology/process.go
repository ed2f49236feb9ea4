package topology

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/model"
)

// A Process is one row of a table. Each fact is read when first asked for, and
// is the zero value if the process has gone or may not be read.
type Process struct {
	table  *Table
	record record
	loaded part
	gone   bool
	role   model.Role
	owner  model.Owner

	planned    bool
	asksDaemon bool
	parent     *Process // of a planned process; nil for the command's shell, whose parent is the runtime
}

// record holds what is known of a process, in the snapshot's format.
type record struct {
	PID       int               `json:"pid"`
	PPID      int               `json:"ppid"`
	Name      string            `json:"name"`
	Argv      []string          `json:"argv"`
	User      string            `json:"user"`
	Started   time.Time         `json:"started"`
	PGID      int               `json:"pgid,omitempty"`
	SID       int               `json:"sid,omitempty"`
	IDs       *IDs              `json:"ids,omitempty"`
	TTY       string            `json:"tty,omitempty"`
	State     string            `json:"state,omitempty"`
	Exe       string            `json:"exe,omitempty"`
	Cwd       string            `json:"cwd,omitempty"`
	Title     string            `json:"title,omitempty"`
	Threads   []int             `json:"threads,omitempty"`
	Sockets   []Socket          `json:"sockets,omitempty"`
	Files     []OpenFile        `json:"files,omitempty"`
	Env       map[string]string `json:"env,omitempty"`
	Cgroup    string            `json:"cgroup,omitempty"`
	Mountinfo string            `json:"mountinfo,omitempty"`
	Usage     Usage             `json:"usage,omitzero"`
	Role      model.Role        `json:"role,omitempty"`
	Owner     model.Owner       `json:"owner,omitempty"`

	isThread  bool
	sinceBoot time.Duration // on Linux
}

// IDs are the numeric owners of a process.
type IDs struct {
	UID     int `json:"uid"` // effective
	RealUID int `json:"real_uid"`
	GID     int `json:"gid"` // real
}

// A Socket is a TCP or UDP socket that a process holds.
type Socket struct {
	Proto      string `json:"proto"` // "tcp" or "udp"
	State      string `json:"state"` // "listen", "established", "close_wait"...; empty for unconnected UDP
	LocalAddr  string `json:"local_addr,omitempty"`
	LocalPort  int    `json:"local_port"`
	RemoteAddr string `json:"remote_addr,omitempty"`
	RemotePort int    `json:"remote_port,omitempty"`
	FD         int    `json:"fd,omitempty"`
}

// Listening reports whether the socket waits for clients.
func (s Socket) Listening() bool {
	return s.State == "listen" || s.Proto == "udp" && s.RemotePort == 0
}

// An OpenFile is a descriptor, and what /proc shows it pointing to.
type OpenFile struct {
	FD   int    `json:"fd"`
	Path string `json:"path"`
}

// part is a group of facts that cost one read.
type part uint16

const (
	partStat part = 1 << iota // parent, name, start, group, session, terminal, state
	partArgv
	partUser
	partExe
	partCwd
	partEnv
	partThreads
	partFiles
	partSockets
	partCgroup
	partMounts
	allParts = partMounts<<1 - 1
)

func (p *Process) need(what part) *record {
	if p.loaded&what == 0 {
		p.loaded |= what
		if !p.table.source.load(p, what) && what == partStat {
			p.gone = true
		}
	}
	return &p.record
}

// PID identifies the process, together with Started.
func (p *Process) PID() int { return p.record.PID }

// Started is when the process began.
func (p *Process) Started() time.Time {
	if p.planned {
		return p.table.plannedStart(p.PID())
	}
	return p.need(partStat).Started
}

// Birth tells the process from any other that has had its PID since the machine started, and grows with time.
func (p *Process) Birth() int64 {
	if sinceBoot := p.need(partStat).sinceBoot; sinceBoot != 0 {
		return sinceBoot.Milliseconds()
	}
	return p.Started().UnixMilli()
}

// IsDead tells a zombie from a process whose first thread alone has ended.
func (p *Process) IsDead() bool { return p.State() == "Z" && len(p.Threads()) <= 1 }

// PPID is the parent's PID as the OS reports it. See Parent.
func (p *Process) PPID() int {
	if p.planned {
		if p.parent == nil {
			p.table.parentAsked++
		}
		return p.Parent().PID()
	}
	return p.need(partStat).PPID
}

// Name is the kernel's short name: comm on Linux, the image name on Windows.
func (p *Process) Name() string { return p.need(partStat).Name }

// Group is the process group. A snapshot without one gives each process its own.
func (p *Process) Group() int {
	if group := p.need(partStat).PGID; group != 0 {
		return group
	}
	if p.planned {
		return p.Parent().Group()
	}
	return p.table.source.missingID(p.PID())
}

// Session is the session leader's PID.
func (p *Process) Session() int {
	if session := p.need(partStat).SID; session != 0 {
		return session
	}
	if p.planned {
		return p.Parent().Session()
	}
	return p.table.source.missingID(p.Group())
}

// TTY is the controlling terminal, such as "pts/0", or empty.
func (p *Process) TTY() string { return p.need(partStat).TTY }

// State is ps's letter for the process state.
func (p *Process) State() string {
	if state := p.need(partStat).State; state != "" {
		return state
	}
	return "S"
}

// Argv is the argument list. It is empty for kernel threads and zombies.
func (p *Process) Argv() []string { return p.need(partArgv).Argv }

// CommandLine is the argument list on one line, as ps and pgrep -f see it.
func (p *Process) CommandLine() string {
	line := strings.TrimRight(strings.ReplaceAll(strings.Join(p.Argv(), " "), "\n", " "), " ")
	switch {
	case line != "" || p.table.os != Linux:
		return line
	case p.State() == "Z":
		return "[" + p.Name() + "] <defunct>"
	}
	return "[" + p.Name() + "]"
}

// User is the name of the effective user, or its number if it has none.
func (p *Process) User() string {
	if p.planned && p.record.User == "" {
		return p.Parent().User()
	}
	return p.need(partUser).User
}

// IDs returns the numeric owners, or nil where they are not known.
func (p *Process) IDs() *IDs {
	if p.planned && p.record.User == "" {
		return p.Parent().IDs()
	}
	if ids := p.need(partUser).IDs; ids != nil || p.User() != "root" {
		return ids
	}
	return &IDs{}
}

// Exe is the path of the executable.
func (p *Process) Exe() string { return p.need(partExe).Exe }

// Cwd is the working directory.
func (p *Process) Cwd() string { return p.need(partCwd).Cwd }

// Env is the environment that the process started with.
func (p *Process) Env() map[string]string { return p.need(partEnv).Env }

// Threads lists thread IDs, on Linux.
func (p *Process) Threads() []int { return p.need(partThreads).Threads }

// Files lists open descriptors, on Linux.
func (p *Process) Files() []OpenFile { return p.need(partFiles).Files }

// Sockets lists TCP and UDP sockets.
func (p *Process) Sockets() []Socket { return p.need(partSockets).Sockets }

// Cgroup is the text of /proc/PID/cgroup.
func (p *Process) Cgroup() string { return p.need(partCgroup).Cgroup }

// mountinfo is the text of /proc/PID/mountinfo.
func (p *Process) mountinfo() string { return p.need(partMounts).Mountinfo }

// ListeningPorts lists the TCP ports that the process listens on, in order.
func (p *Process) ListeningPorts() []int {
	sockets := p.record.Sockets
	if p.loaded&partSockets == 0 {
		sockets = p.table.source.listeners(p)
	}
	var ports []int
	for _, s := range sockets {
		if s.State == "listen" {
			ports = append(ports, s.LocalPort)
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// Parent returns the parent process, or nil. Windows never updates a parent PID
// and reuses PIDs, so there a parent younger than its child is none.
func (p *Process) Parent() *Process {
	if p.parent != nil {
		return p.parent
	}
	if p.planned {
		return p.table.commandParent()
	}
	if p.PPID() == p.PID() {
		return nil
	}
	parent := p.table.Get(p.PPID())
	if parent != nil && p.table.os == Windows && parent.Started().After(p.Started()) {
		return nil
	}
	return parent
}

// Ancestors lists the parent, its parent and so on.
func (p *Process) Ancestors() []*Process {
	var chain []*Process
	for a := p.Parent(); a != nil && a != p && !slices.Contains(chain, a); a = a.Parent() {
		chain = append(chain, a)
	}
	return chain
}

// Program is the base name of the first argument, or Name if there is none.
func (p *Process) Program() string {
	if argv := p.Argv(); len(argv) > 0 && argv[0] != "" {
		return baseName(argv[0])
	}
	return p.Name()
}

func baseName(file string) string { return path.Base(strings.ReplaceAll(file, `\`, "/")) }
