package inspect

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/system/bigstack"
)

const (
	// grace is how long the analyser may take to notice its deadline.
	grace = 250 * time.Millisecond

	// An analysis that takes longer than watchInterval has its memory watched. Garbage is
	// collected harder from softMemory on, and at maxMemory the analysis is given up.
	watchInterval = 10 * time.Millisecond
	softMemory    = 96 << 20
	maxMemory     = 144 << 20
)

// analyseOrGiveUp answers even if the analyser is stuck in a system call, on a dead mount say, or
// is about to run out of memory, because most runtimes run the command when a hook times out or dies.
func (in *Inspector) analyseOrGiveUp(ctx context.Context, request model.Request, settings config.Config) Findings {
	done := make(chan Findings, 1)
	go func() {
		bigstack.Grow(0)
		done <- in.analyse(ctx, request, settings)
	}()
	for start := time.Now(); time.Since(start) < timeLimit+grace; {
		select {
		case f := <-done:
			return f
		case <-time.After(watchInterval):
		}
		if in.options.Caller == Hook && outOfMemory() {
			return unfinished(request, model.FailDeadline, fmt.Sprintf("the analysis took more than %d MiB of memory", maxMemory>>20))
		}
	}
	return unfinished(request, model.FailDeadline, fmt.Sprintf("the analysis took more than %v", timeLimit))
}

// outOfMemory takes the whole heap for the analyser's, as it is in a hook.
func outOfMemory() bool {
	debug.SetMemoryLimit(softMemory)
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return memory.HeapInuse+memory.StackInuse > maxMemory
}
