package sessions

import (
	"os"
	"slices"
	"time"

	"github.com/guardctl/guardctl/topology"
)

const (
	termGrace = 3 * time.Second
	killGrace = 2 * time.Second
	pollStep  = 20 * time.Millisecond
)

// Leftovers returns the ended sessions that have something to clean, with only that as their tasks.
// A process counts as old if it or the leftover that started it is.
func Leftovers(sessions []Session, olderThan time.Duration) []Session {
	var ended []Session
	for _, session := range sessions {
		if session.Live {
			continue
		}
		all := session.Tasks
		session.Tasks = slices.DeleteFunc(slices.Clone(all), func(task Task) bool {
			return task.Spared != "" || time.Since(rootOf(task, all).Started) < olderThan
		})
		if len(session.Tasks) > 0 {
			ended = append(ended, session)
		}
	}
	return ended
}

func rootOf(task Task, tasks []Task) Task {
	for range tasks {
		at := slices.IndexFunc(tasks, func(parent Task) bool { return parent.PID == task.PPID && parent.birth <= task.birth })
		if at < 0 {
			break
		}
		task = tasks[at]
	}
	return task
}

// Clean ends those of the listed leftovers that still are leftovers: TERM first, and then KILL for those that remain and
// for what they started meanwhile. It returns those that it ended, and those that survived.
func (s Surveyor) Clean(listed []Session) (ended, survived []Task, err error) {
	listedTasks := tasksOf(listed)
	// The user may have taken long to answer, and resumed a conversation meanwhile.
	doomed, err := s.stillLeftover(listed, func(task Task) bool { return isAmong(task, listedTasks) })
	if err != nil {
		return nil, nil, err
	}
	for _, task := range doomed {
		signal(task, askToEnd)
	}
	remaining := awaitEnd(doomed, termGrace)
	isOffspring := func(task Task) bool {
		isChild := slices.ContainsFunc(remaining, func(parent Task) bool { return parent.PID == task.PPID })
		return isChild && !isAmong(task, doomed)
	}
	if len(remaining) > 0 {
		offspring, _ := s.stillLeftover(listed, isOffspring) // the listed ones are ended all the same
		doomed = append(doomed, offspring...)
		remaining = append(remaining, offspring...)
	}
	for _, task := range remaining {
		signal(task, (*os.Process).Kill)
	}
	survived = awaitEnd(remaining, killGrace)
	return slices.DeleteFunc(doomed, func(task Task) bool { return isAmong(task, survived) }), survived, nil
}

// stillLeftover looks afresh for the leftovers of some sessions that pass a test.
func (s Surveyor) stillLeftover(of []Session, test func(Task) bool) ([]Task, error) {
	sessions, err := s.Survey()
	sessions = slices.DeleteFunc(Leftovers(sessions, 0), func(now Session) bool {
		return !slices.ContainsFunc(of, func(before Session) bool { return before.Is(now.Session) })
	})
	return slices.DeleteFunc(tasksOf(sessions), func(task Task) bool { return !test(task) }), err
}

func tasksOf(sessions []Session) []Task {
	var tasks []Task
	for _, session := range sessions {
		tasks = append(tasks, session.Tasks...)
	}
	return tasks
}

func isAmong(task Task, tasks []Task) bool {
	return slices.ContainsFunc(tasks, func(other Task) bool { return other.PID == task.PID && other.birth == task.birth })
}

// signal takes a handle on the process, and only then checks that it is still the same one. Where
// the system has such handles, a PID that is reused between the check and the signal is not hit either.
func signal(task Task, send func(*os.Process) error) {
	handle, err := os.FindProcess(task.PID)
	if err != nil {
		return
	}
	defer handle.Release() //nolint:errcheck // nothing is left to do with it
	if topology.Live(topology.Options{}).Lives(task.PID, task.birth) {
		_ = send(handle) // one that is still there afterwards is reported
	}
}

// awaitEnd returns the tasks that are still there after a time, and as soon as there is none.
func awaitEnd(tasks []Task, limit time.Duration) []Task {
	tasks = slices.Clone(tasks)
	for deadline := time.Now().Add(limit); ; time.Sleep(pollStep) {
		table := topology.Live(topology.Options{})
		tasks = slices.DeleteFunc(tasks, func(task Task) bool { return !table.Lives(task.PID, task.birth) })
		if len(tasks) == 0 || time.Now().After(deadline) {
			return tasks
		}
	}
}
