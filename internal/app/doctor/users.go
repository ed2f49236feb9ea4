package doctor

import (
	"context"
	"slices"

	"github.com/guardctl/guardctl/hooks"
)

// ForRootFlag has `doctor` print [ExamineForRoot].
const ForRootFlag = "for-root"

// A User is what root's report says of another.
type User struct {
	Name   string  `json:"name"`
	UID    int     `json:"uid"`
	Home   string  `json:"home"`
	Status Status  `json:"status"`
	Checks []Check `json:"checks"`
}

// ExamineForRoot runs the checks that differ between users, and writes nothing in this one's home.
// A runtime that is only on PATH does not count: few of a machine's users start all that it has.
func ExamineForRoot(ctx context.Context, dir string) Report {
	used := slices.DeleteFunc(hooks.Inspect(dir), func(status hooks.Status) bool { return !status.Used })
	if len(used) == 0 {
		return reportOf(nil)
	}
	const canIsolate = true // root's own checks of the kernel say
	runtimes := checkRuntimes(ctx, used, silentAgents(), canIsolate)
	return reportOf(slices.Concat(runtimes, checkGuard(), []Check{checkWatcher(runtimes)}))
}

// withoutOthersProjects leaves the hooks in another user's project to that user's part of root's report.
func withoutOthersProjects(statuses []hooks.Status) []hooks.Status {
	for i := range statuses {
		statuses[i].Hooks = slices.DeleteFunc(statuses[i].Hooks, func(hook hooks.Hook) bool {
			return hook.Scope == hooks.Project && unsafeForRoot(hook.Path) != nil
		})
	}
	return statuses
}
