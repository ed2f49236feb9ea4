package topology

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

// kin is what roles need beyond the process in question.
type kin struct {
	profile    model.Profile
	ancestors  map[int]bool
	companions map[int]bool
}

// Role says what a process is to the agent.
func (t *Table) Role(p *Process) model.Role {
	if p.role == "" {
		p.role = p.table.findRole(p)
	}
	return p.role
}

func (t *Table) findRole(p *Process) model.Role {
	if t.outer != nil {
		return t.roleInside(p)
	}
	runtime, kin := t.Runtime(), t.findKin()
	switch {
	case p == runtime:
		return model.RoleRuntime
	case kin.ancestors[p.PID()]:
		return model.RoleAncestor
	case kin.companions[p.PID()]:
		return model.RoleCompanion
	case t.IsDeclared(p):
		return model.RoleDeclared
	case p.record.Role != "" && t.recorded.Host == runtime.PID():
		return p.record.Role
	case t.supportsSession(p):
		return model.RoleCompanion
	}
	line := append([]*Process{p}, p.Ancestors()...)
	if t.startedByShell(line[1:]) {
		return model.RoleTask
	}
	if at := slices.Index(line, runtime); at > 0 {
		if t.inHelper(runtime, kin.profile, line[:at]) {
			return model.RoleHelper
		}
		return model.RoleTask
	}
	switch {
	case slices.ContainsFunc(line, t.isOrphanedTask):
		return model.RoleTask
	case t.ProfileOf(p) != nil:
		return model.RolePeer
	}
	return model.RoleOther
}

func (t *Table) findKin() *kin {
	if t.kin != nil {
		return t.kin
	}
	t.kin = &kin{profile: t.runtimeProfile(), ancestors: map[int]bool{}, companions: map[int]bool{}}
	for _, pid := range t.leaving {
		t.kin.ancestors[pid] = true
	}
	t.kin.ancestors[1] = t.os != Windows // also when it is no parent, as under `docker exec`
	t.protectAncestors(t.Runtime())
	companions := t.findCompanions()
	if shell := t.PersistentShell(); shell != nil {
		companions = append(companions, shell)
	}
	for _, companion := range companions {
		t.kin.companions[companion.PID()] = true
		t.protectAncestors(companion)
	}
	return t.kin
}

func (t *Table) protectAncestors(p *Process) {
	top := p
	for _, top = range append([]*Process{p}, p.Ancestors()...) {
		if top != p && !t.outlivedByChildren(top) {
			t.kin.ancestors[top.PID()] = true
		}
	}
	if t.os != Windows && top.PPID() > 0 { // hidden by hidepid, but a parent all the same
		t.kin.ancestors[top.PPID()] = true
	}
}

// IsDeclared reports whether the user's configuration protects p.
func (t *Table) IsDeclared(p *Process) bool {
	return slices.ContainsFunc(t.options.Declared, func(d model.Declaration) bool { return declares(d, p) })
}

func declares(d model.Declaration, p *Process) bool {
	if d == (model.Declaration{}) {
		return false
	}
	if d.Name != "" && d.Name != p.Name() && d.Name != p.Program() && !strings.EqualFold(d.Name+".exe", p.Name()) {
		return false
	}
	if d.Pattern != "" {
		if matched, _ := regexp.MatchString(d.Pattern, p.CommandLine()); !matched {
			return false
		}
	}
	if d.PIDFile != "" && readPIDFile(d.PIDFile) != p.PID() {
		return false
	}
	return d.Port == 0 || slices.Contains(p.ListeningPorts(), d.Port)
}

func readPIDFile(path string) int {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 4096 {
		return 0
	}
	data, _ := os.ReadFile(path)
	first, _, _ := strings.Cut(string(data), "\n")
	pid, _ := strconv.Atoi(strings.TrimSpace(first))
	return pid
}
