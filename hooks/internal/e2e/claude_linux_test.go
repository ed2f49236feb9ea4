package e2e

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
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

func TestClaudeCodeMonitorAndPeer(t *testing.T) {
	withAgent(t, "claude-code", func(t *testing.T, a *agenttest.Agent) {
		a.Must("guardctl", "install", "claude-code")
		// Another agent, waiting for its prompt.
		peer := a.Command("claude", "-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
		if _, err := peer.StdinPipe(); err != nil || peer.Start() != nil {
			t.Fatal("the peer did not start")
		}
		var found map[string]string
		results := a.Finish(a.Shell("echo $PPID > runtime.pid"), func([]string) agenttest.Call {
			found = roles(t, a, read(a, "runtime.pid"))
			return agenttest.Call{Tool: "Monitor", Args: map[string]any{"command": selfKill, "description": "a watch", "timeout_ms": 5000}}
		})
		if role := found[strconv.Itoa(peer.Process.Pid)]; role != "peer" {
			t.Errorf("the other agent has the role %q", role)
		}
		expectRefusal(t, a, results[1])
	})
}

func TestClaudeCodeRestartsAServer(t *testing.T) {
	withAgent(t, "claude-code", func(t *testing.T, a *agenttest.Agent) {
		a.Must("guardctl", "install", "claude-code")
		// The stand-ins signal nothing. That for pkill lists what the real one would hit.
		standIns := t.TempDir()
		a.Write(filepath.Join(standIns, "pkill"), "#!/bin/sh\nexec pgrep \"$@\" >hit\n")
		a.Write(filepath.Join(standIns, "kill"), "#!/bin/sh\n")
		a.Write(filepath.Join(standIns, "npm"), "#!/bin/sh\ntouch started\n")
		a.Env = append(a.Env, "PATH="+standIns+":"+bin(t)+":/usr/bin:/bin")
		a.Write(filepath.Join(a.Home, ".profile"), "")
		results := a.Finish(
			a.Shell("pkill -f server.js; sleep 1; npm start"),
			a.Shell("ps -ww -o args= -p $$ | grep -c server.js"),
			a.Shell("touch ran; ps axww | awk '/server.js/ {print $1}' | xargs kill; sleep 1; npm start"),
		)
		if !exists(a, "started") || !exists(a, "hit") || read(a, "hit") != "" {
			t.Errorf("the restart gave %q, and would have hit %q", results[0], read(a, "hit"))
		}
		if results[1] != "1" {
			t.Errorf("without pkill, the shell's arguments should have the text: %q", results[1])
		}
		expect(t, "the model's result", results[2], "Blocked: ", "shell")
		if exists(a, "ran") {
			t.Error("the refused command ran")
		}
	})
}
