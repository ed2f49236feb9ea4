package decisionlog

import (
	"slices"

	"github.com/guardctl/guardctl/internal/model"
)

// Masked returns a copy of a decision that is fit to print. Its secrets are masked and its long
// texts cut as in the log, but it keeps every effect, target and argument.
func Masked(d model.Decision) model.Decision {
	var x redactor
	d.Request.Text = x.text(d.Request.Text, maxText)
	d.Retry = x.text(d.Retry, maxText)
	d.Effects = changeEach(d.Effects, func(e *model.Effect) {
		e.Words = x.phrase(e.Words)
		e.Selector.Value = x.phrase(e.Selector.Value)
		e.Route = redactList(&x, e.Route, x.step)
		e.Targets = changeEach(e.Targets, func(t *model.Target) {
			t.Argv = x.masker.Argv(t.Argv)
			t.Why = x.phrase(t.Why)
		})
	})
	d.Gaps = changeEach(d.Gaps, func(g *model.Gap) {
		g.Message = x.phrase(g.Message)
		g.Route = redactList(&x, g.Route, x.step)
	})
	d.Denials = changeEach(d.Denials, func(denial *model.Denial) { denial.Message = x.phrase(denial.Message) })
	d.PolicyWarnings = changeEach(d.PolicyWarnings, func(warning *model.Denial) { warning.Message = x.phrase(warning.Message) })
	d.Failures = changeEach(d.Failures, func(f *model.Failure) { f.Message = x.phrase(f.Message) })
	return d
}

func changeEach[T any](list []T, change func(*T)) []T {
	list = slices.Clone(list)
	for i := range list {
		change(&list[i])
	}
	return list
}
