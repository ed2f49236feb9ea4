package watchdog_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

// announce has the stand-in runtime ask the hook about a command, as Claude Code would.
func (s *session) announce(conversation, command string) {
	s.tb.Helper()
	payload := must(json.Marshal(map[string]any{
		"hook_event_name": "PreToolUse", "session_id": conversation, "cwd": s.home,
		"tool_name": "Bash", "tool_input": map[string]string{"command": command},
	}))
	if r := s.do(order{Run: []string{guardctl(s.tb), "hook", "claude-code"}, Stdin: string(payload)}); r.Status != 0 {
		s.tb.Fatalf("the hook refused %q: %s", command, r.Output)
	}
}

// beside prepares another command with the same home and directory.
func (s *session) beside(argv ...string) *session {
	other := newSession(s.tb, argv...)
	other.cmd.Dir = s.cmd.Dir
	other.cmd.Env = s.cmd.Env
	return other
}

func (s *session) killRuntime() {
	s.tb.Helper()
	if err := must(os.FindProcess(s.runtime.PID)).Kill(); err != nil {
		s.tb.Fatal(err)
	}
}

func (s *session) wantResumed(conversation string, flags ...string) (prompt string) {
	s.tb.Helper()
	argv := process(s.awaitGreeting().runtime.PID).Argv()
	if len(argv) < 5 || !slices.Equal(argv[1:4], []string{"--resume", conversation, "-p"}) || !slices.Equal(argv[5:], flags) {
		s.tb.Fatalf("resumed as %q\n%s", argv, s.stderr())
	}
	return argv[4]
}

func testSameSession(t *testing.T, flags string) {
	t.Helper()
	claude := standInNamed(t, "claude")
	kept := []string{"--append-system-prompt", strings.Repeat("long ", 100), "--token", "hunter2hunter2"}
	agent := slices.Concat([]string{claude, "--continue", "-p", "old prompt"}, kept)
	s := newSession(t, underRun(t, flags+" --restart 3 --same-session", agent...)...).start()
	s.announce("before-clear", "true")
	s.announce("mine", "./killer")
	neighbour := s.beside(claude, "-p", "other").start()
	neighbour.announce("neighbours", "make")
	neighbour.killRuntime()

	s.killRuntime()
	if prompt := s.wantResumed("mine", kept...); !strings.Contains(prompt, "`./killer`") || strings.Contains(prompt, "old prompt") {
		t.Errorf("the model is told %q", prompt)
	}
	s.killRuntime() // before it has called the hook
	s.wantResumed("mine", kept...)
	s.exit(0)
	s.wantStatus(0)
	s.wantStderr("session mine", "to resume the conversation", "--resume mine")
	if strings.Contains(s.stderr(), "hunter2") || strings.Contains(s.stderr(), "neighbours") {
		t.Errorf("the report has a secret, or another session:\n%s", s.stderr())
	}

	report := s.beside(guardctl(t), "why", "--json", "mi").launch()
	var got struct{ Session struct{ ID, Outcome string } }
	if err := report.replies.Decode(&got); err != nil || got.Session.ID != "mine" || !strings.HasSuffix(got.Session.Outcome, "killed") {
		t.Errorf("why says %+v, %v\n%s", got, err, report.stderr())
	}
}
