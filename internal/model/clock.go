package model

import (
	"cmp"
	"time"
)

// defaultHookTimeout stands for the timeout of a runtime whose own is not known.
const defaultHookTimeout = time.Minute

// TimeLimits says how long after its start a call may be checked, and by when it must be answered.
// Both fall short of the runtime's timeout, after which most runtimes run the command.
func TimeLimits(hookTimeout time.Duration) (check, reply time.Duration) {
	timeout := cmp.Or(hookTimeout, defaultHookTimeout)
	margin := min(timeout/5, 5*time.Second)
	return timeout - margin, timeout - margin/2
}
