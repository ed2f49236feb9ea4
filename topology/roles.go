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
	case slices.ContainsFunc(t.options.Declared, func(d model.Declaration) bool { return declares(d, p) }):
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
	case t.profileOf(p) != nil:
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
	if profile := t.profileOf(t.Runtime()); profile != nil {
		return *profile
	}
	for _, profile := range t.options.Profiles {
		if profile.Name == t.options.Runtime {
			return profile
		}
	}
	return model.Profile{}
}

func (t *Table) profileOf(p *Process) *model.Profile {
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
	return t.source.feeds(runtime, child, 0)
}

// isOrphanedTask recognises a process whose starting shell has exited by the environment it inherited.
func (t *Table) isOrphanedTask(p *Process) bool {
	runtime, profile := t.Runtime(), t.kin.profile
	if t.kin.ancestors[p.PID()] || p.Started().Before(runtime.Started()) {
		return false
	}
	env := p.Env()
	for _, name := range profile.PIDVars {
		if pid, ok := env[name]; ok {
			return pid == strconv.Itoa(runtime.PID())
		}
	}
	if name, session, _ := strings.Cut(profile.SessionMarker, "="); env[name] != "" {
		return env[name] == session
	}
	if len(profile.Markers) == 0 && t.profileOf(p) != nil { // nothing tells it from an agent started beside this one
		return false
	}
	for _, marker := range profile.Markers {
		if name, value, _ := strings.Cut(marker, "="); env[name] != value {
			return false
		}
	}
	// The user's own jobs share the runtime's environment, but also its terminal's session.
	adopted := p.Parent() == nil || t.kin.ancestors[p.PPID()]
	leader := t.Get(p.Session())
	inForeignSession := leader != nil && leader != p && t.kin.ancestors[leader.PID()]
	return adopted && !inForeignSession && p.TTY() == "" && inherits(env, runtime.Env(), len(profile.Markers) > 0)
}

// inherits reports whether child could have got its environment from parent.
// A runtime that marks its commands may also withhold secrets from them.
func inherits(child, parent map[string]string, marked bool) bool {
	shared := 0
	for name, value := range parent {
		switch got, ok := child[name]; {
		case isResetForCommands(name), marked && !ok:
		case got != value:
			return false
		default:
			shared++
		}
	}
	return shared > 0
}

// isResetForCommands knows the variables that shells change, or that runtimes set to keep commands from prompting.
func isResetForCommands(name string) bool {
	switch name {
	case "_", "PWD", "OLDPWD", "SHLVL", "TERM", "LANG", "CI", "DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "GPG_TTY":
		return true
	}
	return slices.ContainsFunc([]string{"PATH", "PAGER", "EDITOR", "ASKPASS", "COLOR", "GIT_", "LC_"}, func(part string) bool {
		return strings.Contains(name, part)
	})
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
