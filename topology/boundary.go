package topology

import (
	"slices"

	"github.com/guardctl/guardctl/internal/model"
)

// A Boundary says whether the command will run in a PID namespace of its own, and gives the PID
// of that namespace's first process, or zero if the command itself will make it.
type Boundary func(runtimePID int, profile model.Profile) (init int, isolated bool)

// inside returns the table that the command finds: its namespace's if it is isolated, or else t.
// The runtime of either is the real one, which no PID in the namespace names.
func (t *Table) inside() *Table {
	if t.options.Boundary == nil || t.recorded != nil {
		return t
	}
	if t.inner == nil {
		t.inner = t
		if init, isolated := t.options.Boundary(t.Runtime().PID(), t.runtimeProfile()); isolated {
			t.inner = t.namespace(init)
		}
	}
	return t.inner
}

func (t *Table) namespace(init int) *Table {
	inner := &Table{options: Options{Declared: t.options.Declared}, os: t.os, now: t.Now(), runtime: t.Runtime(), kin: &kin{}, outer: t}
	if init != 0 {
		inner.source = newNamespaceSource(init)
	}
	if init == 0 || inner.Get(1) == nil {
		first := record{PID: 1, Name: "guardctl", Argv: []string{"guardctl", "boundary"}, PGID: 1, SID: 1,
			User: t.Runtime().User(), IDs: t.Runtime().IDs(), Started: t.Now()}
		inner.source, inner.byPID = recordedSource{1: &first}, nil
	}
	return inner
}

// roleInside gives the role of a process in a namespace, where the agent's commands started all but the first.
// The kernel and that process itself see to it that no signal from inside harms it.
func (t *Table) roleInside(p *Process) model.Role {
	switch {
	case p.PID() == 1:
		return model.RoleOther
	case slices.ContainsFunc(t.options.Declared, func(d model.Declaration) bool { return declares(d, p) }):
		return model.RoleDeclared
	}
	return model.RoleTask
}

// commandParent is the process that starts the command's shell.
func (t *Table) commandParent() *Process {
	if inner := t.inside(); inner != t {
		return inner.Get(1)
	}
	return t.Runtime()
}

// tableFor returns the table in which self's actions take effect. A daemon acts, and runs
// commands, outside the namespace of the client that asks it to.
func (t *Table) tableFor(self *Process) *Table {
	if t.options.Boundary == nil || !self.planned {
		return t
	}
	for p := self; p != nil; p = p.parent {
		if p.asksDaemon {
			return t
		}
	}
	return t.inside()
}

// AskingDaemon returns planned process p as a daemon's client, until it runs another program.
func (p *Process) AskingDaemon() *Process {
	next := *p
	next.asksDaemon = true
	return &next
}

// Outside returns the view from outside the command's PID namespace, for effects that cross it, as a cgroup's do.
func (v View) Outside() View {
	if v.outer != nil {
		v.Table = v.outer
	}
	return v
}
