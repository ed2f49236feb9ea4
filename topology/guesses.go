package topology

import (
	"slices"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/model"
)

const (
	// clockSlack covers start times, which Linux gives up to a second early.
	clockSlack = 1100 * time.Millisecond

	// startDelay is how soon a process must follow a command to be taken for its work, with no mark to go by.
	startDelay = 5 * time.Second

	// approvalDelay is how long a command may wait for the user's approval, and then run, before it detaches something.
	approvalDelay = 30 * time.Minute
)

// likeliestSession chooses among a runtime's sessions where the mark does not: it is the same for all, or has an
// id that no call had, as a subagent's may. A choice with a live rival is only a guess.
func (t *Table) likeliestSession(m mark, task *Process) Claim {
	possible := t.possibleSessions(m, task)
	if len(possible) == 0 {
		return Claim{Session: m.unknownSession(), Guessed: m.conversation == "" || m.profile.Name == ""}
	}
	lastCommand := func(s model.Session) time.Time { return s.LastCommandBefore(t.exactStart(task)).Time }
	likely := preferring(possible, func(s model.Session) bool { return t.within(task.Cwd(), t.projectOf(s.Dir)) })
	likely = preferring(likely, func(s model.Session) bool { return !inOtherTerminal(task, s) })
	likely = preferring(likely, func(s model.Session) bool { return s.Live && s.Noted.IsZero() })
	likely = preferring(likely, func(s model.Session) bool {
		return !slices.ContainsFunc(likely, func(other model.Session) bool { return lastCommand(other).After(lastCommand(s)) })
	})
	// A conversation that is not this one speaks against this session, and its absence for it.
	likely = preferring(likely, func(s model.Session) bool {
		return t.isOwnRuntime(t.Get(s.PID)) == (m.conversation == "" || t.options.Conversation == "")
	})
	best := likely[0]
	hasRival := slices.ContainsFunc(possible, func(s model.Session) bool {
		return s.Live && !inOtherTerminal(task, s) && (s.Noted.IsZero() || lastCommand(s).After(lastCommand(best)))
	})
	return Claim{Session: best, Guessed: !best.Live && hasRival}
}

// possibleSessions lists the sessions of a mark's runtime that were there when a task started.
func (t *Table) possibleSessions(m mark, task *Process) []model.Session {
	sessions := t.noted(model.SessionQuery{ActiveSince: task.Started().Add(-approvalDelay), BornBy: task.Birth()})
	for _, runtime := range t.runtimes() {
		if !slices.ContainsFunc(sessions, func(s model.Session) bool { return s.Live && s.PID == runtime.PID() }) {
			sessions = append(sessions, t.sessionAt(runtime, m.conversation))
		}
	}
	return slices.DeleteFunc(sessions, func(s model.Session) bool {
		isOtherRuntime := s.Runtime != m.profile.Name && (m.profile.Name != "" || !s.Shared)
		wasOver := !s.Ended.IsZero() && s.Ended.Before(task.Started())
		return isOtherRuntime || s.Birth > task.Birth() || wasOver
	})
}

// preferring returns the sessions that pass a test, or all of them if none does.
func preferring(sessions []model.Session, test func(model.Session) bool) []model.Session {
	var passed []model.Session
	for _, session := range sessions {
		if test(session) {
			passed = append(passed, session)
		}
	}
	if len(passed) == 0 {
		return sessions
	}
	return passed
}

// exactStart is a start time that is never before the command that caused it.
func (t *Table) exactStart(p *Process) time.Time {
	if source, ok := t.source.(interface{ exactStart(*Process) time.Time }); ok {
		return source.exactStart(p)
	}
	return p.Started()
}

// claimsByCommand finds the session of a detached process without marks: one that has overwritten its
// environment, as redis and nginx do, or whose runtime sets none. It must have started in the session's
// project, right after a command.
func (t *Table) claimsByCommand(line []*Process) []Claim {
	top := line[len(line)-1]
	parent := top.Parent()
	if t.options.Ledger == nil || top.TTY() != "" || parent != nil && !t.adopts(parent) || top.Cwd() == "" {
		return nil
	}
	started := t.exactStart(top)
	showsEnvironment := top.Env()["PATH"] != "" || top.Env()["Path"] != ""
	var claims []Claim
	for _, session := range t.noted(model.SessionQuery{ActiveSince: started.Add(-startDelay - clockSlack), BornBy: top.Birth()}) {
		command := session.LastCommandBefore(started)
		if started.Sub(command.Time) > startDelay || !t.within(top.Cwd(), t.projectOf(session.Dir)) {
			continue
		}
		if showsEnvironment && t.marksCommands(session.Runtime) || !t.mayBeLeftover(top, session) || t.isTakenOver(line) {
			continue
		}
		isNamed := strings.Contains(command.Text, strings.TrimSuffix(top.Name(), ".exe"))
		claims = append(claims, Claim{Session: session, Guessed: !isNamed})
	}
	return claims
}

// marksCommands reports whether a runtime is known to put a mark on every command.
func (t *Table) marksCommands(runtime string) bool {
	return slices.ContainsFunc(t.options.Profiles, func(p model.Profile) bool {
		return p.Name == runtime && (len(p.PIDVars)+len(p.Markers) > 0 || p.SessionVar != "")
	})
}
