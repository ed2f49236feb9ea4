package watcher

import (
	"maps"
	"slices"
	"time"

	"github.com/guardctl/guardctl/internal/app/shield"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/ledger"
)

// coincidence is how near in time an OOM kill or a signal must be to a runtime's end, to be mentioned with it.
const coincidence = 3 * time.Second

// An end is that of a runtime's process.
type end struct {
	id    model.ProcessID
	death model.Death
}

// noteEnd records how a runtime ended, and sees to what it left.
func (w *watcher) noteEnd(e end) {
	runtime := w.runtimes[e.id]
	if runtime == nil {
		return
	}
	death := e.death
	if death.Status == nil || *death.Status > 128 { // a launcher passes a signal on so
		death.OutOfMemory = w.hadOOMKill(runtime)
		addSender(&death, runtime.sessions[0])
	}
	for _, session := range runtime.sessions {
		ledger.Ledger{}.NoteDeath(session, death)
	}
	w.unfollow(runtime)
	w.bury(runtime.sessions, runtime.helpers, death)
}

// noteUnseenEnd picks up a session that ended while no watcher ran.
func (w *watcher) noteUnseenEnd(session model.Session) {
	ledger.Ledger{}.NoteDeath(session, model.Death{})
	w.bury([]model.Session{session}, session.Helpers, model.Death{})
}

// noteConversationEnd is for one of the sessions of a shared runtime. The helpers are the runtime's, and stay.
func (w *watcher) noteConversationEnd(runtime *followed, at int) {
	session := runtime.sessions[at]
	runtime.sessions = slices.Delete(runtime.sessions, at, at+1)
	maps.DeleteFunc(w.census.tasks, func(_ model.ProcessID, t *task) bool { return t.owner == ownerOf(session) })
	if len(runtime.sessions) == 0 {
		w.unfollow(runtime)
	}
	w.bury([]model.Session{session}, nil, model.Death{})
}

func (w *watcher) unfollow(runtime *followed) {
	delete(w.runtimes, runtime.id)
	maps.DeleteFunc(w.census.tasks, func(_ model.ProcessID, t *task) bool { return t.runtime == runtime.id })
}

// hadOOMKill asks the innermost pool that is still there.
func (w *watcher) hadOOMKill(runtime *followed) bool {
	for _, p := range runtime.pools {
		state := w.sample(p)
		if state.size > 0 {
			return w.machine.now().Sub(state.lastOOMKill) < coincidence
		}
	}
	return false
}

// addSender asks the kernel service, if there is one.
func addSender(death *model.Death, session model.Session) {
	sent, found := shield.LastSignal(session, death.Signal)
	if !found || death.Signal == "" && death.Time.Sub(sent.Time) > coincidence {
		return
	}
	death.Sender = &model.Target{PID: sent.Sender.PID, Name: sent.Sender.Name, Argv: []string{}}
}
