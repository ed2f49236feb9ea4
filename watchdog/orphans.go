package watchdog

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/topology"
)

// An orphan is a process that a killed agent left behind.
type orphan struct {
	pid  int
	name string
}

// orphans says what became of them.
type orphans struct{ ended, spared, survived []orphan }

func asOrphans(processes []*topology.Process) []orphan {
	var list []orphan
	for _, p := range processes {
		list = append(list, orphan{p.PID(), p.Name()})
	}
	return list
}

// divide sorts the processes of a run into those to end and the daemons to spare. What a spared daemon started is in neither.
func divide(table *topology.Table, run []*topology.Process) (doomed, spared []*topology.Process) {
	shared := slices.DeleteFunc(slices.Clone(run), func(p *topology.Process) bool { return !isShared(table, p) })
	for _, p := range run {
		switch {
		case slices.ContainsFunc(p.Ancestors(), func(a *topology.Process) bool { return slices.Contains(shared, a) }):
		case slices.Contains(shared, p):
			spared = append(spared, p)
		default:
			doomed = append(doomed, p)
		}
	}
	return doomed, spared
}

// isShared reports whether other agents, or the user, may have come to depend on a process that this agent started.
func isShared(table *topology.Table, p *topology.Process) bool {
	isTmuxServer := strings.HasPrefix(p.Name(), "tmux: server") || p.Name() == "tmux" && p.PPID() == 1
	isScreenServer := p.Program() == "SCREEN"
	return isTmuxServer || isScreenServer || table.IsSharedDaemon(p) || table.IsDeclared(p)
}
