package watcher

import (
	"slices"
	"time"

	"github.com/guardctl/guardctl/internal/app/terminate"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/topology"
)

const (
	// partingTime lets helpers end by themselves at the end of their input, as most do.
	partingTime = time.Second

	// farewellAge is how young a helper may be and still pass for a hook that the runtime ran on its way out.
	farewellAge = 10 * time.Second
)

// A burial ends what a session left. It takes seconds, so it runs beside the main loop and shares nothing with it.
type burial struct {
	machine   machine
	profiles  []model.Profile
	settings  settings
	ended     []model.Session
	living    []model.Session
	helpers   []model.ProcessID
	death     model.Death
	onlyLogs  string // why the helpers are to be left, if they are
	described map[model.ProcessID]model.Target
}

func (w *watcher) bury(ended []model.Session, helpers []model.ProcessID, death model.Death) {
	w.readSettings()
	b := burial{
		machine: w.machine, profiles: w.profiles, settings: w.settings, ended: ended, living: w.sessions(),
		helpers: helpers, death: death, described: map[model.ProcessID]model.Target{},
	}
	if !w.rescues() {
		b.onlyLogs = w.whyOnlyLogged()
	}
	if len(helpers) > 0 || b.settings.StopsLeftovers() {
		w.machine.aside(b.run)
	}
}

func (b *burial) run() {
	b.machine.pause(partingTime)
	session := b.ended[len(b.ended)-1]
	if b.onlyLogs != "" {
		logLeftHelpers(session, b.targets(b.find(b.remainingHelpers)), b.onlyLogs)
	}
	doomed := func(table *topology.Table) []*topology.Process {
		var found []*topology.Process
		if b.onlyLogs == "" {
			found = b.remainingHelpers(table)
		}
		if b.settings.StopsLeftovers() {
			found = append(found, b.leftovers(table)...)
		}
		return found
	}
	outcome := b.machine.endGently(func([]model.ProcessID) []model.ProcessID { return b.find(doomed) })
	isLeftover := func(id model.ProcessID) bool { return !slices.Contains(b.helpers, id) }
	isHelper := func(id model.ProcessID) bool { return !isLeftover(id) }
	logEnded(session, "helper", b.targets(slices.DeleteFunc(slices.Clone(outcome.Ended), isLeftover)))
	logEnded(session, "leftover", b.targets(slices.DeleteFunc(outcome.Ended, isHelper)))
	logSurvivors(session, b.targets(outcome.Survived))
}

// find returns those of some processes, in a fresh table, that may be ended.
func (b *burial) find(among func(*topology.Table) []*topology.Process) []model.ProcessID {
	table := b.machine.table(topology.Options{NoRuntime: true, Profiles: b.profiles, Declared: b.settings.Protect, Ledger: ledger.Ledger{}.Reader()})
	var ids []model.ProcessID
	for _, p := range among(table) {
		if !slices.Contains(ids, p.ID()) && table.Expendable(p, b.living) {
			ids = append(ids, p.ID())
			b.described[p.ID()] = describe(table, p.ID())
		}
	}
	return ids
}

// remainingHelpers lists the helpers that are still there, with what they have started since.
func (b *burial) remainingHelpers(table *topology.Table) []*topology.Process {
	var found []*topology.Process
	for _, id := range terminate.LivingIn(table, b.helpers) {
		p := table.Get(id.PID)
		if !b.isFarewell(p) && !slices.ContainsFunc(p.Ancestors(), b.isFarewellHelper) && !b.isOfInnerAgent(table, p) {
			found = append(found, p)
		}
	}
	for i := 0; i < len(found); i++ {
		for _, child := range table.Children(found[i]) {
			if slices.Contains(found, child) || b.isOfInnerAgent(table, child) {
				continue
			}
			found = append(found, child)
			if !slices.Contains(b.helpers, child.ID()) {
				b.helpers = append(b.helpers, child.ID())
			}
		}
	}
	return found
}

// isOfInnerAgent reports whether p is, or runs under, an agent that a helper started. What that one has is its own.
func (b *burial) isOfInnerAgent(table *topology.Table, p *topology.Process) bool {
	claim, found := table.ClaimOn(p)
	return found && claim.Live && claim.Birth > b.ended[0].Birth && p.Under(claim.PID)
}

func (b *burial) isFarewellHelper(p *topology.Process) bool {
	return slices.Contains(b.helpers, p.ID()) && b.isFarewell(p)
}

// isFarewell knows the user's own exit hooks, which are fed through a pipe like any helper, and may be meant to outlive the runtime.
func (b *burial) isFarewell(p *topology.Process) bool {
	wasKilled := b.death.Signal != "" || b.death.Status != nil && !b.death.IsNormal()
	if wasKilled || b.death.Time.IsZero() || b.death.Time.Sub(p.Started()) > farewellAge {
		return false
	}
	return !slices.ContainsFunc(b.ended, func(s model.Session) bool { return s.LastActive().After(p.Started()) })
}

// leftovers lists the tasks of the ended sessions, unless another has resumed their conversation.
func (b *burial) leftovers(table *topology.Table) []*topology.Process {
	var found []*topology.Process
	for _, p := range table.All() {
		if p.Birth() < b.ended[0].Birth {
			continue
		}
		stake, isStaked := table.StakeIn(p, b.living)
		if isStaked && !stake.Session.Live && slices.ContainsFunc(b.ended, stake.Session.Is) {
			found = append(found, p)
		}
	}
	return found
}

func (b *burial) targets(ids []model.ProcessID) []model.Target {
	targets := make([]model.Target, len(ids))
	for i, id := range ids {
		targets[i] = b.described[id]
	}
	return targets
}
