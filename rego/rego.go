// Package rego makes every verdict: it evaluates the built-in rules, and the policy that users and
// administrators add, on the effects of a request. It is the only package that links OPA.
//
// Each added policy is compiled and evaluated on its own, so it can add denials and do nothing else.
package rego

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/guardctl/guardctl/internal/config"
	"github.com/guardctl/guardctl/internal/model"
)

const builtinTimeLimit = 2 * time.Second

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
	input := inputTerm(in)
	result := Result{judgeBuiltin(ctx, input, len(in.Effects)), in.Failures}
	if len(in.Effects) == 0 {
		return result
	}

	denials, failures := e.judgeAdded(ctx, input, len(in.Effects))
	if len(failures) > 0 {
		in.Failures = slices.Concat(in.Failures, failures)
		again := judgeBuiltin(ctx, inputTerm(in), len(in.Effects))
		result = Result{again, in.Failures}
	}
	result.Denials = append(result.Denials, denials...)
	return result
}

// judgeBuiltin denies when the built-in rules cannot be evaluated, the one verdict that Rego cannot give.
func judgeBuiltin(ctx context.Context, input *ast.Term, effects int) []model.Denial {
	ctx, cancel := context.WithTimeoutCause(ctx, builtinTimeLimit, errTimeLimit)
	defer cancel()
	denials, err := run(ctx, builtin, input, effects)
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
	return p.evaluate(ctx, input, effects)
}
