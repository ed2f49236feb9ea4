package topology

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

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
	if len(profile.Markers) == 0 && t.ProfileOf(p) != nil { // nothing tells it from an agent started beside this one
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
	return adopted && !inForeignSession && p.TTY() == "" && inherits(env, runtime.Env(), profile)
}

// inherits reports whether child could have got its environment from parent.
// A runtime may withhold its own variables, as Cline's hub does, and one that marks its commands also secrets.
func inherits(child, parent map[string]string, profile model.Profile) bool {
	ownPrefix := strings.ToUpper(profile.Name) + "_"
	mayWithhold := func(name string) bool {
		return len(profile.Markers) > 0 || profile.Name != "" && strings.HasPrefix(name, ownPrefix)
	}
	shared := 0
	for name, value := range parent {
		switch got, ok := child[name]; {
		case isResetForCommands(name), !ok && mayWithhold(name):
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
