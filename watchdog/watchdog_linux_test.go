package watchdog_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/store/decisionlog"
)

// bothWays runs a test, isolated, with and without the firewall.
func bothWays(t *testing.T, test func(t *testing.T, flags string)) {
	t.Parallel()
	if isolated(t) {
		t.Run("firewall", func(t *testing.T) { test(t, "") })
		t.Run("alone", func(t *testing.T) { test(t, "--no-firewall") })
	}
}

func TestInvisibleWhileAllIsWell(t *testing.T) {
	bothWays(t, func(t *testing.T, flags string) {
		const observe = `cat; cat <&3; ls /proc/self/fd; pwd; umask; ulimit -n; env | grep -v GUARDCTL_SUPERVISOR | sort;` +
			`grep -E '^Sig(Ign|Blk)' /proc/self/status; printf '[%s]' "$0" "$@"; echo oops >&2; exit 42`
		s := newSession(t, "sh")
		s.write("extra", "on descriptor 3\n")
		see := func(prefix string) string {
			script := `umask 27; ulimit -Sn 200; trap '' HUP; echo piped | ` + prefix + ` sh -c "$0" zero 'a b' '' --restart 3<extra 2>&1; echo $?`
			cmd := exec.Command("sh", "-c", script, observe)
			cmd.Dir, cmd.Env = s.cmd.Dir, s.cmd.Env
			return string(must(cmd.CombinedOutput()))
		}
		if got, want := see("guardctl run --restart 1 "+flags+" --"), see(""); got != want || !strings.HasSuffix(want, "oops\n42\n") {
			t.Errorf("got:\n%s\nwithout guardctl:\n%s", got, want)
		}
	})
}

func TestBrokenPipeIsANormalEnd(t *testing.T) {
	bothWays(t, func(t *testing.T, flags string) {
		s := newSession(t, "sh", "-c", "guardctl run --restart 1 "+flags+" -- yes | head -1").launch()
		s.wantStatus(0)
		s.wantSilence()
	})
}

func TestNormalExitLeavesDaemonsAlone(t *testing.T) {
	bothWays(t, func(t *testing.T, flags string) {
		for _, status := range []int{0, 1, 130, 255} {
			s := startRuntime(t, flags+" --restart 3")
			daemon := s.daemon("sleep 300")
			s.exit(status)
			s.wantStatus(status)
			s.wantSilence()
			if !running(daemon) {
				t.Errorf("status %d ended the daemon", status)
			}
		}
	})
}

func TestKillIsReportedAndOrphansEnd(t *testing.T) {
	bothWays(t, func(t *testing.T, flags string) {
		neighbour := startRuntime(t, flags)
		neighbours := neighbour.daemon("sleep 300")
		s := startRuntime(t, flags)
		s.write("tidy", "#!/bin/sh\ntrap 'echo >tidied; exit' TERM; echo >ready; while :; do sleep 300 & wait; done")
		orphans := []int{
			s.background(), s.daemon("env -i setsid sleep 300"), s.daemon("./tidy"),
			s.daemon(`sh -c "trap '' TERM; echo >deaf; while :; do sleep 1; done"`),
		}
		s.sh("until [ -e ready ] && [ -e deaf ]; do sleep 0.01; done; kill -STOP %d", orphans[2])

		kill(t, s.runtime.PID, syscall.SIGKILL)
		s.wantStatus(137)
		s.wantStderr(fmt.Sprintf("stand-in (PID %d) was killed by SIGKILL", s.runtime.PID), fmt.Sprintf("sleep (%d)", orphans[1]))
		for _, pid := range orphans {
			if running(pid) {
				t.Errorf("%q is still running", process(pid).Argv())
			}
		}
		if _, err := os.Stat(s.home + "/tidied"); err != nil {
			t.Error("an orphan had no chance to tidy up")
		}
		if !running(neighbours) || !running(neighbour.runtime.PID) {
			t.Error("another agent's processes were ended")
		}
		if got := s.events(); got != "killed" {
			t.Errorf("logged %q", got)
		}
	})
}

func TestReportShowsTheLastDecisions(t *testing.T) {
	if !isolated(t) {
		return
	}
	s := startRuntime(t, "")
	s.sh("cp /bin/sh 'x\x1b[2J'; ./x*2J -c 'kill %d'", s.runtime.PID)
	kill(t, s.runtime.PID, syscall.SIGTERM)
	s.wantStatus(143)
	s.wantStderr("the last decisions", fmt.Sprintf("kill(%d, TERM)", s.runtime.PID))
	if strings.Contains(s.stderr(), "\x1b") {
		t.Errorf("a process name drives the terminal: %q", s.stderr())
	}
}

func TestSharedDaemonIsSpared(t *testing.T) {
	standInNamed(t, "codex")
	bothWays(t, func(t *testing.T, flags string) {
		s := startRuntime(t, flags)
		daemon := s.daemon("codex launcher 0 stand-in server app-server --managed-daemon")
		task := s.daemon("sleep 300")
		eventually(t, "the daemon has started", func() bool { return process(daemon).Name() == "codex" })
		kill(t, s.runtime.PID, syscall.SIGKILL)
		s.wantStatus(137)
		s.wantStderr(fmt.Sprintf("spared what others may be using: codex (%d)", daemon))
		if !running(daemon) || running(task) || strings.Contains(s.stderr(), "running: stand-in") {
			t.Errorf("daemon running: %v, task running: %v\n%s", running(daemon), running(task), s.stderr())
		}
	})
}

func TestInheritedChildrenAreNotOrphans(t *testing.T) {
	bothWays(t, func(t *testing.T, flags string) {
		s := newSession(t, "sh", "-c", "sleep 300 >/dev/null & echo $! >sibling; exec guardctl run "+flags+" -- stand-in runtime").start()
		var sibling int
		must(fmt.Sscan(s.sh("cat sibling").Output, &sibling))
		task := s.daemon("sleep 300")
		kill(t, s.runtime.PID, syscall.SIGKILL)
		s.wantStatus(137)
		if !running(sibling) || running(task) {
			t.Errorf("sibling running: %v, task running: %v", running(sibling), running(task))
		}
	})
}

func TestRestartBacksOffAndGivesUp(t *testing.T) {
	bothWays(t, func(t *testing.T, flags string) {
		argv := append([]string{guardctl(t), "run", "--restart", "2", "--resume", `cd . && X=1 stand-in runtime 'a b'`}, strings.Fields(flags)...)
		s := newSession(t, append(argv, "stand-in", "runtime")...).start()
		for _, pause := range []time.Duration{500 * time.Millisecond, time.Second} {
			killed := time.Now()
			kill(t, s.runtime.PID, syscall.SIGKILL)
			p := process(s.awaitGreeting().runtime.PID)
			if waited := time.Since(killed); waited < pause {
				t.Errorf("restarted after %v, want %v", waited, pause)
			}
			if p.PPID() != s.cmd.Process.Pid || p.CommandLine() != "stand-in runtime a b" || p.Env()["X"] != "1" {
				t.Errorf("resumed as %q below %d", p.Argv(), p.PPID())
			}
			if flags == "" {
				wantRefused(s, p.PID(), "runtime")
			}
		}
		kill(t, s.runtime.PID, syscall.SIGTERM)
		s.wantStatus(143)
		if got, want := s.events(), "killed restart killed restart killed gave_up"; got != want {
			t.Errorf("logged %q, want %q", got, want)
		}
	})
}

func TestRestartShowsNoSecret(t *testing.T) {
	// The password is long enough to straddle the cut in the message.
	resume := "stand-in runtime https://me:" + strings.Repeat("hunter2", 20) + "@host"
	for name, c := range map[string]struct {
		flags []string
		want  string
	}{
		"the same command":    {nil, "--token ***"},
		"a command to resume": {[]string{"--resume", resume}, "https://me:***@host"},
	} {
		t.Run(name, func(t *testing.T) {
			if !isolated(t) {
				return
			}
			run := []string{guardctl(t), "run", "--restart", "1"}
			s := newSession(t, slices.Concat(run, c.flags, []string{"stand-in", "runtime", "--token", "two hunter2"})...).start()
			kill(t, s.runtime.PID, syscall.SIGKILL)
			s.awaitGreeting().exit(0)
			s.wantStderr("restart 1 of 1", c.want)
			logged := must(json.Marshal(s.logged(decisionlog.KindWatchdog)))
			if all := s.stderr() + string(logged); strings.Contains(all, "hunter2") {
				t.Errorf("the secret shows:\n%s", all)
			}
		})
	}
}

func TestKillBehindALauncherIsNoticed(t *testing.T) {
	if !isolated(t) {
		return
	}
	s := newSession(t, underRun(t, "--no-firewall --restart 1", "sh", "-c", "stand-in runtime; exit $?")...).start()
	kill(t, s.runtime.PID, syscall.SIGKILL)
	s.awaitGreeting().exit(0)
	s.wantStatus(0)
	s.wantStderr("exited with status 137, which stands for SIGKILL")

	if kernelVersion() < 615 {
		return
	}
	s = newSession(t, underRun(t, "", "stand-in", "launcher", "0", "stand-in", "runtime")...).start()
	s.callHook()
	eventually(t, "the watchdog follows the runtime", func() bool {
		return strings.Contains(s.sh("cat /proc/%d/fdinfo/*", s.cmd.Process.Pid).Output, fmt.Sprintf("Pid:\t%d\n", s.runtime.PID))
	})
	kill(t, s.runtime.PID, syscall.SIGTERM)
	s.wantStatus(1)
	s.wantStderr("the runtime that it launched was killed by SIGTERM")
}

func TestUserCanStopTheWatchdog(t *testing.T) {
	bothWays(t, func(t *testing.T, flags string) {
		for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP} {
			for _, sign := range []int{1, -1} { // the process, and its group
				s := startRuntime(t, flags+" --restart 3")
				kill(t, sign*s.cmd.Process.Pid, signal)
				s.wantStatus(128 + int(signal))
				if strings.Contains(s.events(), "restart") {
					t.Errorf("restarted after %v", signal)
				}
			}
		}

		s := startRuntime(t, flags+" --restart 3")
		kill(t, s.cmd.Process.Pid, syscall.SIGKILL)
		awaitEnd(t, "the agent", s.runtime.PID)

		s = newSession(t, underRun(t, flags+" --restart 9", "sh", "-c", "kill -9 $$")...).launch()
		eventually(t, "it backs off", func() bool { return strings.Contains(s.stderr(), "restart 2 of 9") })
		kill(t, s.cmd.Process.Pid, syscall.SIGTERM)
		s.wantStatus(137)
	})
}

func TestBadInputIsRefusedBeforeAnythingStarts(t *testing.T) {
	for want, args := range map[string][]string{
		"no agent is named":     {},
		"not found":             {"--", "no-such-agent"},
		"permission denied":     {"--", "/dev/null"},
		"exec format error":     {"--", "./no-shebang"},
		"no such file":          {"--", "./no-interpreter"},
		"must be an integer":    {"--restart", "x", "--", "true"},
		"cannot be negative":    {"--restart=-1", "--", "true"},
		"no use without":        {"--resume", "true", "--", "true"},
		"not valid in sh":       {"--restart=1", "--resume", "agent 'oops", "--", "true"},
		"add --restart N":       {"--same-session", "--", "true"},
		"give one":              {"--restart=1", "--same-session", "--resume", "true", "--", "true"},
		"no runtime that":       {"--restart=1", "--same-session", "--", "true"},
		"it is not saved":       {"--restart=1", "--same-session", "--", "env", "codex", "exec", "--ephemeral"},
		"only Windows":          {"--deny-terminate", "--", "true"},
		"unknown flag: --resum": {"--resum", "--", "true"},
	} {
		s := newSession(t, append([]string{guardctl(t), "run", "--no-firewall"}, args...)...)
		s.write("no-shebang", "\x00")
		s.write("no-interpreter", "#!/no/such/shell\n")
		s.launch().wantStatus(125)
		s.wantStderr(want, "hint:")
	}
}

func TestFailedExecInsideTheFirewall(t *testing.T) {
	if !isolated(t) {
		return
	}
	s := newSession(t, underRun(t, "", "./agent")...)
	s.write("agent", "#!/no/such/shell\n")
	s.launch().wantStatus(125)
	s.wantStderr("cannot start agent: no such file", "#! line")
}
