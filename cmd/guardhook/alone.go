package main

import (
	"slices"

	"github.com/guardctl/guardctl/internal/app/inspect"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

// ruleNoPolicy is the rule of a denial for which no policy could be asked.
const ruleNoPolicy = "guardctl-missing"

// decideAlone answers without guardctl, and so denies whatever policy might have.
func decideAlone(found inspect.Findings, cause error) model.Decision {
	d := model.Decision{
		Version: model.Version, Verdict: model.Allow, Request: found.Request,
		Effects: append([]model.Effect{}, found.Effects...), Failures: found.Failures, Warnings: found.Warnings,
	}
	d.Request.Env = nil
	if len(d.Effects) > 0 || slices.ContainsFunc(d.Failures, mayHideAnEffect) {
		message := "guardctl, which would judge it, cannot be run: " + termtext.Line(cause.Error())
		d.Verdict, d.Denials = model.Deny, []model.Denial{{Rule: ruleNoPolicy, Message: message}}
		d.Reason = "Blocked: this call may affect processes, and " + message +
			".\nAsk the user to put guardctl in the same directory as guardhook. Other commands still work."
	}
	if err := (decisionlog.Log{}).Append(decisionlog.Record{Kind: decisionlog.KindDecision, Decision: d}); err != nil {
		d.Warnings = append(d.Warnings, err.Error())
	}
	return d
}

func mayHideAnEffect(f model.Failure) bool {
	switch f.Kind {
	case model.FailSyntax, model.FailCrash, model.FailDeadline:
		return f.NamesKill
	}
	return true
}
