//go:build unix

package watchdog

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

const (
	termGrace = 2 * time.Second
	killGrace = 2 * time.Second
	sweepStep = 20 * time.Millisecond
)

// A sweep ends the processes of one run.
type sweep struct {
	*host
	seen      map[int]time.Time // by PID, when each started
	signalled []orphan
}

// endOrphans sends TERM, and then KILL until none is left.
func (a *agent) endOrphans() orphans {
	s := sweep{host: a.host, seen: map[int]time.Time{}}
	s.signal(syscall.SIGTERM, syscall.SIGCONT)
	s.await(termGrace, func() {})
	s.await(killGrace, func() { s.signal(syscall.SIGKILL) })

	left, spared := s.find()
	result := orphans{spared: asOrphans(spared), survived: asOrphans(left)}
	result.ended = slices.DeleteFunc(s.signalled, func(o orphan) bool { return slices.Contains(result.survived, o) })
	return result
}

// await repeats step until no orphan is left, or for at most limit.
func (s *sweep) await(limit time.Duration, step func()) {
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(sweepStep) {
		if left, _ := s.find(); len(left) == 0 {
			return
		}
		step()
	}
}

// signal takes a handle on each orphan and only then confirms what it is, so a reused PID is never hit.
func (s *sweep) signal(signals ...syscall.Signal) {
	handles := map[int]*os.Process{}
	suspects, _ := s.find()
	for _, p := range suspects {
		if handle, err := os.FindProcess(p.PID()); err == nil {
			handles[p.PID()] = handle
			defer handle.Release() //nolint:errcheck // it cannot fail on Unix
		}
	}
	confirmed, _ := s.find()
	for _, o := range asOrphans(confirmed) {
		handle := handles[o.pid]
		if handle == nil {
			continue
		}
		for _, signal := range signals {
			_ = handle.Signal(signal) // one that is still there afterwards is reported
		}
		if !slices.ContainsFunc(s.signalled, func(known orphan) bool { return known.pid == o.pid }) {
			s.signalled = append(s.signalled, o)
		}
	}
}

// find lists the run's living processes afresh.
func (s *sweep) find() (doomed, spared []*topology.Process) {
	s.reap(nil)
	table := topology.Live(s.tableOptions)
	watchdog := table.Runtime()
	candidates := table.All()
	if adoptsOrphans {
		candidates = table.Below(watchdog)
	}
	var run []*topology.Process
	for _, p := range candidates {
		if !s.supervisors[p.PID()] && !p.IsDead() && (adoptsOrphans && !s.hasStrangers || s.isMarked(p, watchdog)) {
			run = append(run, p)
			s.seen[p.PID()] = p.Started()
		}
	}
	return divide(table, run)
}

// isMarked recognises the run's processes where descent does not: by the variable that they or a parent inherited.
func (s *sweep) isMarked(p, watchdog *topology.Process) bool {
	return slices.ContainsFunc(append(p.Ancestors(), p), func(p *topology.Process) bool {
		if p == watchdog || p.Started().Before(watchdog.Started()) {
			return false
		}
		if started, ok := s.seen[p.PID()]; ok && started.Equal(p.Started()) {
			return true
		}
		return slices.Contains(strings.Split(p.Env()[model.SupervisorVar], ","), strconv.Itoa(watchdog.PID()))
	})
}
