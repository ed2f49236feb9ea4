package rego

import (
	"context"
	"errors"
	"time"

	"github.com/guardctl/guardctl/internal/model"
)

// Warn returns what the added policy warns of, and the faults of its warn rules. It follows Judge, which compiles the policy.
//
// It is apart from Judge, with limits of its own, so that nothing in a rule named warn can change a verdict:
// a policy may have a helper of that name that was never meant to be evaluated by itself.
func (e *Evaluator) Warn(ctx context.Context, in Input) ([]model.Denial, error) {
	if len(in.Effects)+len(in.Gaps) == 0 {
		return nil, nil
	}
	if deadline, bounded := ctx.Deadline(); bounded { // the call may have further requests to judge
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/4)
		defer cancel()
	}
	var warnings []model.Denial
	var faults error
	for _, policy := range e.added {
		if !policy.warns.Load() {
			continue
		}
		found, err := policy.runLimited(ctx, warnRule, inputTerm(in), len(in.Effects))
		warnings = append(warnings, found...)
		faults = errors.Join(faults, err)
	}
	return warnings, faults
}
