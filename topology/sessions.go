package topology

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/internal/model"
)

// ThisSession describes the runtime's session as it is now, for the ledger.
func (t *Table) ThisSession() model.Session {
	runtime := t.Runtime()
	session := t.describe(runtime)
	session.Argv = runtime.Argv()
	session.Terminal = terminalDigests(runtime.Env())
	session.Supervisor = runtime.Env()[model.SupervisorVar]
	return session
}

// describe returns what a runtime's process shows of its session.
func (t *Table) describe(runtime *Process) model.Session {
	session := model.Session{
		PID:     runtime.PID(),
		Birth:   runtime.Birth(),
		Started: runtime.Started(),
		Dir:     runtime.Cwd(),
		Shared:  t.IsSharedDaemon(runtime),
		Live:    true,
	}
	if profile := t.ProfileOf(runtime); profile != nil {
		session.Runtime = profile.Name
		session.Shared = session.Shared || profile.ServerArg != "" && slices.Contains(runtime.Argv(), profile.ServerArg)
	}
	if !t.isOwnRuntime(runtime) {
		return session
	}
	profile := t.runtimeProfile()
	session.Runtime = cmp.Or(profile.Name, t.options.Runtime)
	isHarness := profile.Name == ""
	session.Shared = session.Shared || isHarness
	if session.Shared || session.Dir == "" {
		session.Dir = cmp.Or(t.options.Dir, session.Dir)
	}
	if t.options.Conversation != "" {
		session.Conversations = []string{t.options.Conversation}
	}
	return session
}

func (t *Table) isOwnRuntime(p *Process) bool { return !t.options.NoRuntime && p == t.Runtime() }

// isRuntime also knows a harness, which has no profile, once it has called the guard.
func (t *Table) isRuntime(p *Process) bool {
	return t.isOwnRuntime(p) || t.ProfileOf(p) != nil || len(t.notedAt(p)) > 0
}

// noted asks the ledger, and checks against the table which of its sessions are alive.
func (t *Table) noted(query model.SessionQuery) []model.Session {
	if t.options.Ledger == nil {
		return nil
	}
	sessions := t.options.Ledger(query)
	for i, session := range sessions {
		sessions[i].Live = session.Ended.IsZero() && t.Lives(session.PID, session.Birth)
	}
	return sessions
}

// Lives reports whether the process with a PID is the one that was born then, and has not ended.
func (t *Table) Lives(pid int, birth int64) bool {
	p := t.Get(pid)
	return p != nil && p.Birth() == birth && !p.IsDead()
}

func (t *Table) notedAt(runtime *Process) []model.Session {
	return slices.DeleteFunc(t.noted(model.SessionQuery{PID: runtime.PID()}), func(s model.Session) bool {
		return s.Birth != runtime.Birth()
	})
}

// sessionAt returns the session of a live runtime. The conversation counts only where the process serves several.
func (t *Table) sessionAt(runtime *Process, conversation string) model.Session {
	session := t.describe(runtime)
	onRecord := t.notedAt(runtime)
	for _, noted := range onRecord {
		isOnlyOne := conversation == "" && len(onRecord) == 1 && noted.Live && !t.isOwnRuntime(runtime)
		if !noted.Shared || noted.Had(conversation) || isOnlyOne {
			return noted
		}
		session.Runtime = noted.Runtime
		session.Shared = true
		session.Noted = noted.Noted
		session.Terminal = noted.Terminal
	}
	if session.Shared {
		session.Conversations = nil
		if conversation != "" {
			session.Conversations = []string{conversation}
		}
	}
	return session
}

// heirOf returns the live session that has resumed a conversation of an ended one, or else that one itself.
func (t *Table) heirOf(session model.Session) model.Session {
	if session.Live {
		return session
	}
	for _, conversation := range session.Conversations {
		if conversation == t.options.Conversation {
			return t.sessionAt(t.Runtime(), conversation)
		}
		for _, heir := range t.noted(model.SessionQuery{Conversation: conversation}) {
			if heir.Live {
				return heir
			}
		}
		if resumer := t.resumerOf(conversation); resumer != nil {
			return t.sessionAt(resumer, conversation)
		}
	}
	return session
}

// resumerOf finds an agent that was started with a conversation's id, and may not have called the hook yet.
// Only a look from outside asks, since it reads the whole table.
func (t *Table) resumerOf(conversation string) *Process {
	if !t.options.NoRuntime {
		return nil
	}
	for _, runtime := range t.runtimes() {
		if wasStartedWith(runtime, conversation) {
			return runtime
		}
	}
	return nil
}

// Sessions lists the sessions of the ledger, and those of the agents that are running without it.
func (t *Table) Sessions() []model.Session {
	sessions := t.noted(model.SessionQuery{})
	for _, runtime := range t.runtimes() {
		if len(t.notedAt(runtime)) == 0 {
			sessions = append(sessions, t.sessionAt(runtime, ""))
		}
	}
	return sessions
}

// runtimes lists the processes that run an agent's commands: not the launchers of such a process.
func (t *Table) runtimes() []*Process {
	if t.allRuntimes != nil {
		return t.allRuntimes
	}
	var found []*Process
	for _, p := range t.All() {
		if t.isOwnRuntime(p) || t.ProfileOf(p) != nil {
			found = append(found, p)
		}
	}
	t.allRuntimes = []*Process{}
	for _, p := range found {
		launches := func(child *Process) bool { return t.launches(p, child) }
		if t.isOwnRuntime(p) || len(t.notedAt(p)) > 0 || !slices.ContainsFunc(found, launches) {
			t.allRuntimes = append(t.allRuntimes, p)
		}
	}
	return t.allRuntimes
}

// launches reports whether p is only the front of a runtime that goes on in its child.
// An agent that a command started is in another login session.
func (t *Table) launches(p, child *Process) bool {
	profile := t.ProfileOf(p)
	return profile != nil && child.Parent() == p && t.ProfileOf(child) == profile && child.Session() == p.Session()
}
