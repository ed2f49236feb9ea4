package topology

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

// runtimeProfile trusts the process over the name it was given: runtimes load each other's hook files.
func (t *Table) runtimeProfile() model.Profile { return t.profileFor(t.Runtime(), t.options.Runtime) }

func (t *Table) profileFor(runtime *Process, name string) model.Profile {
	if profile := t.ProfileOf(runtime); profile != nil {
		return *profile
	}
	for _, profile := range t.options.Profiles {
		if profile.Name == name {
			return profile
		}
	}
	return model.Profile{}
}

// ProfileOf returns the profile of the runtime that p runs, or nil.
func (t *Table) ProfileOf(p *Process) *model.Profile {
	if known, asked := t.profiles[p]; asked {
		return known
	}
	if t.profiles == nil {
		t.profiles = map[*Process]*model.Profile{}
	}
	t.profiles[p] = nil
	for i, profile := range t.options.Profiles {
		if runs(p, profile) {
			t.profiles[p] = &t.options.Profiles[i]
			break
		}
	}
	return t.profiles[p]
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
