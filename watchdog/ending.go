package watchdog

import (
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/app/resume"
	"github.com/guardctl/guardctl/internal/app/why"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/topology"
)

const (
	// witnessLag is how long the watcher may take to record an end that this process has seen.
	witnessLag  = 500 * time.Millisecond
	witnessStep = 20 * time.Millisecond

	// launcherLag is how long a launcher may outlive its runtime.
	launcherLag = 5 * time.Second
)

// An ending is how the agent came to stop.
type ending struct {
	status int
	death  model.Death

	// cause completes "the agent ...", as in "was killed by SIGKILL". It is empty unless the agent was killed.
	cause  string
	signal string // without "SIG", if known

	// requested says that the watchdog was itself told to stop.
	requested bool

	// interrupted says that Ctrl+C killed the agent.
	interrupted bool
}

// A life is one start of the agent.
type life struct {
	launched model.Target
	birth    int64

	// runtime is the name of the runtime that the command line starts, if it names one.
	runtime string

	// session is the ledger's. Where that has none, it has only the launched process.
	session model.Session
}

func newLife(pid int, c command, began time.Time, profiles []model.Profile) *life {
	start, _ := resume.Read(c.argv, profiles...)
	l := &life{
		launched: model.Target{PID: pid, Started: began, Name: c.name, Argv: c.argv, Role: model.RoleRuntime},
		birth:    topology.BirthOf(pid),
		runtime:  start.Profile.Name,
	}
	l.session = model.Session{PID: pid, Birth: l.birth, Started: began}
	return l
}

func (l *life) isInLedger() bool { return !l.session.Noted.IsZero() }

// settle records the end in the ledger, and learns from there of a kill that a launcher has hidden.
func (l *life) settle(end ending) ending {
	end.death.Time = time.Now()
	l.findSession()
	isOver := !lives(l.session)
	if isOver && end.status != 0 && !end.interrupted {
		l.awaitWatcher()
	}
	if seen := l.session.Death; seen != nil && end.cause == "" && end.status != 0 && l.session.PID != l.launched.PID {
		if outcome, summary := why.Judge(*seen, runtime.GOOS); outcome == why.Killed {
			end.cause = "exited with status " + strconv.Itoa(end.status) + " after the runtime that it launched " + summary
			end.signal = seen.Signal
		}
	}
	// A runtime that has lost its launcher is about to be ended, unless it is a shared daemon.
	if l.isInLedger() && (isOver || end.cause != "" && !l.session.Shared) {
		ledger.Ledger{}.NoteDeath(l.session, end.death)
		l.reread()
	}
	if l.session.Death == nil {
		l.session.Death = &end.death
	}
	return end
}

// findSession picks the launched process's session, or else that of the runtime behind it.
// The directory is no guide, since other agents work there too.
func (l *life) findSession() {
	sessions := ledger.Ledger{}.Reader()(model.SessionQuery{ActiveSince: l.launched.Started.Add(-time.Second)})
	sessions = slices.DeleteFunc(sessions, func(s model.Session) bool { return !l.mayBe(s) })
	if len(sessions) == 0 {
		return
	}
	// Later processes are agents that it started. What a script starts may as well be one beside the other.
	first := sessions[0]
	conversations := slices.DeleteFunc(slices.Clone(sessions), func(s model.Session) bool { return s.Process() != first.Process() })
	isAmbiguous := first.PID != l.launched.PID && l.runtime == "" && len(conversations) < len(sessions)
	if isAmbiguous || len(conversations) > 1 && lives(first) {
		return
	}
	l.session = slices.MaxFunc(conversations, func(a, b model.Session) int { return a.LastActive().Compare(b.LastActive()) })
}

func (l *life) mayBe(s model.Session) bool {
	if s.PID == l.launched.PID && s.Birth == l.birth {
		return true
	}
	endedEarlier := !s.Ended.IsZero() && time.Since(s.Ended) > launcherLag
	isOtherRuntime := l.runtime != "" && s.Runtime != l.runtime
	return namesThisRun(s.Supervisor) && s.Birth >= l.birth && s.Noted.After(l.launched.Started) && !endedEarlier && !isOtherRuntime
}

// awaitWatcher gives it time to record what only it sees: an OOM kill, and the signal behind a launcher.
func (l *life) awaitWatcher() {
	for deadline := time.Now().Add(witnessLag); l.session.Watched && l.session.Death == nil && time.Now().Before(deadline); {
		time.Sleep(witnessStep)
		l.reread()
	}
}

func (l *life) reread() {
	sessions := ledger.Ledger{}.Reader()(model.SessionQuery{PID: l.session.PID})
	if at := slices.IndexFunc(sessions, l.session.Is); at >= 0 {
		l.session = sessions[at]
	}
}

func lives(s model.Session) bool { return topology.Live(topology.Options{}).Lives(s.PID, s.Birth) }

// namesThisRun reads a value of SupervisorVar.
func namesThisRun(supervisors string) bool {
	return slices.Contains(strings.Split(supervisors, ","), strconv.Itoa(os.Getpid()))
}
