package service

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/system/kernel"
	"github.com/guardctl/guardctl/internal/system/kernel/bpf"
	"github.com/guardctl/guardctl/internal/system/procfs"
)

// A viewer is who may see a session: a user in one PID namespace, since a container's users have other homes and other PIDs.
type viewer struct {
	uid       int
	namespace string
	isNested  bool
}

// A process is what /proc says of one. Its arguments are never read, because a process can make that block for ever.
type process struct {
	id       bpf.ID
	parent   int
	name     string
	localPID int // in its own namespace
	viewer   viewer
}

// noUser is the user of a process whose real and effective ones differ.
const noUser = -1

func readProcess(pid int) (process, bool) {
	var reader procfs.Reader
	stat, hasStat := reader.Stat(pid)
	status, hasStatus := reader.Status(pid)
	if !hasStat || !hasStatus || stat.IsThread || len(status.PIDs) == 0 {
		return process{}, false
	}
	p := process{id: bpf.NewID(pid, stat.SinceBoot), parent: stat.PPID, name: stat.Name, localPID: status.PIDs[len(status.PIDs)-1]}
	p.viewer.uid = status.UID
	if status.RealUID != status.UID {
		p.viewer.uid = noUser
	}
	p.viewer.isNested = len(status.PIDs) > 1
	if p.viewer.isNested {
		p.viewer.namespace, _ = reader.Link(pid, "ns/pid")
	}
	return p, true
}

func readAlive(id bpf.ID) (process, bool) {
	p, exists := readProcess(id.PID())
	return p, exists && p.id == id
}

// maxDepth bounds a walk up the tree, which a user can make as deep as they like.
const maxDepth = 128

func (p process) ancestors() []process {
	var line []process
	for len(line) < maxDepth {
		parent, exists := readProcess(p.parent)
		if !exists || parent.id.SinceBoot() > p.id.SinceBoot() { // the PID has been used again
			break
		}
		line = append(line, parent)
		p = parent
	}
	return line
}

// own returns those of the viewer's processes that have the given PIDs in its namespace.
func (v viewer) own(pids []int) map[int]process {
	candidates := pids
	if v.isNested && len(pids) > 0 {
		candidates, _ = new(procfs.Reader).PIDs()
	}
	found := map[int]process{}
	for _, pid := range candidates {
		p, exists := readProcess(pid)
		if exists && p.viewer == v && slices.Contains(pids, p.localPID) {
			found[p.localPID] = p
		}
	}
	return found
}

// describe names a process as the viewer knows it.
func (v viewer) describe(id bpf.ID, name string) kernel.Process {
	birth := id.SinceBoot().Milliseconds() + 1 // as topology counts, where zero is unknown
	described := kernel.Process{PID: id.PID(), Birth: birth, Name: name}
	if v.isNested {
		described.PID = 0
		p, isAlive := readAlive(id)
		if isAlive && p.viewer.namespace == v.namespace {
			described.PID = p.localPID
		}
	}
	return described
}

// managers start other people's work, or the user's own at large. Their names are cut to the kernel's 15 bytes.
const managers = "systemd,init,openrc-init,runit,runsv,runsvdir,s6-svscan,s6-supervise,supervisord,cron,crond,atd," +
	"tini,docker-init,dumb-init,catatonit,conmon,containerd-shim,login,agetty,getty,su,sudo,runuser,sshd,sshd-session,dropbear," +
	"mosh-server,tmux: server,screen,gdm-session-wor,sddm-helper,lightdm,gnome-session-b,gnome-shell,ksmserver,plasmashell"

func (p process) isManager() bool {
	return p.id.PID() == 1 || slices.Contains(strings.Split(managers, ","), p.name)
}

// payer returns the user whose bounds a process counts against: the owner of its outermost user namespace,
// since one user may have thousands of subordinate ones.
func (p process) payer() int {
	payer := p.viewer.uid
	namespace, err := unix.Open(procfs.Dir(p.id.PID())+"/ns/user", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	for err == nil {
		owner, ownerErr := unix.IoctlGetUint32(namespace, unix.NS_GET_OWNER_UID)
		inner := namespace
		namespace, err = unix.IoctlRetInt(inner, unix.NS_GET_PARENT)
		unix.Close(inner)
		if err == nil && ownerErr == nil {
			payer = int(owner)
		}
	}
	return payer
}

var errGone = errors.New("the process has ended")

// openPidfd returns a descriptor that is sure to be of that very process.
func openPidfd(id bpf.ID) (int, error) {
	pidfd, err := unix.PidfdOpen(id.PID(), unix.PIDFD_NONBLOCK)
	if err != nil {
		return 0, err
	}
	stat, exists := new(procfs.Reader).Stat(id.PID())
	if !exists || bpf.NewID(id.PID(), stat.SinceBoot) != id {
		unix.Close(pidfd)
		return 0, errGone
	}
	return pidfd, nil
}
