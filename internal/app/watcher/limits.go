package watcher

import (
	"cmp"
	"slices"
	"time"
)

const (
	// A limit is no emergency, so it is checked less often than a pool.
	shortestLimitWait = 50 * time.Millisecond
	processLimitWait  = 250 * time.Millisecond
)

// enforceLimits stops, in each session that is past a limit, the job that uses most of it. It returns when to check again.
func (w *watcher) enforceLimits() time.Duration {
	limits := w.settings.Watch
	if limits.MemoryLimit == 0 && limits.ProcessLimit == 0 {
		return longestWait
	}
	started := w.machine.now()
	if started.Before(w.memory.limitsDue) {
		return w.memory.limitsDue.Sub(started)
	}
	bySession := map[owner][]*task{}
	for _, t := range w.census.where(func(*task) bool { return true }) {
		bySession[t.owner] = append(bySession[t.owner], t)
	}
	wait := processLimitWait
	if limits.ProcessLimit == 0 {
		wait = max(timeToUse(limits.MemoryLimit), processLimitWait)
	}
	hasStopped := false
	for _, tasks := range bySession {
		j, because, room := w.offender(tasks)
		if j != nil {
			w.stop(j, because)
			hasStopped = true
		}
		wait = min(wait, room)
	}
	wait = max(wait, shortestLimitWait)
	if !hasStopped {
		now := w.machine.now()
		wait = max(wait, min(restFactor*now.Sub(started), upkeepInterval))
		w.memory.limitsDue = now.Add(wait)
	}
	return wait
}

// offender returns the job to stop among one session's tasks, or else how soon they could reach the limit on memory.
func (w *watcher) offender(tasks []*task) (*job, cause, time.Duration) {
	limits := w.settings.Watch
	if limits.ProcessLimit > 0 && len(tasks) > limits.ProcessLimit {
		tasks = w.confirmed(w.table(), tasks)
	}
	if limits.ProcessLimit > 0 && len(tasks) > limits.ProcessLimit {
		j := slices.MaxFunc(jobsOf(tasks), func(a, b *job) int { return cmp.Compare(len(a.tasks), len(b.tasks)) })
		return j, pastProcessLimit{len(tasks), limits.ProcessLimit}, 0
	}
	if limits.MemoryLimit == 0 {
		return nil, nil, longestWait
	}
	held := w.atMost(tasks)
	if held <= limits.MemoryLimit {
		return nil, nil, timeToUse(limits.MemoryLimit - held)
	}
	largest, held := w.largestJob(tasks)
	if held <= limits.MemoryLimit {
		return nil, nil, timeToUse(limits.MemoryLimit - held)
	}
	return largest, pastMemoryLimit{held, limits.MemoryLimit}, 0
}
