package rego

import (
	"context"
	"errors"
	"runtime/metrics"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
)

// Limits on each added policy.
const (
	addedTimeLimit   = time.Second
	addedMemoryLimit = 128 << 20 // growth of the heap while it runs

	watchInterval = 10 * time.Millisecond
	stopGrace     = 100 * time.Millisecond // for it to stop by itself, and say where it was
)

var (
	errTimeLimit   = errors.New("the policy ran past its time limit")
	errMemoryLimit = errors.New("the policy ran past its memory limit")
)

// runLimited cancels a policy at a limit. If it goes on, as the compiler and some built-in functions do, it is abandoned.
func (p addedPolicy) runLimited(ctx context.Context, input *ast.Term, effects int) ([]model.Denial, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	var denials []model.Denial
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		denials, err = run(ctx, p.compile, input, effects)
	}()

	if limit := watch(done); limit != nil {
		cancel(limit)
		select {
		case <-done:
		case <-time.After(stopGrace):
			return nil, &config.Error{Path: p.dir, Message: limit.Error()}
		}
	}
	return denials, err
}

// watch waits for done, or returns the limit that was passed first. It starts to measure the heap
// only at the first tick, which an ordinary policy does not live to see.
func watch(done <-chan struct{}) error {
	deadline := time.Now().Add(addedTimeLimit)
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	var start uint64
	for {
		select {
		case <-done:
			return nil
		case <-ticker.C:
		}
		switch heap := heapBytes(); {
		case time.Now().After(deadline):
			return errTimeLimit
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
