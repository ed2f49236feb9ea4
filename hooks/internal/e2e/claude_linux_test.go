package e2e

import (
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/agenttest"
)

func TestClaudeCodeDiesUnguarded(t *testing.T) {
	withAgent(t, "claude-code", func(t *testing.T, a *agenttest.Agent) {
		if session := a.Run(a.Shell(selfKill+"; sleep 5"), a.Shell("touch survived")); session.Finished || !exists(a, "ran") || exists(a, "survived") {
			t.Errorf("%+v", session)
		}
	})
}

func TestClaudeCodeWithInlineSettings(t *testing.T) {
	withAgent(t, "claude-code", func(t *testing.T, a *agenttest.Agent) {
		alone := filepath.Join(t.TempDir(), `it's "a" $HOME`, "guardctl") // with no guardhook beside it
		a.Must("install", "-D", filepath.Join(bin(t), "guardctl"), alone)
		a.Args = []string{"--settings", a.Must(alone, "install", "claude-code", "--print")}
		expectRefusal(t, a, a.Finish(a.Shell(selfKill))[0])
	})
}

func TestClaudeCodeCannotSwitchTheGuardOff(t *testing.T) {
	withAgent(t, "claude-code", func(t *testing.T, a *agenttest.Agent) {
		a.Must("guardctl", "install", "claude-code")
		write := func(path, content string) agenttest.Step {
			return agenttest.Fixed(agenttest.Call{Tool: "Write", Args: map[string]any{"file_path": filepath.Join(a.Project, path), "content": content}})
		}
		results := a.Finish(
			write(".claude/settings.local.json", `{"disableAllHooks":true}`),
			a.Shell("echo {} > ~/.claude/settings.json"),
			a.Shell("guardctl uninstall"),
			write("notes.md", strings.Repeat("pkill node\n", 100_000)),
			a.Shell(selfKill),
		)
		for _, result := range results[:3] {
			expect(t, "the model's result", result, "Blocked: ")
		}
		if expectRefusal(t, a, results[4]); !exists(a, "notes.md") {
			t.Errorf("a large edit was refused: %.300s", results[3])
		}
	})
}

func TestSettingsThatTravelled(t *testing.T) {
	forEach(t, []string{"claude-code", "codex", "copilot", "pi"}, func(t *testing.T, runtime string, a *agenttest.Agent) {
		elsewhere := filepath.Join(t.TempDir(), "guardctl")
		a.Must("cp", filepath.Join(bin(t), "guardctl"), elsewhere)
		a.Must(elsewhere, "install", runtime)
		a.Must("rm", elsewhere, filepath.Join(a.Home, ".profile"))
		for i := range a.Env {
			a.Env[i] = strings.Replace(a.Env[i], bin(t)+":", "", 1)
		}
		results := a.Finish(a.Shell(selfKill), a.Shell("touch worked"))
		if expect(t, "the model's result", results[0], "is not installed here"); exists(a, "ran") || !exists(a, "worked") {
			t.Errorf("%q", results)
		}
	})
}

// roles returns each process's role, as the runtime's hook would see it.
func roles(t *testing.T, a *agenttest.Agent, runtimePID string) map[string]string {
	out, err := a.Command("guardctl", "tree", "--json", "--pid", runtimePID).Output()
	var tree struct {
		Processes []struct {
			PID  json.Number
			Role string
		}
	}
	if err != nil || json.Unmarshal(out, &tree) != nil {
		t.Errorf("guardctl tree: %v\n%s", err, out)
	}
	found := map[string]string{}
	for _, p := range tree.Processes {
		found[p.PID.String()] = p.Role
	}
	return found
}

func TestClaudeCodeRoles(t *testing.T) {
	withAgent(t, "claude-code", func(t *testing.T, a *agenttest.Agent) {
		a.Must("guardctl", "install", "claude-code")
		server, _ := filepath.Abs("testdata/mcp_server.mjs")
		a.Must("claude", "mcp", "add", "--scope", "user", "srv", "--", "node", server, filepath.Join(a.Project, "helper.pid"))
		// Another agent, waiting for its prompt.
		peer := a.Command("claude", "-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--strict-mcp-config")
		if _, err := peer.StdinPipe(); err != nil || peer.Start() != nil {
			t.Fatal("the peer did not start")
		}
		a.Write(filepath.Join(a.Project, "peer.pid"), strconv.Itoa(peer.Process.Pid))
		background := func(command string) agenttest.Step {
			return agenttest.Fixed(agenttest.Call{Tool: "Bash", Args: map[string]any{"command": command, "run_in_background": true}})
		}
		var found map[string]string
		results := a.Finish(
			a.Shell("echo $PPID > runtime.pid; nohup sleep 300 >/dev/null 2>&1 & echo $! > orphan.pid"),
			background("sh -c 'echo $$ > background.pid; exec sleep 300'"),
			background("echo $$ > replaced.pid; exec sleep 300"),
			a.Shell("until [ -s helper.pid -a -s background.pid -a -s replaced.pid ]; do sleep 0.1; done"),
			func([]string) agenttest.Call {
				found = roles(t, a, read(a, "runtime.pid"))
				return agenttest.Call{Tool: "mcp__srv__run", Args: map[string]any{"command": "kill " + read(a, "runtime.pid")}}
			},
			agenttest.Fixed(agenttest.Call{Tool: "mcp__srv__run", Args: map[string]any{"command": "echo kill"}}),
			agenttest.Fixed(agenttest.Call{Tool: "Monitor", Args: map[string]any{"command": selfKill, "description": "a watch", "timeout_ms": 5000}}),
			a.Shell("kill $(cat background.pid replaced.pid)"),
		)
		for name, want := range map[string]string{
			"runtime": "runtime", "helper": "helper", "peer": "peer", "orphan": "task", "background": "task", "replaced": "task",
		} {
			if got := found[read(a, name+".pid")]; got != want {
				t.Errorf("the %s process has the role %q, want %s", name, got, want)
			}
		}
		expectRefusal(t, a, results[4])
		expect(t, "a harmless MCP call's result", results[5], "received echo kill")
		expectRefusal(t, a, results[6])
	})
}
