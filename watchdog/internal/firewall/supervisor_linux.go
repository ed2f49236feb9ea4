package firewall

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/system/checkin"
)

// A supervisor answers held calls.
type supervisor struct {
	listener listener
	entries  []abi
	window   pidSet
	watched  pidSet // the window, and the PIDs known at the start
	session  int    // of the launched process
	record   func(decisionlog.Record) error
	watchdog *json.Encoder

	// steadyHold says that only SIGKILL interrupts a call once it is taken from the listener.
	steadyHold bool

	mu       sync.Mutex
	roster   *roster
	judge    judge
	repeats  repeats
	told     map[string]bool
	runtimes map[int]bool // those that the watchdog has heard of
}

// serve returns when the last filtered process has ended.
func (s *supervisor) serve() error {
	s.listener.hurry()
	go s.keepSurveying()
	for {
		n, err := s.listener.next()
		if errors.Is(err, errNoSenders) {
			return nil
		} else if err != nil {
			return err
		}
		// Until a call is taken from the listener a signal can interrupt it, so nothing slow may happen here.
		go func() { s.listener.answer(n.id, s.consider(n)) }()
	}
}

// keepSurveying finds what no held call would reveal: a protected process that the filter does not watch.
func (s *supervisor) keepSurveying() {
	for pause := 50 * time.Millisecond; ; pause = min(pause*3/2, 10*time.Second) {
		time.Sleep(pause)
		s.mu.Lock()
		s.roster.survey()
		s.review()
		s.mu.Unlock()
	}
}

func (s *supervisor) consider(n notification) response {
	a, known := decode(s.entries, n.data)
	sender, alive := readTask(int(n.thread))
	switch {
	case !known || !alive:
		return refuse
	case a.call == callKill && a.target == checkin.PID:
		s.checkIn(sender)
		return proceed
	case a.call != callPidfdSignal && a.target == sender.innerPID():
		return proceed
	}
	allowed, unprotected := s.permits(a, int(n.thread), sender)
	if !allowed {
		return refuse
	}
	if !unprotected {
		return proceed
	}
	// A signal for a task in the window shows that commands have begun.
	if a.call == callKill && !sender.nested() && s.window.contains(max(a.target, -a.target)) {
		useUp(s.window)
	}
	if s.steadyHold && endChild(a, int(n.thread), sender, func() bool { return s.listener.waiting(n.id) }) {
		return succeeded
	}
	return proceed
}

func (s *supervisor) checkIn(hook task) {
	s.mu.Lock()
	first := s.roster.checkIn(hook.pid())
	if first {
		s.review()
	}
	s.mu.Unlock()
	if first {
		useUp(s.window)
	}
}

// permits decides an attempt, and also reports whether it reaches only unprotected processes.
func (s *supervisor) permits(a attempt, thread int, sender task) (allowed, unprotected bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at, err := s.roster.aimOf(a, thread, sender)
	if !s.trusts(sender) {
		s.learn(at)
	}
	hit := s.roster.reach(at, sender)
	if len(hit) == 0 && (err == nil || !s.roster.exposedTo(sender)) {
		return true, true
	}
	return s.trusts(sender) || !s.objects(a, at, hit, sender), false
}

// trusts reports whether the sender is itself protected: the runtime may do as it likes.
func (s *supervisor) trusts(sender task) bool {
	m, ok := s.roster.get(sender.pid())
	return ok && !m.wrapper
}

// learn brings the roster up to date, as far as that could change the verdict on an aim.
func (s *supervisor) learn(at aim) {
	if at == nobody {
		return
	}
	if at.kind == model.ByPID {
		_, protected := s.roster.get(at.id) // then it may be the sender that is not yet known
		session, _ := unix.Getsid(at.id)
		if mayBeRuntime := session == s.session && !s.roster.settled(); !protected && !mayBeRuntime {
			s.roster.checkDeclared(at.id)
			return
		}
	}
	s.roster.freshen()
	s.review()
}

// objects asks the policy about an attempt that reaches protected processes, or whose target cannot be read.
func (s *supervisor) objects(a attempt, at aim, hit []member, sender task) bool {
	table, targets := s.roster.table(), []model.Target{}
	for _, m := range hit {
		if p := table.Get(m.PID); p != nil {
			targets = append(targets, describe(p, m.Role))
		}
	}
	effect := effectOf(a, at, targets)
	denials := s.judge.denials(effect)
	if len(hit) == 0 {
		effect.Resolved = false
		denials = s.judge.evaluate(effect)
	}
	if p := table.Get(sender.pid()); p != nil && len(denials) > 0 && s.repeats.first(sender.pid(), a) {
		s.log(blockRecord(describe(p, model.RoleTask), effect, denials))
	}
	return len(denials) > 0
}

// review tells the watchdog who the runtime is, and the user which protected processes the filter misses.
func (s *supervisor) review() {
	if pid := s.roster.runtime.PID; !s.runtimes[pid] {
		s.runtimes[pid] = true
		_ = s.watchdog.Encode(news{Runtime: pid}) // the watchdog may have exited
	}
	for _, m := range s.roster.all() {
		t, ok := readTask(m.PID)
		switch {
		case !ok || m.wrapper:
		case t.nested() && m.Role != model.RoleDeclared:
			s.notCovered(m, "it is in a PID namespace of its own; start `guardctl run` inside that sandbox")
		case s.watched.contains(m.PID):
		case m.Role == model.RoleDeclared:
			s.notCovered(m, "it started after the agent")
		default:
			s.notCovered(m, "it started too long after its launcher; give `guardctl run` the runtime itself")
		}
	}
}

func (s *supervisor) notCovered(m member, why string) {
	message := fmt.Sprintf("the firewall does not cover %s (PID %d, %s): %s", m.Name, m.PID, m.Role, why)
	// One line for each program, or a declared server would add one for every worker that it forks.
	if s.tell(m.Name+why, message) {
		s.log(decisionlog.Record{Kind: decisionlog.KindWatchdog, Event: "not_covered", Message: message, Process: &m.Target})
	}
}

func (s *supervisor) log(r decisionlog.Record) {
	if err := s.record(r); err != nil {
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
