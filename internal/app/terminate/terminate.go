// Package terminate ends processes by identity, so that a PID which was reused is never hit.
// The watcher, `run` and `clean` all end theirs through it.
package terminate

import (
	"os"
	"slices"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

const (
	killGrace = 2 * time.Second
	pollStep  = 20 * time.Millisecond

	// maxRounds bounds the chase of processes that keep starting others.
	maxRounds = 50
)

// A Finder lists afresh the processes that are to end. It is given those that it listed before and that are still there.
type Finder func(remaining []model.ProcessID) []model.ProcessID

// An Outcome says what became of the processes.
type Outcome struct{ Ended, Survived []model.ProcessID }

// Gently sends TERM, and after grace ends at once those that remain, and whatever else is found then.
func Gently(find Finder, grace time.Duration) Outcome {
	asked := find(nil)
	for _, id := range asked {
		signal(id, askToEnd)
	}
	awaitEnd(asked, grace)
	return finish(find, asked, func() {})
}

// AtOnce suspends the processes until no new one is found, so that none slips away by forking, and then kills them.
// It calls beforeKill in between, when they can do no more harm and nobody has seen them end.
func AtOnce(find Finder, beforeKill func()) Outcome { return finish(find, nil, beforeKill) }

func finish(find Finder, known []model.ProcessID, beforeKill func()) Outcome {
	var doomed []model.ProcessID
	isDoomed := map[model.ProcessID]bool{}
	remaining := Living(known)
	for range maxRounds {
		before := len(doomed)
		for _, id := range slices.Concat(remaining, find(remaining)) {
			if !isDoomed[id] {
				isDoomed[id] = true
				doomed = append(doomed, id)
				signal(id, suspend)
			}
		}
		if len(doomed) == before {
			break
		}
		remaining = Living(doomed)
	}
	if len(doomed) > 0 {
		beforeKill()
	}
	for _, id := range doomed {
		signal(id, (*os.Process).Kill)
	}
	survived := awaitEnd(doomed, killGrace)
	ended := slices.DeleteFunc(slices.Clone(known), func(id model.ProcessID) bool { return isDoomed[id] })
	ended = slices.DeleteFunc(append(ended, doomed...), func(id model.ProcessID) bool { return slices.Contains(survived, id) })
	return Outcome{ended, survived}
}

// signal takes a handle on the process, and only then checks that it is still the same one. Where
// the system has such handles, a PID that is reused between the check and the signal is not hit either.
func signal(id model.ProcessID, send func(*os.Process) error) {
	if id.PID <= 1 {
		return
	}
	handle, err := os.FindProcess(id.PID)
	if err != nil {
		return
	}
	defer handle.Release() //nolint:errcheck // nothing is left to do with it
	if topology.BirthOf(id.PID) == id.Birth {
		_ = send(handle) // one that is still there afterwards is reported
	}
}

// Living returns those of some processes that are there now.
func Living(ids []model.ProcessID) []model.ProcessID {
	return LivingIn(topology.Live(topology.Options{}), ids)
}

// LivingIn is Living for a table that has been read already.
func LivingIn(table *topology.Table, ids []model.ProcessID) []model.ProcessID {
	return slices.DeleteFunc(slices.Clone(ids), func(id model.ProcessID) bool { return !table.Lives(id.PID, id.Birth) })
}

// awaitEnd returns the processes that are still there after a time, and as soon as there is none.
func awaitEnd(ids []model.ProcessID, limit time.Duration) []model.ProcessID {
	for deadline := time.Now().Add(limit); ; time.Sleep(pollStep) {
		ids = Living(ids)
		if len(ids) == 0 || time.Now().After(deadline) {
			return ids
		}
	}
}
