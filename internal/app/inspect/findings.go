package inspect

import (
	"slices"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse"
	"github.com/guardctl/guardctl/topology"
)

// Findings are the facts about a request.
type Findings struct {
	Request  model.Request // with its defaults filled in
	Effects  []model.Effect
	Gaps     []model.Gap
	Failures []model.Failure
	Warnings []string
	Trails   []model.Trail

	// Processes is the table that the effects refer to. It is nil if the analyser did not return.
	Processes *topology.Table

	// IgnoreBystanders is the setting spare_bystanders = false.
	IgnoreBystanders bool

	noteSession    func(denied bool) // nil where nothing is written
	keepShellState func() error      // nil unless the request runs in a shell that persists
}

// Settle is given the final decision. It notes the call in the ledger and, if the command may run,
// what that leaves in a shell that persists.
func (f Findings) Settle(d model.Decision) model.Decision {
	if f.noteSession != nil {
		f.noteSession(d.Denied())
	}
	if f.keepShellState == nil || d.Denied() {
		return d
	}
	if err := f.keepShellState(); err != nil {
		d.Warnings = append(d.Warnings, err.Error())
	}
	return d
}

// Quiet reports whether there is nothing to judge or to log. Such a request is allowed.
func (f Findings) Quiet() bool { return len(f.Effects)+len(f.Gaps)+len(f.Failures) == 0 }

// Harmless reports whether it is certain, without asking them, that no built-in rule objects.
func (f Findings) Harmless() bool {
	return len(f.Effects) == 0 && !slices.ContainsFunc(f.Gaps, gapMayDeny) && !slices.ContainsFunc(f.Failures, failureMayDeny)
}

func gapMayDeny(gap model.Gap) bool {
	switch gap.Cause {
	case model.GapLimit, model.GapDeadline:
		return true
	case model.GapSyntax, model.GapSize, model.GapOption:
		return gap.NamesKill && gap.Origin == model.Typed
	}
	return gap.NamesKill
}

func failureMayDeny(failure model.Failure) bool {
	return failure.NamesKill || failure.Kind != model.FailSyntax && failure.Kind != model.FailCrash
}

// Decision returns the findings as a decision to which nothing has objected yet.
func (f Findings) Decision() model.Decision {
	d := model.Decision{
		Version:  model.Version,
		Verdict:  model.Allow,
		Request:  f.Request,
		Effects:  orEmpty(f.Effects),
		Gaps:     f.Gaps,
		Failures: f.Failures,
		Warnings: f.Warnings,
	}
	d.Request.Env = nil
	if f.Quiet() {
		return d
	}
	d.Time = time.Now()
	if f.Processes != nil && f.Processes.Seen() > 0 {
		d.Request.RuntimePID = f.Processes.Runtime().PID()
	}
	return d
}

// unfinished returns the findings of an analysis that made no report. The cause is a crash, a limit or
// the deadline, each of which is a kind of failure too.
func unfinished(request model.Request, effects []model.Effect, cause model.GapCause, message string) Findings {
	namesKill := request.Kind == model.KindSignal || shellparse.NamesKill(request.Text)
	return Findings{
		Request:  request,
		Effects:  effects,
		Gaps:     []model.Gap{{Cause: cause, Message: message, Origin: model.Typed, Route: []model.Step{}, NamesKill: namesKill}},
		Failures: []model.Failure{{Kind: model.FailureKind(cause), Message: message, NamesKill: namesKill}},
	}
}

// fillLists keeps null out of the JSON.
func (f Findings) fillLists() {
	for i := range f.Effects {
		f.Effects[i].Route = orEmpty(f.Effects[i].Route)
		f.Effects[i].Targets = orEmpty(f.Effects[i].Targets)
	}
	for i := range f.Gaps {
		f.Gaps[i].Route = orEmpty(f.Gaps[i].Route)
	}
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
