package firewall

import (
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/system/procfs"
)

// A task is what /proc says of a thread at this moment, with the facts about PID namespaces and signals
// that the process table leaves out.
type task procfs.Status

// readTask accepts the ID of a process or of a thread.
func readTask(id int) (task, bool) { return readTaskAt(procfs.Dir(id)) }

func readTaskAt(dir string) (task, bool) {
	status, _ := new(procfs.Reader).StatusIn(dir)
	return task(status), len(status.PIDs) > 0 && len(status.Groups) == len(status.PIDs)
}

func (t task) pid() int      { return t.PIDs[0] }
func (t task) group() int    { return t.Groups[0] }
func (t task) innerPID() int { return t.PIDs[len(t.PIDs)-1] }
func (t task) nested() bool  { return len(t.PIDs) > 1 }

// sharesNamespace reports whether two tasks number processes alike. In doubt they do.
func (t task) sharesNamespace(other task) bool {
	if len(t.PIDs) != len(other.PIDs) {
		return false
	}
	mine, myErr := os.Readlink(procfs.Dir(t.pid()) + "/ns/pid")
	theirs, theirErr := os.Readlink(procfs.Dir(other.pid()) + "/ns/pid")
	return mine == theirs || myErr != nil || theirErr != nil
}

// maySignal is the kernel's own permission check.
func (t task) maySignal(target task) bool {
	owners := []int{target.RealUID, target.SavedUID}
	return t.Capabilities&(1<<unix.CAP_KILL) != 0 || slices.Contains(owners, t.UID) || slices.Contains(owners, t.RealUID)
}

// gone is the start time of a process that is no more.
const gone time.Duration = -1

// startTime tells a process from a later one with its PID.
func startTime(dir string) time.Duration {
	stat, ok := new(procfs.Reader).StatIn(dir)
	if !ok {
		return gone
	}
	return stat.SinceBoot
}
