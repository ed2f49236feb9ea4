package topology

import (
	"maps"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

// Protected selects among the processes that nothing may harm: the runtime, which comes first,
// its ancestors and companions, and those declared. It seldom needs the whole table.
func (t *Table) Protected(why string, test func(*Process) bool) []Match {
	runtime, kin := t.Runtime(), t.findKin()
	pids := slices.Concat(slices.Collect(maps.Keys(kin.ancestors)), slices.Collect(maps.Keys(kin.companions)))
	if len(t.options.Declared) > 0 || t.Recorded() {
		for _, p := range t.All() {
			if role := t.Role(p); role == model.RoleDeclared || role == model.RoleCompanion || role == model.RoleAncestor {
				pids = append(pids, p.PID())
			}
		}
	} else {
		pids = append(pids, t.loginProcesses()...)
	}
	if t.options.Guards != nil {
		pids = append(pids, slices.DeleteFunc(t.options.Guards(), func(pid int) bool { return t.Get(pid) == nil || !isGuard(t.Get(pid)) })...)
	}
	slices.Sort(pids)
	var matches []Match
	if test(runtime) {
		matches = append(matches, Match{runtime, why})
	}
	for _, pid := range slices.Compact(pids) {
		p := t.Get(pid)
		if p != nil && p != runtime && !slices.Contains(t.leaving, pid) && test(p) {
			matches = append(matches, Match{p, why})
		}
	}
	return matches
}

// TheRuntime selects the runtime, for a reason that the table does not show.
func (t *Table) TheRuntime(why string) []Match { return []Match{{t.Runtime(), why}} }

// Under reports whether p is the process with a PID, or descends from it.
func (p *Process) Under(pid int) bool {
	return p.PID() == pid || slices.ContainsFunc(p.Ancestors(), func(a *Process) bool { return a.PID() == pid })
}

// ByApplication selects the protected processes of a macOS application, given by name, path or bundle identifier.
func (t *Table) ByApplication(application string) []Match {
	name := strings.TrimSuffix(strings.ToLower(baseName(application)), ".app")
	if strings.Count(name, ".") >= 2 { // an identifier usually ends in the program's name
		name = name[strings.LastIndex(name, ".")+1:]
	}
	if name == "vscode" { // the end of its identifier is no name of its own
		name = "visual studio code"
	}
	return t.Protected("it is part of the application "+quoted(application), func(p *Process) bool {
		file := p.Exe()
		if argv := p.Argv(); file == "" && len(argv) > 0 {
			file = argv[0]
		}
		file = strings.ToLower(file)
		return strings.Contains(file, ".app/") && (strings.Contains(file, "/"+name+".app/") || baseName(file) == name)
	})
}
