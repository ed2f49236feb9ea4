package watcher

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/internal/store/notes"
)

// A job is all that one command started.
type job struct {
	jobKey
	tasks []*task
	bytes uint64 // see weigh
}

func jobsOf(tasks []*task) []*job {
	var jobs []*job
	byKey := map[jobKey]*job{}
	for _, t := range tasks {
		if byKey[t.jobKey] == nil {
			byKey[t.jobKey] = &job{jobKey: t.jobKey}
			jobs = append(jobs, byKey[t.jobKey])
		}
		byKey[t.jobKey].tasks = append(byKey[t.jobKey].tasks, t)
	}
	return jobs
}

// atMost is the most memory that tasks can hold together. It is quick, but counts a shared page for each of them.
func (w *watcher) atMost(tasks []*task) uint64 {
	var sum uint64
	for _, t := range tasks {
		t.footprint = w.machine.footprint(t.id.PID)
		sum += t.footprint
	}
	return sum
}

// weigh counts each page of a job once, after atMost. That walks page tables, which
// takes too long for one huge process; but where one dwarfs the rest, its own figure will do.
func (w *watcher) weigh(j *job) {
	var sum uint64
	for _, t := range j.tasks {
		sum += t.footprint
	}
	j.bytes = j.heaviest().footprint
	if sum-j.bytes <= j.bytes/20 {
		return
	}
	j.bytes = 0
	for _, t := range j.tasks {
		j.bytes += w.machine.share(t.id.PID)
	}
}

func (j *job) heaviest() *task {
	return slices.MaxFunc(j.tasks, func(a, b *task) int { return cmp.Compare(a.footprint, b.footprint) })
}

// culpritOf describes a job by its heaviest process, which has lost its arguments if it is already dying.
func (w *watcher) culpritOf(j *job) model.Target {
	culprit := describe(w.table(), j.heaviest().id)
	if len(culprit.Argv) == 0 {
		culprit.Name = j.heaviest().name
		culprit.Argv = []string{culprit.Name}
	}
	return culprit
}

// largestJob returns the job that holds most memory, of those that may be ended, and what they all hold.
func (w *watcher) largestJob(tasks []*task) (largest *job, total uint64) {
	for _, j := range jobsOf(w.confirmed(w.table(), tasks)) {
		w.weigh(j)
		total += j.bytes
		if largest == nil || j.bytes > largest.bytes {
			largest = j
		}
	}
	return largest, total
}

// stop ends a job, with whatever it starts meanwhile. The model's note is in place before its command is seen to end.
func (w *watcher) stop(j *job, because cause) {
	session := w.sessionOf(j.owner)
	culprit := w.culpritOf(j)
	isFirstRound := true
	find := func([]model.ProcessID) []model.ProcessID {
		tasks := j.tasks // confirmed just now, and every moment counts
		if !isFirstRound {
			w.takeCensus()
			tasks = w.confirmed(w.table(), w.census.where(func(t *task) bool { return t.jobKey == j.jobKey }))
		}
		isFirstRound = false
		return idsOf(tasks)
	}
	outcome := w.machine.endAtOnce(find, func() { leaveNote(session, stoppedNote(j, culprit, because)) })
	logStopped(session, j, culprit, because, outcome)
	for _, id := range slices.Concat(outcome.Ended, outcome.Survived) {
		delete(w.census.tasks, id) // one that cannot be ended must not keep the turn of the next
	}
}

func idsOf(tasks []*task) []model.ProcessID {
	ids := make([]model.ProcessID, len(tasks))
	for i, t := range tasks {
		ids[i] = t.id
	}
	return ids
}

// sessionOf leaves out the conversation where a shared runtime does not show which one started a task.
func (w *watcher) sessionOf(o owner) model.Session {
	sessions := w.runtimes[o.runtime].sessions
	if at := slices.IndexFunc(sessions, func(s model.Session) bool { return ownerOf(s) == o }); at >= 0 {
		return sessions[at]
	}
	unknown := sessions[0]
	unknown.Conversations = nil
	return unknown
}

func leaveNote(session model.Session, text string) {
	key := ledger.Key{PID: session.PID, Birth: session.Birth, Conversation: ownerOf(session).conversation}
	_ = notes.Leave(key, text) // the log still has it
}
