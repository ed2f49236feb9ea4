package firewall

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/procfs"
)

// An aim is what an attempt selects, in the supervisor's own PID namespace.
type aim struct {
	kind model.SelectorKind // ByPID, ByGroup or ByAll
	id   int                // the process or group
}

// nobody selects no protected process.
var nobody = aim{kind: model.ByPID}

// aimOf works out what a sender's thread means by an attempt.
func (r *roster) aimOf(a attempt, thread int, sender task) (aim, error) {
	switch {
	case a.call == callPidfdSignal:
		return r.aimOfDescriptor(a, thread, sender)
	case a.target > 0 && sender.nested():
		return r.translate(sender, model.ByPID, a.target), nil
	case a.target > 0:
		return processOf(a.target), nil
	case a.call != callKill:
		return nobody, nil
	case a.target == 0:
		return aim{model.ByGroup, sender.group()}, nil
	case a.target == -1:
		return aim{kind: model.ByAll}, nil
	case sender.nested():
		return r.translate(sender, model.ByGroup, -a.target), nil
	}
	return aim{model.ByGroup, -a.target}, nil
}

func processOf(thread int) aim {
	if t, ok := readTask(thread); ok {
		return aim{model.ByPID, t.pid()}
	}
	return nobody
}

// translate finds the member, or the member's group, that a sender in a nested PID namespace knows by a number.
func (r *roster) translate(sender task, kind model.SelectorKind, number int) aim {
	for _, m := range r.all() {
		t, ok := readTask(m.PID)
		if !ok || !t.sharesNamespace(sender) {
			continue
		}
		ids := t.PIDs
		if kind == model.ByGroup {
			ids = t.Groups
		}
		if ids[len(ids)-1] == number {
			return aim{kind, ids[0]}
		}
	}
	return nobody
}

func (r *roster) aimOfDescriptor(a attempt, thread int, sender task) (aim, error) {
	pid, err := sender.pid(), error(nil)
	if a.target != unix.PIDFD_SELF_THREAD && a.target != unix.PIDFD_SELF_THREAD_GROUP {
		pid, err = r.descriptorPID(thread, a.target)
	}
	switch {
	case err != nil || pid <= 0:
		return nobody, err
	case a.flags&unix.PIDFD_SIGNAL_PROCESS_GROUP != 0:
		return aim{model.ByGroup, pid}, nil
	}
	return processOf(pid), nil
}

// descriptorPID returns the process behind a pidfd or an open /proc/PID, or zero for any other descriptor.
func (r *roster) descriptorPID(thread, fd int) (int, error) {
	pid, isPidfd, err := new(procfs.Reader).DescriptorPID(thread, fd)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ESRCH) {
		return 0, nil
	}
	if err != nil || isPidfd {
		return pid, err
	}
	dir := procfs.Dir(thread) + "/fd/" + strconv.Itoa(fd)
	var filesystem unix.Statfs_t
	if unix.Statfs(dir, &filesystem) != nil || filesystem.Type != unix.PROC_SUPER_MAGIC {
		return 0, nil
	}
	// The directory may belong to another namespace's /proc. These two facts read the same in all of them.
	target, ok := readTaskAt(dir)
	start := startTime(dir)
	if !ok {
		return 0, nil
	}
	if same, found := readTask(target.pid()); found && same.innerPID() == target.innerPID() && startTime(procfs.Dir(target.pid())) == start {
		return target.pid(), nil
	}
	for _, m := range r.all() {
		if t, ok := readTask(m.PID); ok && t.innerPID() == target.innerPID() && m.start == start {
			return m.PID, nil
		}
	}
	return 0, nil
}

// reach lists the members, other than the sender, that an aim selects.
func (r *roster) reach(at aim, sender task) []member {
	if at.kind == model.ByPID {
		if m, ok := r.get(at.id); ok && m.PID != sender.pid() {
			return []member{m}
		}
		return nil
	}
	return slices.DeleteFunc(r.all(), func(m member) bool {
		t, ok := readTask(m.PID)
		if !ok || m.PID == sender.pid() {
			return true
		}
		if at.kind == model.ByGroup {
			return t.group() != at.id
		}
		visible := !sender.nested() || t.sharesNamespace(sender)
		isInit := len(t.PIDs) == len(sender.PIDs) && t.innerPID() == 1
		return !visible || isInit || !sender.maySignal(t)
	})
}

// exposedTo reports whether the kernel would let the sender signal any member.
func (r *roster) exposedTo(sender task) bool {
	return slices.ContainsFunc(r.all(), func(m member) bool {
		t, ok := readTask(m.PID)
		return ok && sender.maySignal(t)
	})
}
