// Package rego makes every verdict: it evaluates the built-in rules, and the policy that users and
// administrators add, on the effects of a request. It is the only package that links OPA.
//
// Each added policy is compiled and evaluated on its own, so it can add denials and do nothing else.
//
// It serves guardctl's own commands. A runtime that embeds the guard uses package guard.
package rego

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
)

// evaluationBackstop bounds even the built-in rules, whose work grows with the number of targets.
const evaluationBackstop = 2 * time.Second

// Input is what the rules judge.
type Input struct {
	Request  model.Request
	Effects  []model.Effect
	Failures []model.Failure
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
	added []addedPolicy
}

type addedPolicy struct {
	dir     string
	compile func() (*program, error)
}

// New returns an evaluator that also applies the added policies.
func New(added []config.Policy) *Evaluator {
	var e Evaluator
	for _, policy := range added {
		compile := sync.OnceValues(func() (*program, error) { return compileAdded(policy) })
		e.added = append(e.added, addedPolicy{policy.Dir, compile})
	}
	return &e
}

// Judge applies every rule. Added policy is consulted only when there is an effect.
// The time limits are its own: a caller that has run out of time still needs a verdict.
func (e *Evaluator) Judge(ctx context.Context, in Input) Result {
	ctx = context.WithoutCancel(ctx)
	result := Result{Failures: in.Failures}
	var added []model.Denial
	if len(in.Effects) > 0 {
		input := inputTerm(in)
		result.Denials = judgeBuiltin(ctx, effectRules, input, len(in.Effects))
		var failures []model.Failure
		added, failures = e.judgeAdded(ctx, input, len(in.Effects))
		result.Failures = slices.Concat(in.Failures, failures)
	}
	if in.Failures = result.Failures; len(in.Failures) > 0 {
		result.Denials = append(result.Denials, judgeBuiltin(ctx, failureRules, inputTerm(in), len(in.Effects))...)
	}
	result.Denials = append(result.Denials, added...)
	return result
}

// judgeBuiltin denies when the built-in rules cannot be evaluated, the one verdict that Rego cannot give.
func judgeBuiltin(ctx context.Context, rules func() (*program, error), input *ast.Term, effects int) []model.Denial {
	denials, err := run(ctx, rules, input, effects)
	if err != nil {
		return []model.Denial{{Rule: model.RuleBrokenGuard, Message: "the built-in rules failed: " + err.Error()}}
	}
	return denials
}

func (e *Evaluator) judgeAdded(ctx context.Context, input *ast.Term, effects int) (denials []model.Denial, failures []model.Failure) {
	for _, policy := range e.added {
		found, err := policy.runLimited(ctx, input, effects)
		denials = append(denials, found...)
		if err != nil {
			failures = append(failures, model.Failure{Kind: model.FailPolicy, Message: err.Error()})
		}
	}
	return denials, failures
}

func run(ctx context.Context, compile func() (*program, error), input *ast.Term, effects int) (denials []model.Denial, err error) {
	defer func() {
		if crash := recover(); crash != nil {
			err = fmt.Errorf("the evaluator crashed: %v", crash)
		}
	}()
	p, err := compile()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, evaluationBackstop, errTimeLimit)
	defer cancel()
	return p.evaluate(ctx, input, effects)
}
