package watcher

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/guardctl/guardctl/internal/app/terminate"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/topology"
)

// secondLooks are the pauses before a new process is looked at again. At first it may still be a copy of its parent.
var secondLooks = [...]time.Duration{100 * time.Millisecond, 1500 * time.Millisecond}

// settlingTime is the age from which one look is enough. Linux gives start times up to a second early.
const settlingTime = 2 * time.Second

// The census knows the sessions' tasks. It looks only at new processes, so an idle machine costs nothing.
// It may be out of date, so nothing is ended on its word alone: see confirmed.
type census struct {
	tasks   map[model.ProcessID]*task
	batches []batch
}

// A batch is processes that are to be looked at.
type batch struct {
	pids  []int
	due   time.Time
	looks int // so far
}

// A jobKey tells one job from another.
type jobKey struct {
	owner
	job int
}

// An owner is a session. It has a conversation only where the runtime serves several.
type owner struct {
	runtime      model.ProcessID
	conversation string
}

func ownerOf(session model.Session) owner {
	if session.Shared {
		return owner{session.Process(), session.ID()}
	}
	return owner{runtime: session.Process()}
}

type task struct {
	jobKey
	id          model.ProcessID
	name        string
	footprint   uint64 // when it was last weighed
	isSheltered bool
}

// recount queues all that a session which is new to the watcher may already have, or have adopted by resuming a conversation.
func (w *watcher) recount(session model.Session, table *topology.Table) {
	since := session.Birth
	for _, conversation := range session.Conversations {
		for _, earlier := range w.findSessions(model.SessionQuery{Conversation: conversation}) {
			since = min(since, earlier.Birth)
		}
	}
	var young, settled []int
	for _, p := range table.All() {
		switch {
		case p.Birth() < since:
		case table.Now().Sub(p.Started()) < settlingTime:
			young = append(young, p.PID())
		default:
			settled = append(settled, p.PID())
		}
	}
	w.census.batches = append(w.census.batches, batch{pids: young}, batch{pids: settled, looks: len(secondLooks)})
}

// queueStrangers finds the children of a runtime that were still copies of it at their last look, as on a machine that is very busy.
func (w *watcher) queueStrangers(runtime *followed, table *topology.Table) {
	var pids []int
	for _, child := range table.Children(table.Get(runtime.id.PID)) {
		if w.census.tasks[child.ID()] == nil && !slices.Contains(runtime.helpers, child.ID()) {
			pids = append(pids, child.PID())
		}
	}
	w.census.batches = append(w.census.batches, batch{pids: pids, looks: len(secondLooks)})
}

// takeCensus looks at the processes that are due, and returns when the next are.
func (w *watcher) takeCensus() time.Duration {
	now := w.machine.now()
	if pids := w.machine.newPIDs(); len(pids) > 0 {
		w.census.batches = append(w.census.batches, batch{pids: pids})
	}
	var due []int
	var later []batch
	wait := longestWait
	for _, b := range w.census.batches {
		if !b.due.After(now) {
			due = append(due, b.pids...)
			if b.looks == len(secondLooks) {
				continue
			}
			b.due = now.Add(secondLooks[b.looks])
			b.looks++
		}
		later = append(later, b)
		wait = min(wait, max(b.due.Sub(now), secondLooks[0]))
	}
	w.census.batches = later
	if len(due) > 0 {
		slices.Sort(due)
		w.examine(slices.Compact(due))
	}
	return wait
}

// examine sorts processes into tasks, helpers and the rest.
func (w *watcher) examine(pids []int) {
	table := w.table()
	sessions := w.sessions()
	helpers := map[*followed][]model.ProcessID{}
	for _, runtime := range w.runtimes {
		helpers[runtime] = slices.Clone(runtime.helpers)
	}
	for _, pid := range pids {
		p := table.Get(pid)
		if p == nil || p.IsDead() {
			continue
		}
		stake, found := table.StakeIn(p, sessions)
		runtime := w.runtimes[stake.Session.Process()]
		if !found || runtime == nil || !stake.Session.Live && !stake.Session.Ended.IsZero() {
			delete(w.census.tasks, p.ID())
			continue
		}
		helpers[runtime] = slices.DeleteFunc(helpers[runtime], func(id model.ProcessID) bool { return id == p.ID() })
		if stake.IsHelper {
			helpers[runtime] = append(helpers[runtime], p.ID())
			delete(w.census.tasks, p.ID())
		} else {
			w.count(p, jobKey{ownerOf(stake.Session), stake.Job})
		}
	}
	for runtime, found := range helpers {
		w.keepHelpers(runtime, found)
	}
}

func (w *watcher) count(p *topology.Process, key jobKey) {
	if known := w.census.tasks[p.ID()]; known != nil {
		known.name = p.Name()
		if known.owner != key.owner || p.Parent() != nil && p.PPID() != 1 { // an orphan no longer shows its job
			known.jobKey = key
		}
		return
	}
	w.census.tasks[p.ID()] = &task{jobKey: key, id: p.ID(), name: p.Name()}
	if w.rescues() {
		w.machine.rank(p.ID(), key.runtime.PID, w.runtimes[key.runtime].rank)
	}
}

// keepHelpers also writes them to the ledger, for a watcher that takes over. Once the runtime is dying,
// a helper no longer looks like one, so the list then stays as it was.
func (w *watcher) keepHelpers(runtime *followed, helpers []model.ProcessID) {
	slices.SortFunc(helpers, compareAge)
	if slices.Equal(helpers, runtime.helpers) {
		return
	}
	p := w.table().Get(runtime.id.PID)
	if p == nil || p.ID() != runtime.id || len(p.Argv()) == 0 {
		return
	}
	runtime.helpers = helpers
	ledger.Ledger{}.NoteHelpers(runtime.sessions[len(runtime.sessions)-1], helpers)
}

// forgetEnded drops the tasks and helpers that have ended.
func (w *watcher) forgetEnded(table *topology.Table) {
	maps.DeleteFunc(w.census.tasks, func(id model.ProcessID, _ *task) bool { return !table.Lives(id.PID, id.Birth) })
	for _, runtime := range w.runtimes {
		w.keepHelpers(runtime, terminate.LivingIn(table, runtime.helpers))
	}
}

// confirmed returns those of some tasks that a fresh table still shows to be their session's, and that may be ended.
func (w *watcher) confirmed(table *topology.Table, tasks []*task) []*task {
	sessions := w.sessions()
	return slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool {
		if !table.Lives(t.id.PID, t.id.Birth) {
			return true
		}
		p := table.Get(t.id.PID)
		stake, found := table.StakeIn(p, sessions)
		return !found || stake.IsHelper || ownerOf(stake.Session) != t.owner || !table.Expendable(p, sessions)
	})
}

// where lists the tasks that pass a test, oldest first.
func (c *census) where(test func(*task) bool) []*task {
	var tasks []*task
	for _, t := range c.tasks {
		if test(t) {
			tasks = append(tasks, t)
		}
	}
	slices.SortFunc(tasks, func(a, b *task) int { return compareAge(a.id, b.id) })
	return tasks
}

func compareAge(a, b model.ProcessID) int {
	return cmp.Or(cmp.Compare(a.Birth, b.Birth), cmp.Compare(a.PID, b.PID))
}
