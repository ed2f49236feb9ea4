package topology

import (
	"slices"
	"strconv"
	"time"

	"github.com/guardctl/guardctl/internal/model"
)

// A Windows console is served by a host, which is no ancestor of the programs attached to it:
//
//   - a console with its own window has a conhost.exe, the child of its first program;
//   - a terminal starts a headless host for each tab, just before that tab's shell;
//   - a conhost.exe may hand over to the default terminal, whose two processes a service starts.

func isConsoleHost(p *Process) bool {
	return p.HasImage("conhost.exe") || p.HasImage("OpenConsole.exe")
}

func isHandedOver(p *Process) bool { return slices.Contains(p.Argv(), "-Embedding") }

func servesTab(p *Process) bool {
	return isConsoleHost(p) && !isHandedOver(p) && (p.HasImage("OpenConsole.exe") || slices.Contains(p.Argv(), "--headless"))
}

// isConsoleOfSession reports whether p serves or shows the console of the runtime, or of an ancestor.
func (t *Table) isConsoleOfSession(p *Process) bool {
	if t.os != Windows {
		return false
	}
	if p.HasImage("WindowsTerminal.exe") {
		handedOver := func(host *Process) bool { return isConsoleHost(host) && isHandedOver(host) }
		return !t.startedInTab() && (isHandedOver(p) || slices.ContainsFunc(t.All(), handedOver))
	}
	if !isConsoleHost(p) {
		return false
	}
	line := t.lineBelowExplorer()
	if isHandedOver(p) {
		return !t.startedInTab() && t.startedNearest(p, line[len(line)-1], isHandedOver)
	}
	at := slices.Index(line, p.Parent())
	if !servesTab(p) {
		return at >= 0
	}
	// The runtime's own tabs are its commands'.
	return at > 0 && t.startedNearest(p, line[at-1], func(host *Process) bool { return host.Parent() == p.Parent() && servesTab(host) })
}

// lineBelowExplorer lists the runtime and its ancestors, as far as the one that the user started.
func (t *Table) lineBelowExplorer() []*Process {
	above := t.Runtime().Ancestors()
	if at := slices.IndexFunc(above, t.outlivedByChildren); at >= 0 {
		above = above[:at]
	}
	return append([]*Process{t.Runtime()}, above...)
}

// startedInTab reports whether the agent's terminal is one of its ancestors.
func (t *Table) startedInTab() bool {
	above := t.lineBelowExplorer()[1:]
	return slices.ContainsFunc(above, func(p *Process) bool { return p.HasImage("WindowsTerminal.exe") }) ||
		slices.ContainsFunc(t.All(), func(p *Process) bool { return servesTab(p) && slices.Contains(above, p.Parent()) })
}

// startedNearest reports whether host, of those of its kind, is the one that started with client.
// Tabs that a terminal restores together cannot be told apart, so there is a margin.
func (t *Table) startedNearest(host, client *Process, sameKind func(*Process) bool) bool {
	const margin = time.Second
	distance := func(p *Process) time.Duration { return p.Started().Sub(client.Started()).Abs() }
	return !slices.ContainsFunc(t.All(), func(other *Process) bool {
		return isConsoleHost(other) && sameKind(other) && distance(other) < distance(host)-margin
	})
}

// ByConsoleEvent selects what Ctrl+C or Ctrl+Break reaches when the viewer sends it to a group, or to 0 for all.
// Windows takes a PID that leads no group for 0, and only of the command's own processes is it known which do.
func (v View) ByConsoleEvent(group int) []Match {
	if group == 0 {
		return v.ByConsoleOf(v.Self)
	}
	named := v.ByPID(group)
	if len(named) == 0 {
		return nil
	}
	if p := named[0].Process; p.planned && v.startsConsole(p) || !p.planned && !v.mayShareConsole(p) {
		return named
	}
	return v.ByConsoleOf(v.Self)
}

func (t *Table) mayShareConsole(p *Process) bool {
	return p.Under(t.Runtime().PID()) || t.Runtime().Under(p.PID()) || t.Role(p) == model.RoleTask
}

// ByConsoleOf selects the processes on p's console.
func (v View) ByConsoleOf(p *Process) []Match {
	first := p
	for !v.startsConsole(first) && first.Parent() != nil {
		first = first.Parent()
	}
	why := "Ctrl+C and Ctrl+Break reach every process on the console of PID " + strconv.Itoa(first.PID())
	if first == v.Runtime() {
		why = "on Windows this is Ctrl+C or Ctrl+Break, which reaches every process on the agent's console"
	}
	return v.Where(why, func(other *Process) bool { return other.Under(first.PID()) })
}

// startsConsole reports whether p's parent is taken to be on another console.
func (v View) startsConsole(p *Process) bool {
	if p.planned {
		return p.parent != nil && p.Session() == p.PID()
	}
	titles, _ := p.Titles()
	return p == v.Runtime() || len(titles) > 0 || slices.ContainsFunc(v.Table.All(), func(host *Process) bool {
		return host.PPID() == p.PID() && isConsoleHost(host) && !servesTab(host) ||
			host.PPID() == p.PPID() && servesTab(host) && p.Parent() != v.Runtime()
	})
}
