package isolation_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/watchdog/isolation"
)

func TestRuntimeSurvives(t *testing.T) {
	eachSetting(t, func(s setting) {
		// Each line is run by a command, with the runtime's PID in $0.
		for _, line := range []string{"kill -9 $0", "kill -9 0", "kill -9 $PPID", "kill -SEGV $PPID", "kill -STOP $PPID"} {
			runtime, out := s.standIn(fmt.Sprintf("{ %ssh -c '%s' $$; } 2>/dev/null; %secho alive", s.prefix(), line, s.prefix()))
			if got, err := out.ReadString('\n'); got != "alive\n" {
				s.Errorf("after %q: %q, %v", line, got, err)
			}
			if len(sockets(runtime.Process.Pid)) != 1 {
				s.Errorf("after %q: no boundary", line)
			}
		}
	})
}

func TestWhatCommandsSee(t *testing.T) {
	eachSetting(t, func(s setting) {
		outside := newSleeper()
		s.start(exec.CommandContext(s.Context(), "sh", "-c", "echo ready; exec "+string(outside)))
		eventually(s, "it runs", outside.running)
		seen := strings.Contains(s.output(s.shell(`cat /proc/[0-9]*/cmdline 2>/dev/null | tr '\0' ' '`)), string(outside))
		if seen != (s.Mechanism == isolation.Landlock) {
			s.Errorf("an outside process is visible: %v", seen)
		}
		if ids := strings.Fields(s.output(s.shell("cut -d' ' -f1,6 /proc/$$/stat"))); ids[0] != ids[1] {
			s.Errorf("process %s is in session %s, want its own", ids[0], ids[1])
		}
	})
}

func TestLaterCommandStopsEarlierServer(t *testing.T) {
	eachSetting(t, func(s setting) {
		server := newSleeper()
		pid := s.output(s.shell(string(server) + " >/dev/null 2>&1 & echo $!"))
		eventually(s, "the server runs", server.running)

		// Wrappers and other settings still lead to this runtime's boundary.
		for _, wrapper := range []string{"", "timeout 60 ", "nice ", "env -i ", "true | "} {
			s.output(exec.Command("bash", "-c", "("+wrapper+s.prefix()+"sh -c 'kill -0 "+pid+"' || exit; true) || exit; true"))
		}
		// Another runtime's does not.
		_, out := s.standIn(s.prefix() + "sh -c 'grep -qs [s]leep /proc/" + pid + "/cmdline && kill -0 " + pid + "' 2>/dev/null; echo $?")
		if status, _ := out.ReadString('\n'); status == "0\n" {
			s.Error("another runtime's command reached the server")
		}
		s.output(s.shell("kill " + pid))
		eventually(s, "the server has gone", server.gone)
	})
}

// stubborn starts a sleeper that ignores SIGTERM, in a session of its own and without a parent.
func stubborn(s sleeper) string { return `(trap "" TERM; setsid ` + string(s) + ` >/dev/null 2>&1 &)` }

func TestBoundaryEndsWithRuntime(t *testing.T) {
	eachSetting(t, func(s setting) {
		daemon, mcp, outside := newSleeper(), newSleeper(), newSleeper()
		ephemeral := s
		ephemeral.Ephemeral = true
		runtime, _ := s.standIn(fmt.Sprintf("exec 2>/dev/null; %ssh -c '%s'\n%s%s &\n%s &", s.prefix(), stubborn(daemon), ephemeral.prefix(), mcp, outside))
		eventually(s, "all run", func() bool { return daemon.running() && mcp.running() && outside.running() })

		testenv.Must(s, runtime.Process.Kill())
		eventually(s, "the boundaries have gone", func() bool { return daemon.gone() && mcp.gone() && len(sockets(runtime.Process.Pid)) == 0 })
		if outside.gone() {
			s.Error("a process outside the boundary was ended")
		}
	})
}

func TestEverythingIsAskedToEndFirst(t *testing.T) {
	eachSetting(t, func(s setting) {
		// The shell in the middle outlives SIGTERM, so its child is not adopted in time.
		testenv.Must(s, os.WriteFile("child", []byte("trap ': >asked; exit' TERM; echo ready; sleep 300 & wait"), 0o600))
		runtime, out := s.standIn(s.prefix() + "sh -c 'trap : TERM; sh child; true' 2>/dev/null")
		_, err := out.ReadString('\n')
		testenv.Must(s, err)
		testenv.Must(s, runtime.Process.Kill())
		rest(s, out)
		_, err = os.Stat("asked")
		testenv.Must(s, err)
	})
}

func TestEphemeralEndsWithCommand(t *testing.T) {
	eachSetting(t, func(s setting) {
		s.Ephemeral = true
		daemon := newSleeper()
		cmd := s.shell(stubborn(daemon) + "; echo ready; read line")
		input, err := cmd.StdinPipe()
		testenv.Must(s, err)
		s.start(cmd)
		eventually(s, "the daemon runs", daemon.running)
		fmt.Fprintln(input)
		testenv.Must(s, cmd.Wait())
		if daemon.running() || len(sockets(os.Getpid())) > 0 {
			s.Error("the boundary outlived its command")
		}
	})
}

func TestTimeoutEndsTheCommandsTree(t *testing.T) {
	eachSetting(t, func(s setting) {
		server := newSleeper()
		s.output(s.shell(string(server) + " >/dev/null 2>&1 &"))
		for _, wrapper := range []string{"", "nice "} {
			for _, s.Ephemeral = range []bool{false, true} {
				for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
					for _, group := range []int{1, -1} {
						child := newSleeper()
						cmd := exec.Command("sh", "-c", "exec "+wrapper+s.prefix()+"sh -c '"+string(child)+" & echo ready; wait'")
						cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
						s.start(cmd)
						eventually(s, "the child runs", child.running)
						testenv.Must(s, syscall.Kill(group*cmd.Process.Pid, sig))
						_ = cmd.Wait()
						eventually(s, fmt.Sprintf("%v has ended the child of %q", sig, cmd.Args), child.gone)
					}
				}
			}
		}
		if server.gone() {
			s.Error("an earlier command's server was ended")
		}
	})
}

func TestKeeperIsNoDescendantOfTheFirstCommand(t *testing.T) {
	eachSetting(t, func(s setting) {
		cmd := s.shell("echo ready; exec sleep 300")
		s.start(cmd)
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.keeper()))
		testenv.Must(s, err)
		if !strings.Contains(string(status), "PPid:\t1\n") {
			s.Errorf("the keeper is not an orphan:\n%s", status)
		}
	})
}

func (s setting) keeper() int {
	s.Helper()
	keepers := findProcesses(fmt.Sprintf("guardctl boundary keeper %s /run/user/%d/guardctl/%d-", s.Mechanism, os.Getuid(), os.Getpid()))
	if len(keepers) != 1 {
		s.Fatalf("keepers: %v, want one", keepers)
	}
	return keepers[0]
}

func TestConcurrentFirstCalls(t *testing.T) {
	eachSetting(t, func(s setting) {
		var calls sync.WaitGroup
		parents := make([]string, 30)
		for i := range parents {
			calls.Go(func() {
				out, err := s.shell("echo $PPID $(readlink /proc/self/ns/pid)").CombinedOutput()
				parents[i] = fmt.Sprint(string(out), err)
			})
		}
		calls.Wait()
		s.keeper()
		for _, parent := range parents {
			if parent != parents[0] || !strings.HasSuffix(parent, "<nil>") {
				s.Errorf("one command saw %q, and another %q", parents[0], parent)
			}
		}
	})
}

func TestKilledKeeperIsReplaced(t *testing.T) {
	eachSetting(t, func(s setting) {
		command := newSleeper()
		cmd := s.shell("echo ready; exec " + string(command))
		s.start(cmd)
		testenv.Must(s, syscall.Kill(s.keeper(), syscall.SIGKILL))
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != isolation.StatusCannotStart {
			s.Errorf("ended with %v", cmd.ProcessState)
		}
		eventually(s, "the command has gone", command.gone)
		eventually(s, "a new boundary serves", func() bool { return s.shell("true").Run() == nil })
	})
}

func TestNested(t *testing.T) {
	eachSetting(t, func(s setting) {
		whole := s
		whole.Ephemeral = true
		if got := s.output(whole.shell(s.prefix() + "echo inner")); got != "inner" {
			s.Errorf("got %q", got)
		}
	})
}
