package service

import (
	"slices"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/system/kernel/bpf"
	"github.com/guardctl/guardctl/internal/system/procfs"
)

// maxRounds bounds the race with processes that fork while they are being marked.
const maxRounds = 4

// everyProcess stands for the parent of the first processes.
const everyProcess bpf.ID = 0

// spread marks those below a process that were forked before their runtime was enrolled, or while no service ran.
func (r *registry) spread(top bpf.ID) {
	for range maxRounds {
		if !r.spreadOnce(top) {
			return
		}
	}
}

func (r *registry) spreadOnce(top bpf.ID) (changed bool) {
	children := listChildren()
	var visit func(parent bpf.ID, inherited []bpf.ID)
	visit = func(parent bpf.ID, inherited []bpf.ID) {
		if r.sessions[parent] != nil {
			inherited = slices.Insert(inherited, 0, parent)
		}
		for _, child := range children[parent.PID()] {
			if child.SinceBoot() < parent.SinceBoot() { // the parent's PID has been used again
				continue
			}
			sessions, isNew := r.mark(child, inherited)
			changed = changed || isNew
			visit(child, sessions)
		}
	}
	visit(top, nil)
	return changed
}

func listChildren() map[int][]bpf.ID {
	var reader procfs.Reader
	children := map[int][]bpf.ID{}
	pids, _ := reader.PIDs()
	for _, pid := range pids {
		if stat, exists := reader.Stat(pid); exists {
			children[stat.PPID] = append(children[stat.PPID], bpf.NewID(pid, stat.SinceBoot))
		}
	}
	return children
}

// mark adds sessions to a process, and returns all the live ones that it then has.
func (r *registry) mark(id bpf.ID, inherited []bpf.ID) (sessions []bpf.ID, changed bool) {
	sessions = slices.Clone(inherited)
	pidfd, err := openPidfd(id)
	if err != nil {
		return sessions, false
	}
	defer unix.Close(pidfd)
	marks, _ := r.enforcer.SessionsOf(pidfd)
	for _, session := range marks {
		if r.sessions[session] != nil && !slices.Contains(sessions, session) {
			sessions = append(sessions, session)
		}
	}
	sessions = sessions[:min(len(sessions), len(marks))]
	isMissing := func(session bpf.ID) bool { return !slices.Contains(marks[:], session) }
	if !slices.ContainsFunc(sessions, isMissing) {
		return sessions, false
	}
	var updated bpf.Sessions
	copy(updated[:], sessions)
	return sessions, r.enforcer.SetSessions(pidfd, updated) == nil
}
