package why

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/guardctl/guardctl/internal/app/shield"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

const (
	// commandWidth is how much of a command a sentence quotes.
	commandWidth = 120

	// killedStatus is how a launcher passes on SIGKILL.
	killedStatus = 128 + 9
)

// findCause goes from the strongest evidence to the weakest, and guesses only where nothing stronger explains the end.
func (r *Report) findCause(e evidence) {
	r.addKernelsSender(e)
	r.addLoggedKill(e)
	if r.Outcome == Exited {
		return
	}
	if r.Time.IsZero() && !e.session.LastActive().IsZero() {
		r.know("nothing saw its end; it was last active at %s", clock(e.session.LastActive()))
	}
	r.addMemory(e)
	if r.Sender == nil && len(r.Likely) == 0 {
		r.guess(e)
	}
}

func (r *Report) know(format string, args ...any) {
	r.Known = append(r.Known, fmt.Sprintf(format, args...))
}

// infer records a cause, which makes a death of an end that seemed to be none.
func (r *Report) infer(format string, args ...any) {
	r.Likely = append(r.Likely, fmt.Sprintf(format, args...))
	if r.Outcome != Killed {
		r.Outcome = LikelyKilled
	}
}

func (r *Report) addKernelsSender(e evidence) {
	sender := e.death.Sender
	signal := e.death.Signal
	if event, found := shield.LastSignal(e.session, signal); found && e.isTimely(event.Time) {
		sender = cmp.Or(sender, &model.Target{PID: event.Sender.PID, Name: event.Sender.Name})
		signal = event.Signal
	}
	if sender == nil {
		return
	}
	what := "a signal"
	if signal != "" {
		what = "SIG" + signal
	}
	r.know("%s (PID %d) sent it %s, the kernel says", sender.Name, sender.PID, what)
	if r.Outcome == Exited { // a closing terminal's shell, or an editor that stops its agent
		return
	}
	r.Sender = &Sender{Certain: true, PID: sender.PID, Name: sender.Name}
	if e.death.Signal == "" {
		r.infer("%s from %s (PID %d) ended it", what, sender.Name, sender.PID)
	}
}

func (r *Report) addLoggedKill(e evidence) {
	aimed, found := e.lastShot(func(s shot) bool { return e.isHitBy(s.effect) })
	if !found || r.Outcome == Exited && e.death.Time.Sub(aimed.Time) > shutdownTime {
		return
	}
	request := aimed.Request
	who := fmt.Sprintf("session %s (%s)", cmp.Or(request.Session, fmt.Sprint(request.RuntimePID)), cmp.Or(request.Runtime, "agent"))
	if e.isOwn(aimed.Record) {
		who = "this session"
	}
	r.know("at %s %s was let run %s, which aims at it (guardctl explain --id %s)", clock(aimed.Time), who, quote(request.Text), aimed.ID)
	r.infer("%s of %s ended it", quote(aimed.effect.Words), who)
	r.Sender = cmp.Or(r.Sender, &Sender{})
	r.Sender.Session = request.Session
	r.Sender.Runtime = request.Runtime
	r.Sender.Command = request.Text
	r.Sender.Decision = aimed.ID
}

// addMemory also knows that systemd answers an OOM kill of any process by stopping its whole unit.
func (r *Report) addMemory(e evidence) {
	if e.death.OutOfMemory {
		r.know("the kernel's OOM killer struck just then")
	}
	lostTask := e.lastOwn(func(record decisionlog.Record) bool { return record.Event == "oom_kill" && e.isTimely(record.Time) }) != nil
	wasShort := slices.ContainsFunc(e.log, func(record decisionlog.Record) bool { return record.Event == "pressure" && e.isTimely(record.Time) })
	if wasShort {
		r.know("the watcher had just found memory short, through no fault of the agents' jobs")
	}
	wasAskedToStop := e.death.Signal == "TERM" || e.death.Status != nil && *e.death.Status != killedStatus
	switch {
	case r.Sender != nil && r.Sender.Name != "systemd":
	case (e.death.OutOfMemory || lostTask) && wasAskedToStop:
		r.infer("memory ran out, and systemd answered an OOM kill by stopping the whole unit")
	case e.death.OutOfMemory:
		r.infer("memory ran out, and the kernel killed it")
	case wasShort && r.Outcome != Unknown:
		r.infer("memory ran out")
	}
}

// guess names what is left to suspect. A compiled killer shows in no decision, but the command that ran it is in the ledger.
func (r *Report) guess(e evidence) {
	if slices.Contains([]string{"SEGV", "BUS", "ILL", "FPE", "ABRT", "TRAP"}, e.death.Signal) {
		r.infer("the runtime crashed by itself")
		return
	}
	if r.Outcome == Unknown {
		if e.lastOwn(leftHelpers) == nil {
			return
		}
		r.infer("it was killed, since most runtimes stop their helpers when they exit")
	}
	blind, found := e.lastShot(func(s shot) bool { return !s.effect.Resolved && e.isOwn(s.Record) })
	command := e.session.LastCommandBefore(time.Now())
	switch {
	case found:
		r.infer("its own %s ended it: that has %s, whose target the guard could not tell", quote(blind.Request.Text), quote(blind.effect.Words))
	case command.Text != "" && e.isTimely(command.Time):
		r.infer("the last command, %s, ran something that ended it; or else that came from outside the session", quote(command.Text))
	case command.Text != "": // a test suite may run for long
		r.infer("someone outside the session ended it; or else something still running did, as from the last command, %s", quote(command.Text))
	default:
		r.infer("someone outside the session ended it")
	}
}

func leftHelpers(r decisionlog.Record) bool {
	return r.Event == "ended_helpers" || r.Event == "left_helpers"
}

func quote(command string) string { return "`" + termtext.Brief(command, commandWidth) + "`" }

// clock gives the date too, unless that is today's.
func clock(at time.Time) string {
	at = at.Local()
	if at.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return at.Format(time.TimeOnly)
	}
	return at.Format(time.DateTime)
}
