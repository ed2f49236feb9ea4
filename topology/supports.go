package topology

import (
	"os"
	"slices"
	"strings"
)

// supportsSession reports whether the session ends with p, though p is no ancestor of the runtime.
// It is asked of one process at a time, so that a kill by PID needs no look at the whole table.
func (t *Table) supportsSession(p *Process) bool {
	return isGuard(p) || t.servesSession(p) || t.isHostsWindow(p) || t.isConsoleOfSession(p) || t.runsLoginSession(p) || t.keepsContainerAlive(p)
}

// servesSession knows the `guardctl serve` that the runtime asks. One that a command starts is a task like any other.
func (t *Table) servesSession(p *Process) bool {
	if t.options.Stays && !t.Recorded() && p.PID() == os.Getpid() {
		return true
	}
	return !p.planned && p.IsServer() && p.Parent() == t.Runtime()
}

// isHostsWindow knows the renderers of the Electron application that hosts the agent.
// Nothing says which window is the agent's, so it is all of them.
func (t *Table) isHostsWindow(p *Process) bool {
	// Chromium joins its arguments into one on Linux, where renderers are forked from a zygote.
	line := p.CommandLine()
	if !strings.Contains(line, " --type=renderer") && !strings.Contains(line, " --type=zygote") {
		return false
	}
	above := p.Ancestors()
	at := slices.IndexFunc(above, func(a *Process) bool { return !strings.Contains(a.CommandLine(), " --type=") })
	if at < 0 || !t.Runtime().Under(above[at].PID()) {
		return false
	}
	// Init is an ancestor too, and adopts the renderers of a browser that has died.
	application := above[at]
	bundle, _, inBundle := strings.Cut(application.CommandLine(), ".app/")
	return p.Name() == application.Name() || inBundle && strings.HasPrefix(line, bundle+".app/")
}

// outlivedByChildren knows the one ancestor that may be restarted: what Explorer has started does not need it.
func (t *Table) outlivedByChildren(p *Process) bool {
	return t.os == Windows && p.HasImage("explorer.exe")
}

// isOneOf reports whether a name is among some between spaces.
func isOneOf(name, names string) bool {
	return name != "" && !strings.Contains(name, " ") && strings.Contains(" "+names+" ", " "+name+" ")
}
