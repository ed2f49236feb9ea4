package watcher

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/app/summon"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/internal/store/notes"
	"github.com/guardctl/guardctl/topology"
)

// These tests run the real watcher among stand-ins, in a PID namespace or under Wine.

func (a agent) startHelper(part string) model.ProcessID {
	helper := a.do("helper " + part)
	a.await("the helper to be on record", func() bool { return slices.Contains(a.session().Helpers, helper) })
	return helper
}

func (a agent) notes() string {
	return strings.Join(notes.Take(func() ledger.Key { return ledger.Key{PID: a.id.PID, Birth: a.id.Birth} }), "\n")
}

func TestADeathIsRecordedAndEndsHelpersButNotTasks(t *testing.T) {
	if !isContained(t) {
		return
	}
	s := newStage(t, "rescue = true")
	a := s.startAgent()
	peer := s.startAgent()
	watcher := a.call("npm start")
	peer.call("ls")
	task := a.do("task idle")
	helper := a.startHelper("stubborn")
	peersHelper := peer.startHelper("idle")

	s.kill(a.id)
	s.awaitEnd("the helper", helper)
	death := a.session().Death
	if death == nil || runtime.GOOS == "linux" && death.Signal != "KILL" || runtime.GOOS == "windows" && *death.Status != 1 {
		t.Errorf("the death on record is %+v", death)
	}
	s.await("the record", func() bool { return strings.Contains(events(t), fmt.Sprintf("(PID %d)", helper.PID)) })
	s.mustLive("a task, the watcher or what a peer has", task, watcher, peer.id, peersHelper)

	s.kill(peer.id)
	s.awaitEnd("the watcher", watcher)
	if lives(peersHelper) {
		t.Error("the watcher left before the last helper had ended")
	}
}

func TestAJobPastALimitIsStopped(t *testing.T) {
	for _, c := range []struct{ name, limit, job, told string }{
		{"memory", `memory = "150MiB"`, "eat 200", "the user's limit is 150 MiB"},
		{"processes", "processes = 5", "brood 6", "the user's limit is 5"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if !isContained(t) {
				return
			}
			s := newStage(t, "rescue = false\n[limits]\n"+c.limit)
			a := s.startAgent()
			a.call("work")
			helper := a.startHelper("eat 160") // no job, so it does not count
			server := a.do("task idle")
			job := a.do("task " + c.job)

			s.awaitEnd("the job", job)
			if told := a.notes(); !strings.Contains(told, c.told) || !strings.Contains(told, "worker") {
				t.Errorf("the model is told %q", told)
			}
			s.await("the record", func() bool { return strings.Contains(events(t), "stopped_job") })
			s.mustLive("the runtime, its helper or its other task", a.id, helper, server)
			table := topology.Live(topology.Options{})
			for _, p := range table.All() {
				if strings.HasPrefix(p.Name(), "worker") && !p.IsDead() && p.ID() != helper && p.ID() != server {
					t.Errorf("%d of the job is still there", s.adopt(p.PID()).PID)
				}
			}
		})
	}
}

func TestAKilledWatcherIsReplacedAndItsWorkPickedUp(t *testing.T) {
	if !isContained(t) {
		return
	}
	s := newStage(t, "rescue = true\nleftovers = 'stop'")
	a := s.startAgent()
	first := a.call("npm start")
	task := a.do("task idle")
	helper := a.startHelper("idle")
	s.kill(first)
	s.kill(a.id)
	s.await("the post to be free", func() bool { return summon.WatcherPID() == 0 })

	next := s.startAgent()
	if next.call("ls") == first {
		t.Fatal("no new watcher was started")
	}
	s.awaitEnd("the helper", helper)
	s.awaitEnd("the leftover", task)
	if death := a.session().Death; death == nil || *death != (model.Death{}) {
		t.Errorf("nobody saw the death, yet the record is %+v", death)
	}
}
