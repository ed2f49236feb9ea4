package watcher

import (
	"runtime"
	"sync"
	"time"

	"github.com/guardctl/guardctl/internal/app/terminate"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// A machine is all that the watcher sees of the system and does to it. Tests put a simulated one in its place.
// pause, table and endGently may be called from any goroutine.
type machine interface {
	os() string
	now() time.Time
	pause(time.Duration)
	table(options topology.Options) *topology.Table

	// newPIDs lists at least the processes that started since it was last called.
	newPIDs() []int

	// awaitExit calls seen, from another goroutine, when the process ends.
	awaitExit(id model.ProcessID, seen func(model.Death))

	// pools lists what a process takes its memory from, innermost first. The machine's is the last.
	pools(pid int) []pool
	draws(pid int, from pool) bool
	gauge(pool) gauge

	// footprint is the memory that cannot be dropped. It counts in full what the process shares, and share only its part, at more cost.
	footprint(pid int) uint64
	share(pid int) uint64

	// resident is what the OOM killer holds against a process.
	resident(pid int) uint64

	// rank has the OOM killer prefer a task to its runtime by some thousandths of the memory.
	rank(task model.ProcessID, runtimePID, thousandths int)

	// shelter moves tasks out of their runtime's systemd unit, if an OOM kill would stop that and nothing is lost by leaving.
	shelter(runtime *topology.Process, tasks []model.ProcessID)

	// aside does work that must not hold up the main loop. The watcher does not exit before it is done.
	aside(work func())

	// settleIn lets go of what the watcher needed only to start.
	settleIn()

	endGently(find terminate.Finder) terminate.Outcome
	endAtOnce(find terminate.Finder, beforeKill func()) terminate.Outcome
}

// A pool is memory that can run out: the machine's, which is the zero value, or that of a cgroup with a limit.
type pool struct {
	cgroup   string // as in /proc/PID/cgroup
	isLegacy bool   // it is of the first version
}

// A gauge is a reading of a pool, swap included. It is zero if the pool has gone.
type gauge struct {
	size, left uint64
	oomKills   uint64 // so far
	overhead   uint64 // what of the used part no process holds, where that is known
}

func (g gauge) used() uint64 { return g.size - min(g.left, g.size) }

// isMostlyHeldBy compares an amount with what all processes hold. The kernel's own share is left out only so far:
// where a driver or a file system has taken most of the memory, the largest process is not the cause.
func (g gauge) isMostlyHeldBy(bytes uint64) bool {
	return bytes > (g.used()-min(g.overhead, g.used()/3))/2
}

// helperGrace is how long a helper has between TERM and KILL.
const helperGrace = 2 * time.Second

// anySystem is the part of the real machine that is the same on every OS.
type anySystem struct {
	listed map[model.ProcessID]bool
	asides *sync.WaitGroup
}

func (*anySystem) os() string                                     { return runtime.GOOS }
func (*anySystem) now() time.Time                                 { return time.Now() }
func (*anySystem) pause(d time.Duration)                          { time.Sleep(d) }
func (s *anySystem) aside(work func())                            { s.asides.Go(work) }
func (*anySystem) table(options topology.Options) *topology.Table { return topology.Live(options) }

func (*anySystem) endGently(find terminate.Finder) terminate.Outcome {
	return terminate.Gently(find, helperGrace)
}

func (*anySystem) endAtOnce(find terminate.Finder, beforeKill func()) terminate.Outcome {
	return terminate.AtOnce(find, beforeKill)
}

// newPIDs compares the whole table with the last one.
func (s *anySystem) newPIDs() []int {
	all := topology.Live(topology.Options{NoRuntime: true}).All()
	listed := make(map[model.ProcessID]bool, len(all))
	var pids []int
	for _, p := range all {
		listed[p.ID()] = true
		if !s.listed[p.ID()] {
			pids = append(pids, p.PID())
		}
	}
	s.listed = listed
	return pids
}

// pollExit is awaitExit where the system gives no handle on the process.
func pollExit(id model.ProcessID, seen func(model.Death)) {
	for topology.Live(topology.Options{}).Lives(id.PID, id.Birth) {
		time.Sleep(longestWait)
	}
	seen(model.Death{Time: time.Now()})
}

// alarms wake the main loop.
type alarms struct {
	calls    chan struct{} // the ledger may have changed
	pressure chan struct{} // processes wait for memory
}

func newAlarms() alarms { return alarms{make(chan struct{}, 1), make(chan struct{}, 1)} }

func ring(alarm chan struct{}) {
	select {
	case alarm <- struct{}{}:
	default:
	}
}

// ringEvery stands in for the system's events.
func ringEvery(interval time.Duration, alarm chan struct{}) {
	for range time.Tick(interval) {
		ring(alarm)
	}
}
