package firewall

import (
	"os"
	"slices"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/internal/system/procfs"
	"github.com/guardctl/guardctl/topology"
)

// A member is a protected process.
type member struct {
	model.Target
	start time.Duration
	key   ledger.Key // of its sessions, if it is a runtime

	// wrapper marks a shell between the runtime and its hook. It may itself be the runtime, so it is
	// protected; it may be a command, so it is not trusted.
	wrapper bool
}

func (m member) alive() bool { return m.start != gone && startTime(procfs.Dir(m.PID)) == m.start }

// A roster knows who is protected.
type roster struct {
	options topology.Options
	members map[int]member

	launched member
	runtime  member
	whole    bool // the launched program is known to be no launcher
	hooked   bool // the runtime has called its hook

	surveyed        time.Time
	surveyedLastPID int
}

// newRoster is for a supervisor whose parent is the watchdog.
func newRoster(config Config, launched int, whole bool) *roster {
	r := &roster{members: map[int]member{}, whole: whole}
	r.options = topology.Options{RuntimePID: launched, Profiles: config.Profiles, Declared: config.Declared}
	table := r.table()
	for _, p := range table.All() {
		if role := table.Role(p); role == model.RoleAncestor || role == model.RoleCompanion || role == model.RoleDeclared {
			r.add(p, role)
		}
	}
	r.add(table.Get(os.Getppid()), model.RoleCompanion)
	r.add(table.Get(os.Getpid()), model.RoleCompanion)
	r.launched = r.add(table.Runtime(), model.RoleRuntime)
	r.runtime = r.launched
	return r
}

func (r *roster) table() *topology.Table { return topology.Live(r.options) }

func describe(p *topology.Process, role model.Role) model.Target {
	return model.Target{PID: p.PID(), Started: p.Started(), Name: p.Name(), Argv: p.Argv(), User: p.User(), Role: role}
}

func (r *roster) add(p *topology.Process, role model.Role) member {
	if p == nil {
		return member{}
	}
	m := member{Target: describe(p, role), start: startTime(procfs.Dir(p.PID()))}
	m.key = ledger.Key{PID: p.PID(), Birth: p.Birth()}
	r.members[m.PID] = m
	return m
}

// get returns the member that has a PID now.
func (r *roster) get(pid int) (member, bool) {
	m, ok := r.members[pid]
	if ok && !m.alive() {
		delete(r.members, pid)
		return member{}, false
	}
	return m, ok
}

// all lists the living members in PID order.
func (r *roster) all() []member {
	var living []member
	for pid := range r.members {
		if m, ok := r.get(pid); ok {
			living = append(living, m)
		}
	}
	slices.SortFunc(living, func(a, b member) int { return a.PID - b.PID })
	return living
}

// pids lists the numbers by which a call could reach a member now. A thread can end at any time and leave
// its number to a task, so there are none beside a whole runtime, nor of a desktop's many.
func (r *roster) pids() []int {
	var pids []int
	table := r.table()
	for pid, m := range r.members {
		p := table.Get(pid)
		if p == nil {
			continue
		}
		pids = append(pids, pid, p.Group())
		if !r.whole && (m.Role != model.RoleCompanion || pid == os.Getppid()) {
			pids = append(pids, p.Threads()...)
		}
	}
	return pids
}

// settled reports whether the runtime is known for certain.
func (r *roster) settled() bool { return r.hooked && r.runtime.alive() }

// survey looks for the runtime by its profile, and for declared processes.
func (r *roster) survey() {
	r.surveyed, r.surveyedLastPID = time.Now(), lastPID()
	table := r.table()
	if !r.whole && !r.settled() && r.launched.alive() {
		r.hooked = false
		r.crown(table.RuntimeBehind(table.Runtime()))
	}
	r.findDeclared(table)
}

// freshen surveys again unless nothing has started since a moment ago.
func (r *roster) freshen() {
	if time.Since(r.surveyed) > 100*time.Millisecond || lastPID() != r.surveyedLastPID {
		r.survey()
	}
}

func (r *roster) findDeclared(table *topology.Table) {
	if len(r.options.Declared) > 0 {
		for _, p := range table.All() {
			if _, known := r.get(p.PID()); !known && table.IsDeclared(p) {
				r.add(p, model.RoleDeclared)
			}
		}
	}
}

// recognise adds a companion or a declared process that has started since the agent did.
func (r *roster) recognise(pid int) {
	table := r.table()
	switch p := table.Get(pid); {
	case p == nil:
	case table.IsDeclared(p):
		r.add(p, model.RoleDeclared)
	case r.launched.alive() && table.Role(p) == model.RoleCompanion:
		r.add(p, model.RoleCompanion)
	}
}

// crown makes p the runtime, and protects the launchers above it.
func (r *roster) crown(p *topology.Process) {
	if p == nil {
		return
	}
	for _, launcher := range p.Ancestors() {
		if r.members[launcher.PID()].Role == model.RoleCompanion {
			break
		}
		r.add(launcher, model.RoleAncestor)
	}
	r.runtime = r.add(p, model.RoleRuntime)
}

// checkIn learns the runtime from its first hook call, and reports whether this was it.
// Later callers are agents that a command started.
func (r *roster) checkIn(hookPID int) bool {
	if r.settled() || !r.launched.alive() {
		return false
	}
	table := r.table()
	hook, launched := table.Get(hookPID), table.Runtime()
	if hook == nil || !slices.Contains(hook.Ancestors(), launched) && !slices.ContainsFunc(hook.Ancestors(), table.IsSharedDaemon) {
		return false
	}
	caller := topology.HookCaller(hook, launched)
	if known := table.RuntimeBehind(launched); known != nil && caller.Session() != known.Session() &&
		table.ProfileOf(caller) != table.ProfileOf(known) {
		return false
	}
	for _, p := range hook.Ancestors() {
		if p == caller {
			break
		}
		if _, known := r.get(p.PID()); !known {
			m := r.add(p, model.RoleAncestor)
			m.wrapper = true
			r.members[m.PID] = m
		}
	}
	r.crown(caller)
	r.hooked = true
	return true
}
