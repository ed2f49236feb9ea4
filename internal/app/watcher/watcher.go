package watcher

import (
	"slices"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/topology"
)

const (
	longestWait = time.Second

	// upkeepInterval is how often that is read again which seldom changes.
	upkeepInterval = 5 * time.Second

	// ledgerOverlap covers file times that are coarser than the clock.
	ledgerOverlap = 3 * time.Second
)

// A watcher's fields belong to the goroutine of the main loop.
type watcher struct {
	machine  machine
	profiles []model.Profile
	settings settings

	findSessions  func(model.SessionQuery) []model.Session
	refreshLedger func()
	ledgerRead    time.Time

	runtimes map[model.ProcessID]*followed
	census   census
	memory   memory
	upkept   time.Time

	ends chan end
}

// A followed is a live runtime with a session that asks for the watcher.
type followed struct {
	id       model.ProcessID
	sessions []model.Session // several where the process is shared
	helpers  []model.ProcessID
	pools    []pool
	rank     int // of its tasks; see rankFor
}

// settings are the last that could be read whole.
type settings struct {
	config.Config

	// areKnown is false until then. What is protected is not known either, so nothing is ended.
	areKnown bool
}

func newWatcher(m machine, profiles []model.Profile) *watcher {
	w := &watcher{machine: m, profiles: profiles, runtimes: map[model.ProcessID]*followed{}, ends: make(chan end, 64)}
	w.findSessions, w.refreshLedger = ledger.Ledger{}.Follow()
	w.census.tasks = map[model.ProcessID]*task{}
	w.memory.pools = map[pool]*poolState{}
	w.readSettings()
	return w
}

func (w *watcher) readSettings() {
	loaded := config.Load(config.Dirs())
	if len(loaded.Errors) == 0 {
		w.settings = settings{loaded, true}
	}
}

func (w *watcher) rescues() bool { return w.settings.areKnown && w.settings.Rescues(w.machine.os()) }

// table is the process table as it is now, seen from outside any session.
func (w *watcher) table() *topology.Table {
	return w.machine.table(topology.Options{NoRuntime: true, Profiles: w.profiles, Declared: w.settings.Protect, Ledger: w.findSessions})
}

func (w *watcher) sessions() []model.Session {
	var all []model.Session
	for _, runtime := range w.runtimes {
		all = append(all, runtime.sessions...)
	}
	return all
}

// look does what is due, and returns how soon it must be called again.
func (w *watcher) look() time.Duration {
	if w.machine.now().Sub(w.upkept).Abs() >= upkeepInterval {
		w.upkeep()
	}
	if len(w.runtimes) == 0 {
		return longestWait
	}
	return min(w.takeCensus(), w.guardMemory(), w.enforceLimits())
}

func (w *watcher) upkeep() {
	w.upkept = w.machine.now()
	w.readSettings()
	table := w.table()
	for _, runtime := range w.runtimes {
		if table.Lives(runtime.id.PID, runtime.id.Birth) {
			w.review(runtime)
			w.queueStrangers(runtime, table)
		}
	}
	w.forgetEnded(table)
}

// review reads again what a runtime may have changed: its cgroup, and its size.
func (w *watcher) review(runtime *followed) {
	runtime.pools = w.machine.pools(runtime.id.PID)
	w.rerank(runtime)
}

// readLedger takes up the sessions that have started, and notes those that have ended.
func (w *watcher) readLedger() {
	var query model.SessionQuery
	if !w.ledgerRead.IsZero() && w.ledgerRead.Round(0).Before(time.Now().Round(0)) { // unless the clock was set back
		query.ActiveSince = w.ledgerRead.Add(-ledgerOverlap)
	}
	w.ledgerRead = time.Now()
	w.refreshLedger()
	table := w.table()
	for _, session := range w.findSessions(query) {
		runtime := w.runtimes[session.Process()]
		switch {
		case runtime != nil:
			w.update(runtime, session)
		case !session.Watched || session.Death != nil:
		case session.Shared && !session.Ended.IsZero() && len(session.Helpers) == 0: // it said that it was over, which is no death
		case !table.Lives(session.PID, session.Birth):
			w.noteUnseenEnd(session)
		case session.Ended.IsZero() && table.MayBeAgent(table.Get(session.PID)):
			w.follow(session, table)
		}
	}
}

func (w *watcher) follow(session model.Session, table *topology.Table) {
	w.readSettings() // they may have been written for this very session
	runtime := &followed{id: session.Process(), sessions: []model.Session{session}, helpers: slices.Clone(session.Helpers)}
	w.runtimes[runtime.id] = runtime
	w.machine.awaitExit(runtime.id, func(death model.Death) { w.ends <- end{runtime.id, death} })
	w.review(runtime)
	w.recount(session, table)
}

// update keeps a runtime's sessions as the ledger has them.
func (w *watcher) update(runtime *followed, session model.Session) {
	at := slices.IndexFunc(runtime.sessions, session.Is)
	isOver := session.Shared && !session.Ended.IsZero() && session.Death == nil
	switch {
	case at >= 0 && isOver:
		w.noteConversationEnd(runtime, at)
	case at >= 0:
		runtime.sessions[at] = session
	case session.Watched && session.Ended.IsZero():
		runtime.sessions = append(runtime.sessions, session)
	}
}
