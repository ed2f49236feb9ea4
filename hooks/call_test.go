package hooks

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
)

func read(tb testing.TB, runtime string, payload []byte) Call {
	tb.Helper()
	call, err := Read(runtime, bytes.NewReader(payload))
	if err != nil {
		tb.Fatal(err)
	}
	return call
}

// recorded returns the payloads by file name, which begins with the sender's.
func recorded(tb testing.TB) map[string][]byte {
	tb.Helper()
	paths, _ := filepath.Glob("../testdata/payloads/*.json")
	if len(paths) == 0 {
		tb.Fatal("no payloads")
	}
	payloads := map[string][]byte{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		payloads[filepath.Base(path)] = content
	}
	return payloads
}

func TestRecordedPayloads(t *testing.T) {
	for file, payload := range recorded(t) {
		sender, _, _ := strings.Cut(file, ".")
		hooks := []string{sender}
		if sender == "grok" || sender == "cursor" || sender == "copilot" || sender == "code-puppy" {
			hooks = append(hooks, "claude-code", "cursor") // whose hook files it loads
		}
		for _, hook := range hooks {
			windowsStyle := append([]byte("\ufeff"), bytes.ReplaceAll(payload, []byte("\n"), []byte("\r\n"))...)
			for _, call := range []Call{read(t, hook, payload), read(t, hook, windowsStyle)} {
				if call.Err != nil || len(call.Requests) != 1 {
					t.Fatalf("%s to %s: %+v, %v", file, hook, call.Requests, call.Err)
				}
				r := call.Requests[0]
				if r.Kind != model.KindShell || r.Text != "touch marker" || r.Runtime != sender || call.Runtime != sender {
					t.Errorf("%s to %s: %+v", file, hook, r)
				}
				if r.Dir != "/home/user/project" && sender != "pi" && sender != "opencode" {
					t.Errorf("%s: the directory is %q", file, r.Dir)
				}
				if ownGroup := !strings.Contains(file, "mcp") && sender != "cursor"; r.OwnGroup != ownGroup {
					t.Errorf("%s: OwnGroup is %v", file, r.OwnGroup)
				}
			}
		}
	}
}

func TestLongCommandsArriveWhole(t *testing.T) {
	command := strings.Repeat("echo \"a\"\n", 10_000) + "kill 1"
	for _, runtime := range Runtimes() {
		if call := read(t, runtime, Sample(runtime, command, "/")); len(call.Requests) != 1 || call.Requests[0].Text != command {
			t.Errorf("%s: %d requests, %v", runtime, len(call.Requests), call.Err)
		}
	}
}

func TestDialectComesFromTheTool(t *testing.T) {
	t.Setenv("SHELL", "/bin/bash")
	t.Setenv("CLAUDE_CODE_SHELL", "")
	for tool, want := range map[string]model.Dialect{"Bash": model.Bash, "Monitor": model.Bash, "PowerShell": model.PowerShell} {
		call := read(t, "claude-code", []byte(`{"tool_name":"`+tool+`","tool_input":{"command":"Stop-Process -Name node"}}`))
		if got := call.Requests[0].Dialect; got != want {
			t.Errorf("%s speaks %s, want %s", tool, got, want)
		}
	}
}

func TestUnreadableAndIrrelevantPayloads(t *testing.T) {
	for _, c := range []struct{ runtime, payload, problem string }{
		{"claude-code", `{}`, "names no tool"},
		{"claude-code", `{"tool_name":"Bash","tool_input":{"command":null}}`, "no command"},
		{"grok", `{"toolName":"run_terminal_command","toolInput":"{\"command\":\"a","toolInputTruncated":true}`, "cut"},
		{Generic, `{"command":"kill 1"}`, `no "text"`},
		{Generic, `{"version":2,"text":""}`, "version 2"},
		{Generic, `{"kind":"signal","pid":"1"}`, `"pid" cannot be a JSON string`},
		{"claude-code", `{"tool_name":"Read","tool_input":{"file_path":"kill"}}`, ""},
		{"claude-code", `{"hook_event_name":"Stop"}`, ""},
		{"claude-code", `{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":"kill 1"}}`, ""},
	} {
		call := read(t, c.runtime, []byte(c.payload))
		if len(call.Requests) > 0 || (call.Err == nil) != (c.problem == "") || call.Err != nil && !strings.Contains(call.Err.Error(), c.problem) {
			t.Errorf("%s: %v, %v; want no request and the problem %q", c.payload, call.Requests, call.Err, c.problem)
		}
	}
	if _, err := Read("claude", strings.NewReader("{}")); err == nil || !strings.Contains(err.Error(), "claude-code") {
		t.Errorf("an unknown runtime: %v", err)
	}
}

func TestReplies(t *testing.T) {
	const reason = "Blocked: \"a\"\n<b>"
	for _, runtime := range append(Runtimes(), Generic) {
		payload := Sample(runtime, "kill 1", "/")
		if runtime == Generic {
			payload = []byte(`{"version":1,"text":"kill 1"}`)
		}
		call := read(t, runtime, payload)
		if len(call.Requests) != 1 || call.Requests[0].Text != "kill 1" || call.Runtime != runtime {
			t.Fatalf("%s: its sample reads as %+v", runtime, call)
		}

		var stdout, stderr bytes.Buffer
		status := call.Reply(model.Decision{Verdict: model.Deny, Reason: reason}, &stdout, &stderr)
		if got, denied := Denial(stdout.Bytes(), stderr.Bytes(), status); !denied || got != reason || !json.Valid(stdout.Bytes()) {
			t.Errorf("%s: a denial is status %d, %q, %q", runtime, status, &stdout, &stderr)
		}

		stdout.Reset()
		stderr.Reset()
		status = call.Reply(model.Decision{Verdict: model.Allow, Warnings: []string{"no log\x1b"}}, &stdout, &stderr)
		silence := map[string]string{"cursor": `{"permission":"allow"}` + "\n"}[runtime]
		if status != 0 || stdout.String() != silence || !strings.Contains(stderr.String(), "no log") || strings.Contains(stderr.String(), "\x1b") {
			t.Errorf("%s: no objection is status %d, %q, %q", runtime, status, &stdout, &stderr)
		}
	}
}

func TestJudgeStopsAtTheFirstDenial(t *testing.T) {
	call := read(t, "claude-code", []byte(`{"tool_name":"mcp__a__kill","tool_input":{"pids":[1,2,3]}}`))
	decision := call.Judge(func(r model.Request) model.Decision {
		return model.Decision{Request: r, Verdict: map[bool]model.Verdict{true: model.Deny, false: model.Allow}[r.PID == 2], Warnings: []string{"w"}}
	})
	if !decision.Denied() || decision.Request.PID != 2 || len(decision.Warnings) != 2 {
		t.Errorf("%+v", decision)
	}
}

func TestDoesNotLinkOPA(t *testing.T) {
	out, err := exec.Command(testenv.Need(t, "go"), "list", "-deps", ".").CombinedOutput()
	if err != nil || bytes.Contains(out, []byte("open-policy-agent")) {
		t.Errorf("%v\n%s", err, out)
	}
}

func FuzzRead(f *testing.F) {
	for _, payload := range recorded(f) {
		f.Add(payload)
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		for _, runtime := range []string{"claude-code", "opencode", Generic} {
			if call := read(t, runtime, payload); call.Err != nil && len(call.Requests) > 0 {
				t.Error("an unreadable payload has requests")
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	payload := recorded(b)["claude-code.json"]
	for b.Loop() {
		read(b, "claude-code", payload)
	}
}
