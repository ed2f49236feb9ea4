// Package rego makes every verdict: it evaluates the built-in rules, and the policy that users and
// administrators add, on the effects of a request. It is the only package that links OPA.
//
// Each added policy is compiled and evaluated on its own, so it can add denials and warnings and do nothing else.
//
// It serves guardctl's own commands. A runtime that embeds the guard uses package guard.
package rego

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
)

// Input is what the rules judge.
type Input struct {
	Request  model.Request
	Effects  []model.Effect
	Gaps     []model.Gap
	Failures []model.Failure

	// IgnoreBystanders is the setting spare_bystanders = false.
	IgnoreBystanders bool
}

// A Result denies if it has any denial.
type Result struct {
	Denials []model.Denial

	// Failures are those of the input, followed by those of the policy itself.
	Failures []model.Failure
}

// An Evaluator judges with the built-in rules and any added policy. It compiles each when first
// needed, and is safe for concurrent use.
type Evaluator struct {
	added []*addedPolicy
}

type addedPolicy struct {
	dir     string
	compile func() (*program, error)
	warns   atomic.Bool // it has been compiled, and has a warn rule
}

// New returns an evaluator that also applies the added policies.
func New(added []config.Policy) *Evaluator {
	var e Evaluator
	for _, policy := range added {
		a := &addedPolicy{dir: policy.Dir}
		a.compile = sync.OnceValues(func() (*program, error) {
			p, err := compileAdded(policy)
			a.warns.Store(err == nil && slices.ContainsFunc(p.rules, func(r rule) bool { return r.kind == warnRule }))
			return p, err
		})
		e.added = append(e.added, a)
	}
	return &e
}

// Judge applies every rule. Added policy is consulted only when there is an effect or a gap.
// If ctx ends before that has answered, the result is a denial.
func (e *Evaluator) Judge(ctx context.Context, in Input) Result {
	var denials, added []model.Denial
	input := inputTerm(in)
	if len(in.Effects) > 0 {
		denials = judgeBuiltin(ctx, effectRules, input, len(in.Effects))
	}
	if slices.ContainsFunc(in.Effects, sweepsUpOthers) {
		denials = append(denials, judgeBuiltin(ctx, bystanderRules, input, len(in.Effects))...)
	}
	if len(in.Effects)+len(in.Gaps) > 0 {
		var failures []model.Failure
		added, failures = e.judgeAdded(ctx, input, len(in.Effects))
		if len(failures) > 0 {
			in.Failures = slices.Concat(in.Failures, failures)
			input = inputTerm(in)
		}
	}
	if len(in.Gaps)+len(in.Failures) > 0 {
		denials = append(denials, judgeBuiltin(ctx, failureRules, input, len(in.Effects))...)
	}
	return Result{Denials: append(denials, added...), Failures: in.Failures}
}

func sweepsUpOthers(effect model.Effect) bool {
	return slices.ContainsFunc(effect.Targets, func(t model.Target) bool { return t.Sweep != 0 && t.Owner != model.OwnerThis })
}

// judgeBuiltin denies when the built-in rules cannot be evaluated, the one verdict that Rego cannot give.
// They always end, so no clock stops them: a caller that has run out of time still needs a verdict.
func judgeBuiltin(ctx context.Context, rules func() (*program, error), input *ast.Term, effects int) []model.Denial {
	denials, err := run(context.WithoutCancel(ctx), rules, denyRule, input, effects, topdown.NewCancel())
	if err != nil {
		return []model.Denial{{Rule: model.RuleBrokenGuard, Message: "the built-in rules failed: " + err.Error()}}
	}
	return denials
}

func (e *Evaluator) judgeAdded(ctx context.Context, input *ast.Term, effects int) (denials []model.Denial, failures []model.Failure) {
	for _, policy := range e.added {
		found, err := policy.runLimited(ctx, denyRule, input, effects)
		denials = append(denials, found...)
		switch {
		case errors.Is(err, errOutOfTime):
			failures = append(failures, model.Failure{Kind: model.FailDeadline, Message: err.Error()})
		case err != nil:
			failures = append(failures, model.Failure{Kind: model.FailPolicy, Message: err.Error()})
		}
	}
	return denials, failures
}

func run(ctx context.Context, compile func() (*program, error), kind ruleKind, input *ast.Term, effects int, stop topdown.Cancel) (denials []model.Denial, err error) {
	defer func() {
		if crash := recover(); crash != nil {
			err = fmt.Errorf("the evaluator crashed: %v", crash)
		}
	}()
	p, err := compile()
	if err != nil {
		return nil, err
	}
	return p.evaluate(ctx, kind, input, effects, stop)
}
