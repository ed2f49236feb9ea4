package firewall

import (
	"github.com/guardctl/guardctl/internal/system/checkin"
	"github.com/guardctl/guardctl/internal/system/procfs"
)

// isMessage reports whether an attempt is one of package checkin's probes.
func (a attempt) isMessage() bool {
	return a.call == callKill && (a.target == checkin.PID || a.target == checkin.WatcherPID || a.target == checkin.CoverPID)
}

func (s *supervisor) answerMessage(a attempt, sender task) response {
	switch a.target {
	case checkin.WatcherPID:
		return s.startWatcher(sender)
	case checkin.CoverPID:
		return response{value: int64(s.coverFor(sender))}
	}
	s.checkIn(sender)
	return proceed
}

func (s *supervisor) checkIn(hook task) {
	s.mu.Lock()
	if s.roster.checkIn(hook.pid()) {
		s.review()
	}
	settled := s.roster.settled()
	s.mu.Unlock()
	if settled {
		s.clearWayForCommands()
	}
}

// startWatcher acts for a hook, whose own child would keep the filter, and this process alive, through later sessions.
func (s *supervisor) startWatcher(hook task) response {
	env, readable := new(procfs.Reader).Environ(hook.pid())
	if hook.nested() || !readable { // each PID namespace has a watcher of its own
		return proceed
	}
	s.config.StartWatcher(env)
	return succeeded
}

// coverFor says whether the filter will watch an agent that the sender starts now, and the roster take it for the runtime.
func (s *supervisor) coverFor(sender task) checkin.Cover {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.commandsBegan || s.isCommand(sender) || sender.nested() || !s.window.pids().contains(lastPID()) {
		return checkin.Uncovered
	}
	return checkin.Covered
}
