package shield

import (
	"cmp"
	"fmt"
	"os"
	"strconv"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/internal/store/notes"
	"github.com/guardctl/guardctl/internal/system/kernel"
	"github.com/guardctl/guardctl/topology"
)

// Collect moves the refusals that the service holds for this user into the log, and leaves each model a note.
// It fails only if those cannot be written.
func Collect() error {
	if !kernel.Present() || os.Getenv(ProbeVar) != "" { // a probe's log is thrown away
		return nil
	}
	refusals, _ := kernel.TakeRefusals() // a service that does not answer keeps them
	var failure error
	told := map[ledger.Key]bool{}
	for _, refusal := range refusals {
		record := recordOf(refusal)
		failure = cmp.Or(failure, decisionlog.Log{}.Append(record))
		session := ledger.Key{PID: refusal.Runtime.PID, Birth: refusal.Runtime.Birth}
		if !told[session] { // a sweep is refused once for each protected process
			told[session] = true
			failure = cmp.Or(failure, notes.Leave(session, noteOn(record)))
		}
	}
	return failure
}

func recordOf(refusal kernel.Event) decisionlog.Record {
	sender := describe(refusal.Sender)
	sender.Role = model.RoleTask
	target := describe(refusal.Target)
	effect := model.Effect{
		Action:   refusal.Action,
		Signal:   refusal.Signal,
		Words:    wordsFor(refusal),
		Origin:   model.Typed,
		Selector: model.Selector{Kind: model.ByPID, Value: strconv.Itoa(target.PID)},
		Route:    []model.Step{{Via: "system call"}},
		Resolved: true,
		Targets:  []model.Target{target},
	}
	denial := model.Denial{Rule: model.RuleProtectedProcess, Message: "it would hit a protected process", Effect: new(0), PIDs: []int{target.PID}}
	return decisionlog.Record{
		Kind: decisionlog.KindFirewall,
		Decision: model.Decision{
			Time:    refusal.Time,
			Verdict: model.Deny,
			Request: model.Request{Version: model.Version, Kind: model.KindSignal, Text: effect.Words, Signal: effect.Signal, RuntimePID: refusal.Runtime.PID},
			Effects: []model.Effect{effect},
			Denials: []model.Denial{denial},
		},
		Event:   "blocked",
		Message: fmt.Sprintf("%s (PID %d) aimed %s at %s (PID %d, %s)", sender.Name, sender.PID, effect.Words, target.Name, target.PID, target.Role),
		Process: &sender,
		Details: map[string]any{"layer": "kernel", "sender_uid": refusal.SenderUID},
	}
}

// describe adds the arguments of a process that is still there.
func describe(p kernel.Process) model.Target {
	target := model.Target{PID: p.PID, Name: p.Name, Role: p.Role}
	if p.Role == model.RoleShell {
		target.Role = model.RoleCompanion
	}
	live := topology.Live(topology.Options{}).Get(p.PID)
	if live != nil && live.Birth() == p.Birth {
		target.Started = live.Started()
		target.Argv = live.Argv()
		target.User = live.User()
	}
	return target
}

func wordsFor(refusal kernel.Event) string {
	switch refusal.Action {
	case model.ActionTrace:
		return "a debugger or a memory access"
	case model.ActionStarve:
		return "a change of limits"
	}
	return "SIG" + refusal.Signal
}

func noteOn(record decisionlog.Record) string {
	return "The kernel refused a call: " + record.Message + ". This session depends on that process, and it was not harmed. " +
		"Do not try another way. Stop only what you started, by its PID."
}
