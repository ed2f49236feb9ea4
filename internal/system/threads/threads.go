// Package threads keeps a long-lived Go program alive at the user's task limit.
//
// The Go runtime starts threads as it needs them, and crashes if the kernel refuses one. It never ends an idle one.
package threads

import (
	"runtime"
	"sync"
)

// processors bounds the threads that run Go code at once, the collector's included.
const processors = 2

// Reserve starts now all the threads that this process can need, if no more than blocked
// further goroutines are ever in a system call, or locked to a thread, at one time.
func Reserve(blocked int) {
	runtime.GOMAXPROCS(processors)
	const poller, handover = 1, 1 // the latter runs while a thread that it replaces is not yet idle
	count := blocked + processors + poller + handover

	var locked, done sync.WaitGroup
	locked.Add(count)
	for range count {
		done.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			locked.Done()
			locked.Wait()
		})
	}
	done.Wait()
}
