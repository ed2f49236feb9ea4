//go:build !linux

package boundary

import "runtime"

// Run fails: only Linux has the mechanisms.
func Run(opts Options, _ []string) (int, error) {
	if _, err := candidates(opts.Mechanism); err != nil {
		return StatusCannotStart, err
	}
	return StatusCannotStart, errUnsupported()
}

// Serve fails: only Linux has the mechanisms.
func Serve([]string, Watcher) error { return errUnsupported() }

func errUnsupported() error {
	return &Error{
		Cause: "isolation needs Linux, and this is " + runtime.GOOS,
		Hint:  "run the command directly; the hook (`guardctl install`) and the watchdog (`guardctl run`) work here",
	}
}

// ProbeArgs are never used: the command that would get them cannot start.
func ProbeArgs() []string { return nil }

// Routed is false: no command is isolated here.
func Routed(int, string, string) (keeper int, routed bool) { return 0, false }

// AskForWatcher is false: there is no keeper.
func AskForWatcher([]string) bool { return false }

// InUse is false too.
func InUse(int) bool { return false }
