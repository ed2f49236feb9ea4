package rego

import (
	"context"
	"errors"
	"fmt"
	"runtime/metrics"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
)

// Limits on each added policy. Its work is counted in steps, so that load changes no verdict.
const (
	addedStepLimit   = 2_000_000
	addedMemoryLimit = 128 << 20 // growth of the heap while it runs

	// addedBackstop ends work that takes no steps, such as compiling, for a caller that has no deadline.
	addedBackstop = 10 * time.Second

	watchInterval = 10 * time.Millisecond
	stopGrace     = 100 * time.Millisecond // for it to stop by itself, and say where it was
)

var (
	errStepLimit   = errors.New("the policy ran past its limit on steps")
	errMemoryLimit = errors.New("the policy ran past its memory limit")
	errOutOfTime   = errors.New(model.PolicyOutOfTime)
)

// runLimited cancels a policy at a limit. If it goes on, as the compiler and some built-in functions do, it is abandoned.
func (p *addedPolicy) runLimited(ctx context.Context, kind ruleKind, input *ast.Term, effects int) ([]model.Denial, error) {
	if _, bounded := ctx.Deadline(); !bounded {
		var release context.CancelFunc
		ctx, release = context.WithTimeout(ctx, addedBackstop)
		defer release()
	}
	running, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	var denials []model.Denial
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		denials, err = run(running, p.compile, kind, input, effects, &stepCounter{ctx: running, cancel: cancel})
	}()

	limit := watch(running, done)
	if limit != nil {
		cancel(limit)
		select {
		case <-done:
		case <-time.After(stopGrace):
			return nil, p.stopped(ctx, &config.Error{Path: p.dir, Message: limit.Error()})
		}
	}
	return denials, p.stopped(ctx, err)
}

// stopped blames the clock, and not the policy, for an error that came after the caller's time was up.
func (p *addedPolicy) stopped(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%s: %w", p.dir, errOutOfTime)
	}
	return err
}

// A stepCounter ends an evaluation at the limit. OPA asks it at every step whether to stop.
type stepCounter struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	steps  int
}

func (c *stepCounter) Cancel() { c.cancel(nil) }

func (c *stepCounter) Cancelled() bool {
	c.steps++
	if c.steps > addedStepLimit {
		c.cancel(errStepLimit)
	}
	return c.ctx.Err() != nil
}

// watch waits for done, or returns why the policy must stop. It starts to measure the heap
// only at the first tick, which an ordinary policy does not live to see.
func watch(ctx context.Context, done <-chan struct{}) error {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	var start uint64
	for {
		select {
		case <-done:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-ticker.C:
		}
		switch heap := heapBytes(); {
		case start == 0:
			start = heap
		case heap > start+addedMemoryLimit:
			return errMemoryLimit
		}
	}
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
