package watcher

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

const (
	// reservePercent of a pool is left when it counts as about to run out.
	reservePercent = 5

	// fastestGrowth, in bytes a second, decides how often memory is sampled.
	fastestGrowth = 4 << 30

	shortestWait = 10 * time.Millisecond

	// restFactor keeps a weighing that leads to nothing to a twentieth of the time.
	restFactor = 20

	// logPause keeps a pool that stays low from filling the log.
	logPause = 10 * time.Minute

	// smallestVictim, as a part of the pool, keeps a small task that merely finished from passing for the kernel's victim.
	smallestVictim = 200

	// shelterPercent of the machine's memory makes a job large enough for a systemd scope of its own.
	shelterPercent = 10
)

// memory is what is remembered between samples.
type memory struct {
	pools       map[pool]*poolState
	limitsDue   time.Time
	usedAtCheck uint64 // of the machine's, when large jobs were last looked for
}

type poolState struct {
	gauge
	lastOOMKill time.Time
	weighAfter  time.Time
	logged      time.Time
}

// guardMemory samples each pool that a runtime draws on. It returns how long the fastest allocator would need to drain one.
func (w *watcher) guardMemory() time.Duration {
	inUse := map[pool]bool{}
	for _, runtime := range w.runtimes {
		for _, p := range runtime.pools {
			inUse[p] = true
		}
	}
	maps.DeleteFunc(w.memory.pools, func(p pool, _ *poolState) bool { return !inUse[p] })
	wait := longestWait
	for p := range inUse {
		state := w.sample(p)
		if state.size == 0 {
			continue
		}
		reserve := state.size / 100 * reservePercent
		if state.left <= reserve {
			w.relieve(p, state)
		} else if p == (pool{}) {
			w.shelterLargeJobs(state.gauge)
		}
		wait = min(wait, timeToUse(state.left-min(reserve, state.left)))
	}
	if len(w.census.tasks) == 0 {
		return max(wait, secondLooks[0])
	}
	return wait
}

func timeToUse(bytes uint64) time.Duration {
	return max(shortestWait, time.Duration(min(float64(bytes)/fastestGrowth, 1)*float64(time.Second)))
}

// sample reads a pool, and notices when the kernel was first.
func (w *watcher) sample(p pool) *poolState {
	now := w.machine.gauge(p)
	state := w.memory.pools[p]
	if state == nil {
		state = &poolState{gauge: now}
		w.memory.pools[p] = state
	}
	hasKilled := now.oomKills > state.oomKills
	state.gauge = now
	if hasKilled {
		state.lastOOMKill = w.machine.now()
		w.reportOOMKill(p)
	}
	return state
}

// reportOOMKill tells each model that lost a task at that moment. The kernel does not say which process it took.
func (w *watcher) reportOOMKill(p pool) {
	ended := w.census.where(func(t *task) bool { return w.runtimes[t.runtime].pools[0] == p })
	table := w.table()
	ended = slices.DeleteFunc(ended, func(t *task) bool {
		isWell := table.Lives(t.id.PID, t.id.Birth) && w.machine.footprint(t.id.PID) >= t.footprint/2 // a victim's memory goes first
		return isWell || t.footprint < w.memory.pools[p].size/smallestVictim
	})
	if len(ended) == 0 {
		return
	}
	victim := slices.MaxFunc(ended, func(a, b *task) int { return cmp.Compare(a.footprint, b.footprint) })
	delete(w.census.tasks, victim.id)
	session := w.sessionOf(victim.owner)
	leaveNote(session, oomNote(victim))
	logOOMKill(session, victim)
}

// relieve stops the largest job, if jobs hold most of what is used. Any other pressure is not the watcher's to end.
func (w *watcher) relieve(p pool, state *poolState) {
	started := w.machine.now()
	if started.Before(state.weighAfter) {
		return
	}
	tasks := w.census.where(func(t *task) bool { return w.machine.draws(t.id.PID, p) })
	held := w.atMost(tasks)
	var largest *job
	if state.isMostlyHeldBy(held) {
		largest, held = w.largestJob(tasks)
	}
	because := shortage{p, state.gauge}
	isFromJobs := state.isMostlyHeldBy(held)
	if isFromJobs && w.rescues() {
		w.stop(largest, because)
		return
	}
	now := w.machine.now()
	state.weighAfter = now.Add(min(restFactor*now.Sub(started), upkeepInterval))
	if !state.logged.IsZero() && now.Sub(state.logged) < logPause {
		return
	}
	state.logged = now
	if isFromJobs {
		logSpared(w.sessionOf(largest.owner), largest, w.culpritOf(largest), because, w.whyOnlyLogged())
	} else {
		logPressure(because, held)
	}
}

func (w *watcher) whyOnlyLogged() string {
	if !w.settings.areKnown {
		return "the configuration is broken"
	}
	return "rescue is off"
}

// shelterLargeJobs is for an allocator that outruns sampling: the kernel then ends the job, and systemd stops only the job's scope.
func (w *watcher) shelterLargeJobs(g gauge) {
	step := g.size / 100 * shelterPercent / 2
	if g.used() < w.memory.usedAtCheck+step {
		w.memory.usedAtCheck = min(w.memory.usedAtCheck, g.used())
		return
	}
	w.memory.usedAtCheck = g.used()
	for _, j := range jobsOf(w.census.where(func(*task) bool { return true })) {
		if w.atMost(j.tasks) < 2*step || !w.rescues() {
			continue
		}
		table := w.table()
		exposed := w.confirmed(table, slices.DeleteFunc(j.tasks, func(t *task) bool { return t.isSheltered }))
		for _, t := range exposed {
			t.isSheltered = true
		}
		if len(exposed) > 0 && table.Lives(j.runtime.PID, j.runtime.Birth) {
			w.machine.shelter(table.Get(j.runtime.PID), idsOf(exposed))
		}
	}
}

// rerank keeps a runtime's tasks before it for the OOM killer as it grows.
func (w *watcher) rerank(runtime *followed) {
	rank := w.rankFor(runtime)
	if rank <= runtime.rank || !w.rescues() {
		return
	}
	runtime.rank = rank
	for _, t := range w.census.tasks {
		if t.runtime == runtime.id {
			w.machine.rank(t.id, runtime.id.PID, rank)
		}
	}
}

// rankFor is the least that puts the smallest task before its runtime, with room for that to grow by a tenth.
// The kernel scores a process by its thousandths of the pool that ran out, so the smallest pool decides.
func (w *watcher) rankFor(runtime *followed) int {
	size := w.machine.gauge(runtime.pools[0]).size
	if size == 0 {
		return 0
	}
	return int(min(1000, w.machine.resident(runtime.id.PID)*1100/size+1))
}
