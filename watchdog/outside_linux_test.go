package watchdog_test

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/system/procfs"
	"github.com/guardctl/guardctl/topology"
	"github.com/guardctl/guardctl/watchdog/isolation"
)

const harmlessCall = `{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"Bash","tool_input":{"command":"ls"}}`

func (s *session) callWatchingHook() {
	s.do(order{Run: []string{guardctl(s.tb), "hook", "claude-code", "--watch"}, Stdin: harmlessCall})
}

func watchers() (pids []int) {
	for _, p := range topology.Live(topology.Options{RuntimePID: os.Getpid()}).All() {
		if p.IsWatcher() {
			pids = append(pids, p.PID())
		}
	}
	return pids
}

// confinement shows the firewall, and for an ordinary user Landlock too.
func confinement(pid int) string {
	lines := strings.Split(procfs.Text(procfs.Dir(pid)+"/status"), "\n")
	isOther := func(line string) bool {
		return !strings.HasPrefix(line, "Seccomp") && !strings.HasPrefix(line, "NoNewPrivs")
	}
	return strings.Join(slices.DeleteFunc(lines, isOther), "; ")
}

func TestWatcherStartsOutsideAndStays(t *testing.T) {
	const run, boundary = "guardctl run -- ", "guardctl exec --isolate landlock --ephemeral -- "
	for name, wrapper := range map[string]string{"run": run, "exec": boundary, "run in exec": boundary + run, "exec in run": run + boundary} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			claude := standInNamed(t, "claude")
			if !isolated(t) {
				return
			}
			if err := isolation.Probe(t.Context(), guardctl(t), isolation.Landlock); err != nil && name != "run" {
				testenv.Unavailable(t, err.Error())
			}
			// Only the hook's environment says where the state is.
			s := newSession(t, "sh", "-c", "exec env -u XDG_STATE_HOME "+wrapper+`env XDG_STATE_HOME="$XDG_STATE_HOME" claude runtime`).asOrdinaryUser().start()
			s.callWatchingHook()
			started := watchers()
			if len(started) != 1 {
				t.Fatalf("the watchers are %v\n%s", started, s.stderr())
			}
			if got, want := confinement(started[0]), confinement(os.Getpid()); got != want {
				t.Errorf("the watcher has %s, want %s", got, want)
			}

			// Another session gives it a reason to stay.
			other := newSession(t, claude, "runtime").asOrdinaryUser()
			other.cmd.Env = s.cmd.Env
			other.start().callWatchingHook()
			task := s.background()
			kill(t, s.runtime.PID, syscall.SIGKILL)
			_ = s.cmd.Wait()
			awaitEnd(t, "the task", task)
			if got := watchers(); !slices.Equal(got, started) {
				t.Errorf("the watchers were %v, and are %v\n%s", started, got, s.stderr())
			}
		})
	}
}
