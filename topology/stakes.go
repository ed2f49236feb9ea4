package topology

import (
	"slices"

	"github.com/guardctl/guardctl/internal/model"
)

// What is asked, from outside any session, by those who may end a process: the watcher, and `run`.

// IsWatcher reports whether p is guardctl's watcher. It belongs to no session, and is a companion of each.
func (p *Process) IsWatcher() bool { return runsGuardctl(p, "watch") }

// IsServer reports whether p is a `guardctl serve`. It ends by itself when its parent does.
func (p *Process) IsServer() bool { return runsGuardctl(p, "serve") }

// isGuard also knows the kernel service.
func isGuard(p *Process) bool { return p.IsWatcher() || runsGuardctl(p, "service") }

func runsGuardctl(p *Process, command string) bool {
	argv := p.Argv()
	return len(argv) == 2 && argv[1] == command && programName(p) == "guardctl"
}

// MayBeAgent tells a runtime from a person's shell or terminal, in which a hook's line was tried by hand.
func (t *Table) MayBeAgent(p *Process) bool { return t.ProfileOf(p) != nil || !t.isPersonal(p) }

// A Stake says which session started a process, and as what.
type Stake struct {
	Session  model.Session
	IsHelper bool

	// Job is shared by all that one command started. It is the PID of one of them, which may have ended.
	Job int
}

// StakeIn returns the session whose task or helper p is beyond doubt, and whether there is one.
// The persistent shells of the given sessions count as theirs, wherever they run.
func (t *Table) StakeIn(p *Process, sessions []model.Session) (Stake, bool) {
	if t.isFixture(p, sessions) {
		return Stake{}, false
	}
	line, above := t.lineBelowFixture(p, sessions)
	top := line[len(line)-1]
	if at := indexOfShell(sessions, above); at >= 0 {
		return Stake{Session: sessions[at], Job: t.jobOf(top, sessions[at])}, true
	}
	claim, found := t.ClaimOn(p)
	if !found || claim.Guessed {
		return Stake{}, false
	}
	stake := Stake{Session: claim.Session, Job: t.jobOf(top, claim.Session)}
	all := append([]*Process{p}, p.Ancestors()...)
	at := slices.IndexFunc(all, func(a *Process) bool { return a.ID() == claim.Process() })
	if at < 0 {
		stake.IsHelper = slices.Contains(claim.Helpers, top.ID())
		isIsolated := above != nil && programName(above) == "guardctl" // in the PID namespace of `exec`
		return stake, isIsolated || t.mayBeLeftover(p, claim.Session)
	}
	runtime := all[at]
	if !t.isRuntime(runtime) { // an old mark names a PID that was given out again
		return Stake{}, false
	}
	isBelowShell := above != runtime && above.IsInteractiveShell()
	isRecordedHelper := all[at-1].record.Role == model.RoleHelper
	stake.IsHelper = !isBelowShell && (isRecordedHelper || t.inHelper(runtime, t.profileFor(runtime, claim.Runtime), all[:at]))
	// A helper is remembered, and ended when it is no longer seen to run in the editor or terminal that it may be inside.
	return stake, !stake.IsHelper || !t.isTakenOver(line)
}

// ID identifies the process.
func (p *Process) ID() model.ProcessID { return model.ProcessID{PID: p.PID(), Birth: p.Birth()} }

// isFixture knows what tasks run under, or beside, and what is never one itself.
func (t *Table) isFixture(p *Process, sessions []model.Session) bool {
	if t.isRuntime(p) || t.adopts(p) || programName(p) == "guardhook" || isConsoleHost(p) || indexOfShell(sessions, p) >= 0 {
		return true
	}
	parent := p.Parent()
	return parent != nil && t.isRuntime(parent) && (p.IsInteractiveShell() || p.IsServer())
}

func indexOfShell(sessions []model.Session, p *Process) int {
	return slices.IndexFunc(sessions, func(s model.Session) bool { return p != nil && slices.Contains(s.Shells, p.ID()) })
}

// lineBelowFixture returns p and its ancestors, up to the spawner or the fixture that is above them, if one is.
func (t *Table) lineBelowFixture(p *Process, sessions []model.Session) (line []*Process, above *Process) {
	line = []*Process{p}
	for _, ancestor := range p.Ancestors() {
		spawns := func(profile model.Profile) bool { return isSpawner(profile, ancestor) }
		if t.isFixture(ancestor, sessions) || slices.ContainsFunc(t.options.Profiles, spawns) {
			return line, ancestor
		}
		line = append(line, ancestor)
	}
	return line, nil
}

// jobOf goes by what an orphan keeps of its command: the login session or the group that the runtime
// or the shell made for it, and on Windows the PID of its parent.
func (t *Table) jobOf(top *Process, session model.Session) int {
	if t.os == Windows {
		if top.Parent() == nil && top.PPID() != session.PID {
			return top.PPID()
		}
		return top.PID()
	}
	starters := []*Process{t.Get(session.PID)}
	for _, shell := range session.Shells {
		starters = append(starters, t.Get(shell.PID))
	}
	if parent := top.Parent(); parent != nil && !t.adopts(parent) {
		starters = append(starters, parent)
	}
	for _, id := range []func(*Process) int{(*Process).Session, (*Process).Group} {
		isInherited := slices.ContainsFunc(starters, func(starter *Process) bool { return starter != nil && id(starter) == id(top) })
		if id(top) != 0 && !isInherited {
			return id(top)
		}
	}
	return top.PID()
}

// Expendable reports whether p may be ended, given that a session started it. That excludes a runtime, guardctl's
// own processes, what the configuration protects, what a person may have taken over, and whatever one of the first
// three depends on.
func (t *Table) Expendable(p *Process, sessions []model.Session) bool {
	if p.IsDead() || t.isFixture(p, sessions) || t.hostsProtected(p, sessions) {
		return false
	}
	line, _ := t.lineBelowFixture(p, sessions)
	isDetached := !slices.ContainsFunc(p.Ancestors(), func(a *Process) bool { return t.isRuntime(a) || indexOfShell(sessions, a) >= 0 })
	return !slices.ContainsFunc(line, func(member *Process) bool {
		return t.IsDeclared(member) || t.isPersonal(member) && (isDetached || t.hostsProtected(member, sessions))
	})
}

// hostsProtected reports whether a runtime, a persistent shell or a declared process runs under p.
func (t *Table) hostsProtected(p *Process, sessions []model.Session) bool {
	if hosts, known := t.hosts[p]; known {
		return hosts
	}
	if t.hosts == nil {
		t.hosts = map[*Process]bool{}
	}
	t.hosts[p] = false // a table on Windows may have a cycle
	t.hosts[p] = slices.ContainsFunc(t.Children(p), func(child *Process) bool {
		isProtected := t.isRuntime(child) || t.IsDeclared(child) || indexOfShell(sessions, child) >= 0
		return isProtected && !child.IsDead() || t.hostsProtected(child, sessions)
	})
	return t.hosts[p]
}
