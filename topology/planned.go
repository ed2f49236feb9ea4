package topology

import (
	"time"

	"github.com/guardctl/guardctl/internal/model"
)

// firstPlannedPID is above every PID that Linux and macOS give out, and far
// above those Windows does, so made-up PIDs need no look at the table.
const firstPlannedPID = 1 << 22

const commBytes = 15

// PlanShell adds the shell that the runtime will start for a command.
func (t *Table) PlanShell(argv []string, ownGroup bool) *Process {
	shell := t.plan(nil, argv)
	shell.role = model.RoleShell
	if ownGroup {
		shell.record.PGID, shell.record.SID = shell.PID(), shell.PID()
	}
	return shell
}

// Fork returns a planned child of p that runs argv.
func (p *Process) Fork(argv []string) *Process { return p.table.plan(p, argv) }

// Exec returns what planned process p becomes when it replaces itself with argv.
func (p *Process) Exec(argv []string) *Process {
	next := *p
	next.record.Argv, next.record.Name = argv, p.table.commOf(argv)
	next.asksDaemon = false
	return &next
}

// Named returns planned process p under the short name of a script, as Linux names its interpreter.
func (p *Process) Named(script string) *Process {
	next := *p
	next.record.Name = p.table.commOf([]string{script})
	return &next
}

// Detached returns planned process p as the leader of a new session and group.
func (p *Process) Detached() *Process {
	next := p.InOwnGroup()
	next.record.SID = p.PID()
	return next
}

// InOwnGroup returns planned process p as the leader of a new group.
func (p *Process) InOwnGroup() *Process {
	next := *p
	next.record.PGID = p.PID()
	return &next
}

// As returns planned process p running as another user.
func (p *Process) As(user string) *Process {
	next := *p
	next.record.User = user
	return &next
}

// ParentAsked counts how often anything has asked for the parent's PID of the command's shell, or of what replaced it.
func (p *Process) ParentAsked() int { return p.table.parentAsked }

// Planned reports whether the process is one that the command itself would start.
func (p *Process) Planned() bool { return p.planned }

func (t *Table) plan(parent *Process, argv []string) *Process {
	t.plannedCount++
	return &Process{
		table: t, parent: parent, planned: true, loaded: allParts, role: model.RoleTask,
		record: record{PID: firstPlannedPID + 4*t.plannedCount, Name: t.commOf(argv), Argv: argv},
	}
}

func (t *Table) commOf(argv []string) string {
	if len(argv) == 0 {
		return ""
	}
	name := baseName(argv[0])
	if t.os == Linux {
		return name[:min(len(name), commBytes)]
	}
	return name
}

func (t *Table) plannedStart(pid int) time.Time {
	return t.Now().Add(time.Duration(pid - firstPlannedPID))
}
