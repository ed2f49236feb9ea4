package hooks

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
)

// Neither runtime has been run. The payloads follow VS Code's source and Devin's documentation.
const (
	vsCodePayload = `{"timestamp":"2026-12-25T10:00:00.000Z","hook_event_name":"PreToolUse","session_id":"s1",` +
		`"transcript_path":"/t.jsonl","tool_name":%q,"tool_input":%s,"tool_use_id":"call_1","cwd":"/project"}`
	devinPayload = `{"hook_event_name":"PreToolUse","session_id":"s1","tool_name":%q,"tool_input":%s}`
)

func TestGuests(t *testing.T) {
	t.Setenv("DEVIN_PROJECT_DIR", "/project")
	for _, c := range []struct{ hook, format, tool, args, runtime, text string }{
		{"claude-code", vsCodePayload, "run_in_terminal", `{"command":"kill 7","isBackground":false}`, "vscode", "kill 7"},
		{"copilot", vsCodePayload, "run_in_terminal", `{"command":"kill 7","mode":"async"}`, "vscode", "kill 7"},
		{"claude-code", vsCodePayload, "send_to_terminal", `{"id":"a","command":"kill 7"}`, "vscode", "kill 7"},
		{"claude-code", vsCodePayload, "create_and_run_task", `{"task":{"command":"kill","args":["7"]}}`, "vscode", "kill 7"},
		{"claude-code", vsCodePayload, "create_file", `{"filePath":"/project/a","content":"x"}`, "vscode", "x"},
		{"claude-code", vsCodePayload, "mcp_srv_run", `{"command":"kill 7"}`, "vscode", "kill 7"},
		{"claude-code", devinPayload, "exec", `{"command":"kill 7","shell_id":"main"}`, "devin", "kill 7"},
		{"claude-code", devinPayload, "write_to_process", `{"shell_id":"main","text_input":"kill 7"}`, "devin", "kill 7"},
		{"claude-code", devinPayload, "write", `{"file_path":"/project/a","content":"x"}`, "devin", "x"},
		{"codex", devinPayload, "exec", `{"command":"kill 7"}`, "codex", "kill 7"},
	} {
		call := read(t, c.hook, fmt.Appendf(nil, c.format, c.tool, c.args))
		if call.Err != nil || len(call.Requests) != 1 {
			t.Fatalf("%s: %+v, %v", c.tool, call.Requests, call.Err)
		}
		if r := call.Requests[0]; r.Runtime != c.runtime || r.Text != c.text || r.Session != "s1" {
			t.Errorf("%s: %+v", c.tool, r)
		}
		var stdout, stderr bytes.Buffer
		status := call.Reply(model.Decision{Verdict: model.Deny, Reason: "Blocked: no"}, &stdout, &stderr)
		if status != 2 || !strings.Contains(stderr.String(), "Blocked: no") {
			t.Errorf("%s: a denial is status %d, %q", c.tool, status, &stderr)
		}
	}
}

func TestAgentsThatDevinStartedAreNoGuests(t *testing.T) {
	t.Setenv("DEVIN_PROJECT_DIR", "/project")
	for file, payload := range recorded(t) {
		sender, _, _ := strings.Cut(file, ".")
		switch sender {
		case "claude-code", "code-puppy", "copilot", "cursor", "grok":
			if got := read(t, "claude-code", payload).Runtime; got == "devin" || got == "vscode" {
				t.Errorf("%s is taken for %s's", file, got)
			}
		}
	}
}
