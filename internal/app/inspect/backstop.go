package inspect

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/bigstack"
	"github.com/guardctl/guardctl/shellparse"
)

const (
	// grace is how long a cancelled analysis has to make its report. The verdict is a denial either way.
	grace = 25 * time.Millisecond

	// An analysis that takes longer than watchInterval has its memory watched. Garbage is
	// collected harder from softMemory on, and at maxMemory the analysis is given up.
	watchInterval = 10 * time.Millisecond
	softMemory    = 96 << 20
	maxMemory     = 144 << 20
	// slowGCPercent spends memory below that to save time: collecting took a third of a long analysis.
	slowGCPercent = 400
)

// An analysis tells found of each effect as it goes.
type analysis func(ctx context.Context, found func(model.Effect)) Findings

// supervise returns what an analysis has found even if it crashes, is stuck in a system call, on a dead
// mount say, or fills the memory, because most runtimes run the command when a hook times out or dies.
// Memory is watched only if outOfMemory is set.
func supervise(ctx context.Context, request model.Request, analyse analysis, outOfMemory func() bool) Findings {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var found effectList
	done := make(chan Findings, 1)
	bigstack.Go(func() {
		defer func() {
			if crash := recover(); crash != nil {
				done <- unfinished(request, found.all(), model.GapCrash, fmt.Sprint("the analyser crashed: ", crash))
			}
		}()
		done <- analyse(ctx, found.add)
	})

	for ctx.Err() == nil {
		var tick <-chan time.Time
		if outOfMemory != nil {
			tick = time.After(watchInterval)
		}
		select {
		case f := <-done:
			return f
		case <-ctx.Done():
		case <-tick:
			if outOfMemory() {
				cancel(shellparse.ErrMemory)
			}
		}
	}

	select {
	case f := <-done:
		return f
	case <-time.After(grace):
	}
	if errors.Is(context.Cause(ctx), shellparse.ErrMemory) {
		return unfinished(request, found.all(), model.GapLimit, fmt.Sprintf("the analysis took more than %d MiB of memory", maxMemory>>20))
	}
	return unfinished(request, found.all(), model.GapDeadline, "the analysis ran out of time")
}

// An effectList shares nothing with the analysis that adds to it, which may wake up after it was given up.
type effectList struct {
	mu      sync.Mutex
	effects []model.Effect
}

func (l *effectList) add(effect model.Effect) {
	effect.Route = slices.Clone(effect.Route)
	effect.Targets = slices.Clone(effect.Targets)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.effects = append(l.effects, effect)
}

func (l *effectList) all() []model.Effect {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.effects)
}

var isSpendingMemory atomic.Bool

// ReturnMemory undoes what a long analysis did to the heap, for a process that goes on.
func ReturnMemory() {
	if isSpendingMemory.Swap(false) {
		debug.SetGCPercent(100)
		debug.FreeOSMemory()
	}
}

// heapIsFull takes the whole heap for the analyser's, as it is in a hook.
func heapIsFull() bool {
	isSpendingMemory.Store(true)
	debug.SetGCPercent(slowGCPercent)
	debug.SetMemoryLimit(softMemory)
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return memory.HeapInuse+memory.StackInuse > maxMemory
}
