package watchdog_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestSameSession(t *testing.T) {
	standInNamed(t, "claude")
	bothWays(t, testSameSession)
}

// With the launcher gone, the runtime must end too, or two processes would have one conversation.
func TestSameSessionBehindALauncher(t *testing.T) {
	standInNamed(t, "claude")
	bothWays(t, func(t *testing.T, flags string) {
		s := newSession(t, underRun(t, flags+" --restart 1 --same-session", "stand-in", "launcher", "0", "claude", "-p", "old")...).start()
		s.announce("mine", "true")
		first := s.runtime.PID
		kill(t, process(first).PPID(), syscall.SIGKILL)
		s.wantResumed("mine")
		if running(first) {
			t.Error("the first runtime is still there")
		}
	})
}

func TestSameSessionWithNothingToResume(t *testing.T) {
	standInNamed(t, "claude")
	if !isolated(t) {
		return
	}
	first := []string{"claude", "-p", "old"}
	s := newSession(t, underRun(t, "--no-firewall --restart 2 --same-session", first...)...).start()
	wantFirstCommand := func(because string) {
		t.Helper()
		if got := process(s.awaitGreeting().runtime.PID).Argv(); !slices.Equal(got, first) {
			t.Fatalf("started %q", got)
		}
		s.wantStderr(because)
	}
	s.killRuntime()
	wantFirstCommand("no conversation of it is on record")

	s.do(order{Run: []string{guardctl(t), "hook", "claude-code", "--start"}, Stdin: `{"hook_event_name":"SessionStart","session_id":"empty"}`})
	s.killRuntime()
	s.wantResumed("empty")
	s.exit(1)
	wantFirstCommand("had not saved that conversation")
	s.exit(1)
	s.wantStatus(1)
}

func TestWhyNamesThePeer(t *testing.T) {
	standInNamed(t, "claude")
	if !isolated(t) {
		return
	}
	s := newSession(t, standInNamed(t, "claude"), "--verbose", "old")
	s.start().announce("victim", "sleep 300")
	why := func(args string) string { return s.sh("guardctl why %s 2>&1; echo status $?", args).Output }
	for args, want := range map[string]string{"": "No session is known", "vic": "is still running", "nobody": "status 2", "a b": "one session at most"} {
		if got := why(args); !strings.Contains(got, want) {
			t.Errorf("why %s: %s", args, got)
		}
	}
	task := s.daemon(fmt.Sprintf("env CLAUDE_PID=%d sleep 300", s.runtime.PID))
	peer := s.beside(standInNamed(t, "claude"), "-p", "other").start()
	peer.announce("peer", fmt.Sprint("kill -9 ", s.runtime.PID))
	s.killRuntime()
	awaitEnd(t, "the victim", s.runtime.PID)

	got := peer.sh("guardctl why").Output
	for _, want := range []string{"session victim", fmt.Sprintf("likely:\n  `kill -9 %d` of session peer", s.runtime.PID), fmt.Sprintf("sleep (%d)", task)} {
		if !strings.Contains(got, want) {
			t.Errorf("the report lacks %q:\n%s", want, got)
		}
	}
	if want := "  cd " + s.home + " && claude --resume victim --verbose\n"; !strings.HasSuffix(got, want) {
		t.Errorf("the report does not end with %q:\n%s", want, got)
	}
}

func TestWatcherAndPersonalProgramsOutliveAKill(t *testing.T) {
	bothWays(t, func(t *testing.T, flags string) {
		s := startRuntime(t, flags)
		s.write("watch", "while :; do sleep 1; done")
		s.sh("cp /bin/sh guardctl; cp /bin/sleep ssh-agent")
		kept := map[string]int{
			"guardctl":  s.daemon("setsid " + filepath.Join(s.home, "guardctl") + " watch"),
			"ssh-agent": s.daemon("setsid ./ssh-agent 300"),
			"sleep":     s.daemon("env TMUX_PANE=%7 sleep 300"),
		}
		for name, pid := range kept {
			eventually(t, name+" has started", func() bool { return process(pid).Name() == name })
		}
		task := s.daemon("sleep 300")
		s.killRuntime()
		s.wantStatus(137)
		for name, pid := range kept {
			if !running(pid) {
				t.Errorf("%s was ended\n%s", name, s.stderr())
			}
		}
		if running(task) || strings.Contains(s.stderr(), "guardctl (") {
			t.Errorf("the task is running, or the watcher is reported:\n%s", s.stderr())
		}
	})
}

func TestFullScreenAgentDoesNotHideTheReport(t *testing.T) {
	if !isolated(t) {
		return
	}
	s := openShell(t)
	s.write("agent", `printf '\033[2J\033[3J'; echo ready $$; read line`)
	s.press("guardctl run --no-firewall --restart 1 -- dash agent\n")
	kill(t, s.expectPID(), syscall.SIGKILL)
	s.expectPID()
	s.press("done\n")
	s.expect(`(?s)earlier in this run.*was killed by SIGKILL`)
	s.expectStatus(0)
}
