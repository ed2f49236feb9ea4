package watcher

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/app/summon"
	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/procfs"
	"github.com/guardctl/guardctl/topology"
)

func watchers() []model.ProcessID {
	var found []model.ProcessID
	for _, p := range topology.Live(topology.Options{}).All() {
		if p.IsWatcher() {
			found = append(found, p.ID())
		}
	}
	return found
}

func TestManyStartsMakeOneWatcherAndAnUpgradeReplacesIt(t *testing.T) {
	if !isContained(t) {
		return
	}
	s := newStage(t, "")
	a := s.startAgent()
	s.kill(a.call("ls"))
	var starts sync.WaitGroup
	for range 8 {
		starts.Go(func() { summon.Watcher(s.program("guardctl")) })
	}
	starts.Wait()
	s.await("all but one to leave", func() bool { return len(watchers()) == 1 && watchers()[0].PID == summon.WatcherPID() })
	old := watchers()[0]
	if a.call("ls") != old {
		t.Error("a call replaced a watcher of the same build")
	}
	helper := a.startHelper("idle")

	s.install("guardctl")
	a.do("call ls")
	s.awaitEnd("the old watcher", old)
	s.await("the new one", func() bool { return len(watchers()) == 1 && watchers()[0].PID == summon.WatcherPID() })
	s.mustLive("the helper", helper)
	s.kill(a.id)
	s.awaitEnd("the helper", helper)
}

func TestTheWatcherHoldsNothingOfTheAgents(t *testing.T) {
	if !isContained(t) {
		return
	}
	s := newStage(t, "")
	t.Setenv("AGENT_PID", "7")
	leaked := filepath.Join(s.dir, "leaked")
	_, err := syscall.Open(leaked, syscall.O_CREAT|syscall.O_RDWR, 0o600) // it stays open across exec
	testenv.Must(t, err)
	a := s.startAgent()
	id := a.call("ls")

	table := topology.Live(topology.Options{RuntimePID: a.id.PID, Profiles: testProfiles})
	watcher := table.Get(id.PID)
	holdsLeaked := slices.ContainsFunc(watcher.Files(), func(f topology.OpenFile) bool { return f.Path == leaked })
	if holdsLeaked || watcher.Env()["AGENT_PID"] != "" || watcher.Cwd() != "/" || watcher.Session() != id.PID {
		t.Errorf("it has %v and %v in %s, session %d", watcher.Files(), watcher.Env(), watcher.Cwd(), watcher.Session())
	}
	if table.Role(watcher) != model.RoleCompanion || watcher.Owner() != model.OwnerNone {
		t.Errorf("to the agent it is a %s of %s", table.Role(watcher), watcher.Owner())
	}
}

func TestSharedPagesCountOnceAndUnwatchedSessionsNotAtAll(t *testing.T) {
	if !isContained(t) {
		return
	}
	testenv.Must(t, syscall.Mount("tmpfs", "/dev/shm", "tmpfs", 0, ""))
	s := newStage(t, "[limits]\nmemory = '150MiB'")
	unwatched := s.startAgent()
	unwatched.do("call unwatched")
	free := unwatched.do("task eat 200")
	a := s.startAgent()
	a.call("npm test")
	browser := a.do("task share 60")
	s.await("six processes to map the same 60 MiB", func() bool {
		var sum uint64
		table := topology.Live(topology.Options{})
		for _, p := range table.Children(table.Get(browser.PID)) {
			sum += new(linuxMachine).footprint(p.PID())
		}
		return sum >= 6*60<<20
	})
	hog := a.do("task eat 200")
	s.awaitEnd("the job that really holds most", hog)
	s.await("the record", func() bool { return strings.Contains(events(t), "stopped_job") })
	s.mustLive("the browser, or the task of a session without the watcher", browser, free)
}

func TestTasksRankJustBeforeTheRuntime(t *testing.T) {
	if !isContained(t) {
		return
	}
	s := newStage(t, "")
	a := s.startAgent()
	a.call("make")
	helper := a.startHelper("idle")
	task := a.do("task idle")
	above := func(id model.ProcessID) int {
		return procfs.LastNumber(procfs.Dir(id.PID)+"/oom_score_adj") - procfs.LastNumber(procfs.Dir(a.id.PID)+"/oom_score_adj")
	}
	s.await("the task's rank", func() bool { return above(task) > 0 })
	if above(task) > 50 || above(helper) != 0 {
		t.Errorf("the task is %d above the runtime, and the helper %d", above(task), above(helper))
	}
}

func TestAnExitHookOutlivesANormalExit(t *testing.T) {
	if !isContained(t) {
		return
	}
	s := newStage(t, "")
	a := s.startAgent()
	server := a.do("helper idle")
	watcher := a.call("ls")
	called := a.session().LastActive()
	farewell := a.startHelper("idle")
	for !topology.Live(topology.Options{}).Get(farewell.PID).Started().After(called) { // start times are up to a second early
		s.kill(farewell)
		farewell = a.startHelper("idle")
	}
	fmt.Fprintln(a.orders, "exit")
	testenv.Must(t, a.Wait())

	s.awaitEnd("the helper that the runtime forgot", server)
	s.awaitEnd("the watcher", watcher)
	s.mustLive("the exit hook", farewell)
	if death := a.session().Death; death.Signal != "" || death.Status != nil && !death.IsNormal() {
		t.Errorf("the end on record is %+v", death)
	}
}

func TestAReusedPIDIsNotSignalled(t *testing.T) {
	if !isContained(t) {
		return
	}
	s := newStage(t, "")
	a := s.startAgent()
	other := s.startAgent()
	a.call("ls")
	earlier := a.startHelper("idle")
	witness := a.startHelper("idle")
	watcher, _ := os.FindProcess(summon.WatcherPID())
	testenv.Must(t, watcher.Signal(syscall.SIGSTOP))
	s.kill(earlier)
	var heir model.ProcessID
	s.await("the PID to come round", func() bool {
		testenv.Must(t, os.WriteFile("/proc/sys/kernel/ns_last_pid", fmt.Append(nil, earlier.PID-1), 0))
		heir = other.do("task idle")
		if heir.PID != earlier.PID || heir == earlier {
			s.kill(heir)
		}
		return heir.PID == earlier.PID && lives(heir)
	})
	s.kill(a.id)
	testenv.Must(t, watcher.Signal(syscall.SIGCONT))
	s.awaitEnd("the other helper", witness)
	s.mustLive("the process that got the helper's PID", heir)
}
