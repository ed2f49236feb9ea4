//go:build unix

package watchdog

import (
	"slices"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// members lists the processes that the run has started, but for the firewall's.
func (s *sweep) members(table *topology.Table) []*topology.Process {
	watchdog := table.Runtime()
	candidates := table.All()
	if adoptsOrphans {
		candidates = table.Below(watchdog)
	}
	var run []*topology.Process
	for _, p := range candidates {
		if !s.supervisors[p.PID()] && (adoptsOrphans && !s.hasStrangers || s.isMarked(p, watchdog)) {
			run = append(run, p)
		}
	}
	return run
}

// isMarked recognises the run's processes where descent does not: by the variable that they or a parent inherited.
func (s *sweep) isMarked(p, watchdog *topology.Process) bool {
	return slices.ContainsFunc(append(p.Ancestors(), p), func(p *topology.Process) bool {
		if p == watchdog || p.Started().Before(watchdog.Started()) {
			return false
		}
		_, wasSeen := s.names[p.ID()]
		return wasSeen || namesThisRun(p.Env()[model.SupervisorVar])
	})
}

func (a *agent) afterSweep() { a.reap(nil) }
