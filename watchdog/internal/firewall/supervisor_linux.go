package firewall

import (
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/model"
)

// A supervisor answers held calls.
type supervisor struct {
	listener listener
	entries  []abi
	window   window
	watched  pidSet // the window, and the PIDs known at the start
	session  int    // of the launched process
	config   Config
	watchdog *json.Encoder

	// steadyHold says that only SIGKILL interrupts a call once it is taken from the listener.
	steadyHold bool

	mu       sync.Mutex
	roster   *roster
	judge    judge
	repeats  repeats
	told     map[string]bool
	runtimes map[int]bool // those that the watchdog has heard of

	commandsBegan bool // so the window is given up
	killsInWindow atomic.Int64
}

// launchersKills is more kills than a launcher makes before it starts the runtime.
const launchersKills = 64

// judges is how many held calls are considered at once. Each can take a thread, and the task limit may allow no more.
const judges = 2

// serve returns when the last filtered process has ended.
func (s *supervisor) serve() error {
	s.listener.hurry()
	go s.keepSurveying()
	turns := make(chan struct{}, judges)
	for {
		n, err := s.listener.next()
		if errors.Is(err, errNoSenders) {
			return nil
		} else if err != nil {
			return err
		}
		// Until a call is taken from the listener a signal can interrupt it, so nothing slow may happen here.
		go func() {
			turns <- struct{}{}
			s.listener.answer(n.id, s.consider(n))
			<-turns
		}()
	}
}

// A runtime mostly starts soon after its launcher, so the pause between surveys grows.
const firstSurvey = 50 * time.Millisecond

func nextSurvey(pause time.Duration) time.Duration { return min(pause*3/2, 10*time.Second) }

// keepSurveying finds what no held call would reveal: a protected process that the filter does not watch.
func (s *supervisor) keepSurveying() {
	for pause := firstSurvey; ; pause = nextSurvey(pause) {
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
	case a.isMessage():
		return s.answerMessage(a, sender)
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
	if a.call == callKill && !sender.nested() && s.window.pids().contains(max(a.target, -a.target)) {
		// Commands can begin without a hook, and without a session of their own.
		kills := s.killsInWindow.Add(1)
		if s.isCommand(sender) || kills > launchersKills {
			s.clearWayForCommands()
		}
	}
	if s.steadyHold && endChild(a, int(n.thread), sender, func() bool { return s.listener.waiting(n.id) }) {
		return succeeded
	}
	return proceed
}

// isCommand tells the runtime's commands, which get sessions of their own, from what a launcher runs first.
func (s *supervisor) isCommand(t task) bool { return t.SID != s.session }

// clearWayForCommands keeps the next processes from getting PIDs that the filter watches.
func (s *supervisor) clearWayForCommands() {
	s.mu.Lock()
	if !s.commandsBegan {
		s.roster.survey() // whatever is uncovered by now is so for another reason
		s.review()
		s.commandsBegan = true
	}
	s.mu.Unlock()
	s.window.skip()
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
			s.roster.recognise(at.id)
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
		record := blockRecord(describe(p, model.RoleTask), effect, denials)
		s.log(record)
		if err := s.config.Note(s.roster.runtime.key, noteOf(record)); err != nil {
			s.tell("note", err.Error())
		}
	}
	return len(denials) > 0
}
