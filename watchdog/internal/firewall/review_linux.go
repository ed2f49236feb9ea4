package firewall

import (
	"fmt"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
)

// review tells the watchdog who the runtime is, and the user which protected processes the filter misses.
func (s *supervisor) review() {
	if pid := s.roster.runtime.PID; !s.runtimes[pid] {
		s.runtimes[pid] = true
		_ = s.watchdog.Encode(news{Runtime: pid}) // the watchdog may have exited
	}
	for _, m := range s.roster.all() {
		// Companions such as an editor's windows come and go all the time.
		if m.wrapper || m.Role == model.RoleCompanion {
			continue
		}
		if why := s.whyUncovered(m); why != "" {
			s.notCovered(m, why)
		}
	}
}

// whyUncovered gives the cause and the way round it, or nothing if the filter holds the signals for m.
func (s *supervisor) whyUncovered(m member) string {
	const service = "use the kernel service (`sudo guardctl install --kernel`)"
	t, alive := readTask(m.PID)
	switch {
	case !alive:
		return ""
	case t.nested() && m.Role != model.RoleDeclared:
		return "it is in a PID namespace of its own; start `guardctl run` inside that sandbox, or " + service
	case s.watched.contains(m.PID):
		return ""
	case m.Role == model.RoleDeclared:
		return "it started after the agent; start it first"
	case s.window == window{}:
		return "the launched program was taken for the runtime itself, and then started this one; put `env` before the program's name, or " + service
	case s.commandsBegan:
		return "it started after the agent had begun to run commands; give each runtime its own `guardctl run`, or " + service
	}
	return fmt.Sprintf("it started too long after its launcher, when the machine had made over %d other processes and threads; "+
		"give `guardctl run` the runtime itself, or %s", windowSize, service)
}

func (s *supervisor) notCovered(m member, why string) {
	message := fmt.Sprintf("the firewall does not cover %s (PID %d, %s): %s", m.Name, m.PID, m.Role, why)
	// One line for each program, or a declared server would add one for every worker that it forks.
	if s.tell(m.Name+why, message) {
		s.log(decisionlog.Record{Kind: decisionlog.KindWatchdog, Event: "not_covered", Message: message, Process: &m.Target})
	}
}

func (s *supervisor) log(r decisionlog.Record) {
	if err := s.config.Record(r); err != nil {
		s.tell("log", err.Error())
	}
}

// tell has the watchdog print a message, unless it has printed one on that subject. It reports whether it is new.
func (s *supervisor) tell(subject, message string) bool {
	if s.told[subject] {
		return false
	}
	s.told[subject] = true
	_ = s.watchdog.Encode(news{Notice: message})
	return true
}
