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
	}
	line := append([]*Process{p}, p.Ancestors()...)
	if at := slices.Index(line, runtime); at > 0 {
		if t.isHelper(line[at-1]) {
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
	for _, companion := range t.findCompanions() {
		t.kin.companions[companion.PID()] = true
		t.protectAncestors(companion)
	}
	return t.kin
}

func (t *Table) protectAncestors(p *Process) {
	top := p
	for _, top = range append([]*Process{p}, p.Ancestors()...) {
		if top != p {
			t.kin.ancestors[top.PID()] = true
		}
	}
	if t.os != Windows && top.PPID() > 0 { // hidden by hidepid, but a parent all the same
		t.kin.ancestors[top.PPID()] = true
	}
}

func (t *Table) findCompanions() []*Process {
	var companions []*Process
	runtime, profile := t.Runtime(), t.kin.profile
	for field := range strings.SplitSeq(runtime.Env()[model.SupervisorVar], ",") {
		pid, _ := strconv.Atoi(field)
		if p := t.Get(pid); p != nil {
			companions = append(companions, p)
		}
	}
	if profile.DaemonArg == "" || !slices.Contains(runtime.Argv(), profile.DaemonArg) {
		return companions
	}
	for _, p := range t.All() {
		if p != runtime && runs(p, profile) && p.User() == runtime.User() && !slices.Contains(p.Ancestors(), runtime) {
			companions = append(companions, p)
		}
	}
	return companions
}

// runtimeProfile trusts the process over the name it was given: runtimes load each other's hook files.
func (t *Table) runtimeProfile() model.Profile {
	if profile := t.ProfileOf(t.Runtime()); profile != nil {
		return *profile
	}
	for _, profile := range t.options.Profiles {
		if profile.Name == t.options.Runtime {
			return profile
		}
	}
	return model.Profile{}
}

// ProfileOf returns the profile of the runtime that p runs, or nil.
func (t *Table) ProfileOf(p *Process) *model.Profile {
	for i, profile := range t.options.Profiles {
		if runs(p, profile) {
			return &t.options.Profiles[i]
		}
	}
	return nil
}

// runs reports whether p is a process of the profile's runtime.
func runs(p *Process, profile model.Profile) bool {
	argv := p.Argv()
	if len(argv) == 0 {
		return false
	}
	paths := []string{argv[0]}
	if name := programName(p); name == "node" || name == "bun" || strings.HasPrefix(name, "python") {
		if at := slices.IndexFunc(argv[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") }); at >= 0 {
			paths = append(paths, argv[1+at])
		}
	}
	for _, path := range paths {
		path = strings.ReplaceAll(path, `\`, "/")
		for _, program := range profile.Programs {
			if strings.TrimSuffix(baseName(path), ".exe") == program || strings.Contains(program, "/") && strings.Contains(path, program) {
				return true
			}
		}
	}
	return false
}

// isHelper tells, of a child of the runtime, an MCP server or the like from a command.
func (t *Table) isHelper(child *Process) bool {
	runtime, name := t.Runtime(), programName(child)
	if name == "guardhook" || name == "guardctl" && slices.Contains(child.Argv(), "hook") {
		return false
	}
	if isShell(name) && hasInlineScript(child) && child.Session() == child.PID() {
		return false
	}
	// A shell that ran a command in its own place leaves its path in "_".
	if last := child.Env()["_"]; last != "" && last != runtime.Env()["_"] && child.Session() == child.PID() {
		return false
	}
	// macOS does not say who holds a pipe. The known runtimes keep their helpers in their own group, and no command.
	if t.os == Darwin && t.kin.profile.Name != "" && child.Group() == runtime.Group() {
		return !isShell(name)
	}
	return t.source.feeds(runtime, child, 0)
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
