package sessions

import (
	"slices"
	"time"

	"github.com/guardctl/guardctl/internal/app/terminate"
	"github.com/guardctl/guardctl/internal/model"
)

const termGrace = 3 * time.Second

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
	tasks := map[model.ProcessID]Task{}
	for _, task := range tasksOf(listed) {
		tasks[task.id()] = task
	}
	// The user may have taken long to answer, and resumed a conversation meanwhile.
	doomed, err := s.stillLeftover(listed, func(task Task) bool { return tasks[task.id()].PID != 0 })
	if err != nil {
		return nil, nil, err
	}
	outcome := terminate.Gently(func(remaining []model.ProcessID) []model.ProcessID {
		found := doomed
		doomed = nil
		if len(remaining) > 0 { // the listed ones are ended even if this look fails
			found, _ = s.stillLeftover(listed, func(task Task) bool {
				return slices.ContainsFunc(remaining, func(parent model.ProcessID) bool { return parent.PID == task.PPID })
			})
		}
		var ids []model.ProcessID
		for _, task := range found {
			tasks[task.id()] = task
			ids = append(ids, task.id())
		}
		return ids
	}, termGrace)
	for _, id := range outcome.Ended {
		ended = append(ended, tasks[id])
	}
	for _, id := range outcome.Survived {
		survived = append(survived, tasks[id])
	}
	return ended, survived, nil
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

func (t Task) id() model.ProcessID { return model.ProcessID{PID: t.PID, Birth: t.birth} }
