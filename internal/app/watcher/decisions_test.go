//go:build !windows

package watcher

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/internal/store/notes"
	"github.com/guardctl/guardctl/topology"
)

func (s *simulation) told(runtime *simulated) string {
	return strings.Join(notes.Take(func() ledger.Key { return ledger.Key{PID: runtime.PID, Birth: runtime.id().Birth} }), "\n")
}

func (s *simulation) mustHaveEnded(want ...*simulated) {
	s.Helper()
	names := func(list []*simulated) (names []string) {
		for _, p := range list {
			names = append(names, p.Name)
		}
		return slices.Sorted(slices.Values(names))
	}
	if !slices.Equal(names(s.ended), names(want)) {
		s.Errorf("it ended %v, not %v; the log has %q", names(s.ended), names(want), events(s.T))
	}
}

func TestAJobIsAllThatOneCommandStarted(t *testing.T) {
	for _, system := range []string{topology.Linux, topology.Darwin, topology.Windows} {
		t.Run(system, func(t *testing.T) {
			s := newSimulation(t, system, "rescue = true")
			runtime := s.startRuntime(s.login)
			runtime.bytes = 150 << 20
			s.startTask(runtime, "server").bytes = 300 << 20
			shell := s.startTask(runtime, "sh")
			build := s.fork(shell, "make")
			job := []*simulated{s.fork(shell, "orphan"), build, s.fork(build, "cc"), s.detach(s.fork(build, "daemon"))}
			for _, p := range job {
				p.bytes = 100 << 20
			}
			s.exit(shell)
			s.memory.left = 60 << 20
			s.step(time.Second)
			s.mustHaveEnded()

			s.memory.left = 49 << 20
			s.step(time.Second)
			s.mustHaveEnded(job...)
			if told := s.told(runtime); !strings.Contains(told, "(PID 6, 4 processes, 400 MiB), because the machine was about to run out of memory (49 MiB left of 1000 MiB)") {
				t.Errorf("the model is told %q", told)
			}
		})
	}
}

func TestPressureThatIsNotFromJobsIsLoggedOnce(t *testing.T) {
	for _, hog := range []string{"runtime", "helper", "user", "database"} {
		t.Run(hog, func(t *testing.T) {
			s := newSimulation(t, topology.Linux, protectsDatabase)
			runtime := s.startRuntime(s.login)
			s.startTask(runtime, "server").bytes = 300 << 20
			hogs := map[string]*simulated{
				"runtime": runtime, "helper": s.startHelper(runtime), "user": s.fork(s.login, "firefox"), "database": s.startTask(runtime, "database"),
			}
			hogs[hog].bytes = 650 << 20
			s.memory.left = 10 << 20
			s.step(time.Second)
			s.step(time.Minute)
			s.mustHaveEnded()
			if log := events(t); strings.Count(log, "pressure: ") != 1 {
				t.Errorf("the log has %q", log)
			}
		})
	}
}

func TestWithoutRescueItOnlyLogs(t *testing.T) {
	for _, c := range []struct{ system, configuration, why string }{
		{topology.Linux, "rescue = false", "rescue is off"},
		{topology.Linux, "rescue = 'no'", "rescue is off"},
		{topology.Linux, "[[protcet]]\nname = 'hog'", "the configuration is broken"},
		{topology.Darwin, "", "rescue is off"},
		{topology.Windows, "", "rescue is off"},
	} {
		t.Run(c.system, func(t *testing.T) {
			s := newSimulation(t, c.system, c.configuration)
			runtime := s.startRuntime(s.login)
			s.startHelper(runtime)
			s.startTask(runtime, "hog").bytes = 900 << 20
			s.memory.left = 10 << 20
			s.step(time.Second)
			s.exit(runtime)
			s.step(time.Second)
			s.mustHaveEnded()
			if log := events(t); !strings.Contains(log, "left_job: ") || !strings.Contains(log, "left_helpers: ") || strings.Count(log, c.why) != 2 {
				t.Errorf("the log has %q", log)
			}
		})
	}
}

func TestASettingThatIsBrokenOrNewerDoesNotStopCleanUp(t *testing.T) {
	for _, configuration := range []string{"[limits]\nmemory = 'lots'", "version = 2\nnovelty = true", "leftovers = 1"} {
		s := newSimulation(t, topology.Linux, configuration)
		runtime := s.startRuntime(s.login)
		helper := s.startHelper(runtime)
		s.startTask(runtime, "server")
		s.step(time.Second)
		s.exit(runtime)
		s.step(time.Second)
		s.mustHaveEnded(helper)
	}
}

func TestTheLastGoodSettingsHoldWhileTheFileIsBroken(t *testing.T) {
	s := newSimulation(t, topology.Linux, "[[protect]]\nname = 'database'")
	runtime := s.startRuntime(s.login)
	helper := s.startHelper(runtime)
	database := s.startHelper(runtime)
	database.Name = "database"
	s.step(time.Second)
	testenv.Must(t, os.WriteFile(filepath.Join(os.Getenv("HOME"), "guardctl", "config.toml"), []byte("[[protect"), 0o600))
	s.exit(runtime)
	s.step(time.Minute)
	s.mustHaveEnded(helper)
}

func TestAJobInAPersistentShellIsStoppedWithoutTheShell(t *testing.T) {
	s := newSimulation(t, topology.Linux, "[limits]\nmemory = '100MiB'")
	runtime := s.startRuntime(s.login)
	shell := s.detach(s.fork(s.detach(s.fork(s.processes[1], "tmux")), "bash"))
	s.call(runtime, shell)
	for _, name := range []string{"server", "hog"} {
		job := s.fork(shell, name)
		job.PGID = job.PID
	}
	hog := s.processes[s.lastPID]
	hog.bytes = 200 << 20
	s.step(time.Second)
	s.mustHaveEnded(hog)
}

func TestAKillByTheKernelIsReported(t *testing.T) {
	s := newSimulation(t, topology.Linux, "")
	runtime := s.startRuntime(s.login)
	hog := s.startTask(runtime, "hog")
	hog.bytes = 500 << 20
	s.memory.left = 400 << 20
	s.step(time.Second)
	s.exit(hog)
	s.memory.oomKills++
	s.step(time.Second)
	if told := s.told(runtime); !strings.Contains(told, "the kernel killed a process, probably your hog") {
		t.Errorf("the model is told %q", told)
	}

	s.step(time.Minute)
	s.exit(runtime)
	s.memory.oomKills++
	s.step(0)
	if death := (ledger.Ledger{}).Reader()(model.SessionQuery{})[0].Death; !death.OutOfMemory || death.Signal != "KILL" {
		t.Errorf("the death on record is %+v", death)
	}
}
