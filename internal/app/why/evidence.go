package why

import (
	"cmp"
	"runtime"
	"slices"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/topology"
)

const (
	// clockSlack covers the coarse clock by which a process's start is dated.
	clockSlack = 2 * time.Second

	// actionTime is how long after it was let through a command may still be what ended a session,
	// and shutdownTime how long a runtime that was asked to stop may go on.
	actionTime   = time.Minute
	shutdownTime = 10 * time.Second
)

// evidence is all that is on record about one session's end.
type evidence struct {
	session model.Session
	death   model.Death // zero where none was recorded
	witness *Witness
	log     []decisionlog.Record
}

func (e evidence) outcome() (Outcome, string) {
	if e.witness != nil {
		return Killed, e.witness.Summary
	}
	if e.session.Death == nil && e.session.Shared && !e.session.Ended.IsZero() && e.runtimeLives() {
		return Exited, "said that it was over"
	}
	outcome, summary := Judge(e.death, runtime.GOOS)
	if outcome == Exited && e.lastOwn(isWatchdogsKill) != nil {
		outcome = Killed // `run` knew that no terminal sent the signal
	}
	return outcome, summary
}

// runtimeLives is false for a zombie, which still has its PID and its birth.
func (e evidence) runtimeLives() bool {
	return topology.Live(topology.Options{}).Lives(e.session.PID, e.session.Birth)
}

func isWatchdogsKill(r decisionlog.Record) bool {
	return r.Kind == decisionlog.KindWatchdog && r.Event == "killed"
}

// isOwn reports whether a record is of this session. Another process may have the same conversation, before or after.
func (e evidence) isOwn(r decisionlog.Record) bool {
	conversation := r.Request.Session
	if r.Time.Before(e.session.Started.Add(-clockSlack)) || e.session.Shared && conversation != "" && !e.session.Had(conversation) {
		return false
	}
	pid := r.Request.RuntimePID
	switch {
	case pid != 0:
		return pid == e.session.PID && (e.session.Had(conversation) || !e.isAfterEnd(r.Time))
	case r.Kind == decisionlog.KindFirewall:
		return slices.ContainsFunc(r.Effects, e.isHitBy)
	}
	return conversation != "" && e.session.Had(conversation)
}

func (e evidence) isAfterEnd(at time.Time) bool {
	return !e.session.Ended.IsZero() && at.After(e.session.Ended.Add(shutdownTime))
}

func (e evidence) isHitBy(effect model.Effect) bool {
	return slices.ContainsFunc(effect.Targets, func(t model.Target) bool {
		return isProcess(t, e.session.PID, e.session.Started) || e.witness != nil && isProcess(t, e.witness.Launched.PID, e.witness.Launched.Started)
	})
}

func isProcess(t model.Target, pid int, started time.Time) bool {
	return t.PID == pid && !t.Planned && t.Started.Sub(started).Abs() <= clockSlack
}

func (e evidence) entries(kinds ...decisionlog.Kind) []Entry {
	var entries []Entry
	for _, r := range e.log {
		if slices.Contains(kinds, r.Kind) && e.isOwn(r) {
			entries = append(entries, Entry{r.ID, r.Time, r.Verdict, r.Event, cmp.Or(r.Message, r.Request.Text, r.Request.Path)})
		}
	}
	return last(entries)
}

// lastOwn returns the session's last record that passes a test, or nil.
func (e evidence) lastOwn(test func(decisionlog.Record) bool) *decisionlog.Record {
	for i, r := range slices.Backward(e.log) {
		if test(r) && e.isOwn(r) {
			return &e.log[i]
		}
	}
	return nil
}

// A shot is a command that was let through, with an effect that can end a process.
type shot struct {
	decisionlog.Record
	effect model.Effect
}

// lastShot returns the last one that passes a test and could have caused this end, and whether there is one.
func (e evidence) lastShot(test func(shot) bool) (shot, bool) {
	for _, r := range slices.Backward(e.log) {
		if r.Kind != decisionlog.KindDecision || r.Denied() || !e.isTimely(r.Time) {
			continue
		}
		for _, effect := range r.Effects {
			if e.couldEnd(effect) && test(shot{r, effect}) {
				return shot{r, effect}, true
			}
		}
	}
	return shot{}, false
}

// isTimely reports whether something done then could have ended the session: it was alive, and did not outlive it.
func (e evidence) isTimely(at time.Time) bool {
	if !e.death.Time.IsZero() {
		return !at.After(e.death.Time) && e.death.Time.Sub(at) < actionTime
	}
	return e.session.LastActive().Sub(at) < shutdownTime && !e.isAfterEnd(at)
}

// couldEnd reports whether an effect fits the way that the runtime ended. One that catches a signal exits as it likes.
func (e evidence) couldEnd(effect model.Effect) bool {
	switch {
	case effect.Action == model.ActionTerminate, effect.Action == model.ActionStop:
		return true
	case effect.Action != model.ActionSignal, !model.HarmfulSignal(effect.Signal):
		return false
	case slices.Contains([]string{"STOP", "TSTP", "TTIN", "TTOU"}, effect.Signal):
		return false
	case e.death.Signal != "":
		return effect.Signal == e.death.Signal || effect.Signal == model.UnknownSignal
	}
	return effect.Signal != "KILL" || !e.death.IsNormal()
}
