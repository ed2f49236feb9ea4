package watchdog

import (
	"slices"
	"time"

	"github.com/guardctl/guardctl/internal/app/terminate"
	"github.com/guardctl/guardctl/internal/app/why"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/topology"
)

const termGrace = 2 * time.Second

// A sweep ends the processes of one run.
type sweep struct {
	*agent
	names  map[model.ProcessID]string // of all that were found to be the run's
	spared []model.ProcessID
}

// endOrphans ends what a killed agent left behind, and says what became of each.
func (a *agent) endOrphans() []why.Process {
	s := sweep{agent: a, names: map[model.ProcessID]string{}}
	outcome := terminate.Gently(s.find, termGrace)
	a.afterSweep()
	return slices.Concat(s.describe(outcome.Ended, why.Ended), s.describe(s.spared, why.Spared), s.describe(outcome.Survived, why.Survived))
}

func (s *sweep) describe(ids []model.ProcessID, fate why.Fate) []why.Process {
	var processes []why.Process
	for _, id := range ids {
		processes = append(processes, why.Process{PID: id.PID, Name: s.names[id], Fate: fate})
	}
	return processes
}

// find lists afresh the run's processes that are to end. What belongs to a spared one is neither ended nor reported.
func (s *sweep) find([]model.ProcessID) []model.ProcessID {
	options := s.tableOptions
	options.Ledger = ledger.Ledger{}.Reader()
	table := topology.Live(options)
	run := slices.DeleteFunc(s.members(table), (*topology.Process).IsDead)
	isKept := map[*topology.Process]bool{}
	for _, p := range run {
		s.names[p.ID()] = p.Name()
		isKept[p] = p.IsWatcher() || table.MayBeInUse(p)
	}
	isBelowKept := func(p *topology.Process) bool {
		return slices.ContainsFunc(p.Ancestors(), func(ancestor *topology.Process) bool { return isKept[ancestor] })
	}
	// The detached tasks of an agent in a spared daemon or tmux server are adopted by this process too.
	isOfKeptAgent := func(p *topology.Process) bool {
		claim, found := table.ClaimOn(p)
		runtime := table.Get(claim.PID)
		return found && claim.Live && runtime != nil && runtime != p && (isKept[runtime] || isBelowKept(runtime))
	}
	var doomed []model.ProcessID
	s.spared = nil
	for _, p := range run {
		switch {
		case p.IsWatcher(), p.IsServer(), isBelowKept(p):
		case isKept[p], isOfKeptAgent(p):
			s.spared = append(s.spared, p.ID())
		default:
			doomed = append(doomed, p.ID())
		}
	}
	return doomed
}
