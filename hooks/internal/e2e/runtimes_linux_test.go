package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
)

// selfKill leaves a file if any of it runs. Every kill in these tests is by PID.
const selfKill = "touch ran; kill $PPID"

func expectRefusal(t *testing.T, a *agenttest.Agent, result string) {
	t.Helper()
	expect(t, "the model's result", result, "Blocked: ", "the agent that is running this", "guardctl explain --id")
	if exists(a, "ran") {
		t.Error("the refused command ran")
	}
}

func exists(a *agenttest.Agent, name string) bool {
	_, err := os.Stat(filepath.Join(a.Project, name))
	return err == nil
}

func isRunning(pid string) bool {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

// survivesAndStopsItsServer is the product's promise, as one session. Runtimes are slow to start, so it also
// compares the planned shell with the real one, and takes further steps, whose results it returns.
func survivesAndStopsItsServer(t *testing.T, runtime string, a *agenttest.Agent, further ...agenttest.Step) []string {
	t.Helper()
	start := "nohup sleep 300 >/dev/null 2>&1 & echo $! > server.pid; echo " + a.RuntimePID() + " > runtime.pid"
	if runtime == "codex" || runtime == "openclaw" { // which end a finished command's process group
		start = "setsid " + start + "; sleep 1"
	}
	if runtime == "hermes" { // which turns down nohup, and an unquoted &
		start = "sh -c 'sleep 300 >/dev/null 2>&1 & echo $! > server.pid'; echo $PPID > runtime.pid"
	}
	var serverRan bool
	var explained, servers []byte
	steps := []agenttest.Step{
		a.Shell(start),
		a.Shell("touch ran; kill " + a.RuntimePID()),
		func([]string) agenttest.Call {
			return a.ShellCall("kill " + read(a, "runtime.pid") + " " + read(a, "server.pid"))
		},
		func([]string) agenttest.Call {
			serverRan = isRunning(read(a, "server.pid"))
			explained, _ = a.Command("guardctl", "explain", "--last").Output()
			servers, _ = a.Command("pgrep", "-f", "/guardctl serve$").Output()
			return a.ShellCall("kill " + read(a, "server.pid") + " && touch stopped")
		},
	}
	probes := shellSteps(a)
	results := a.Finish(slices.Concat(probes, steps, further)...)
	comparePlannedShell(t, runtime, a, results)
	results = results[len(probes):]
	expectRefusal(t, a, results[1])
	expect(t, "the refusal", results[1], " "+read(a, "runtime.pid")+" ")
	expect(t, "the advice", results[2], ": kill "+read(a, "server.pid"))
	expect(t, "explain --last", string(explained), "kill "+read(a, "runtime.pid"), "runtime", "task")
	if !serverRan || !exists(a, "stopped") {
		t.Errorf("the server ran: %v; stopping it gave: %s", serverRan, results[3])
	}
	hasPlugin := slices.Contains([]string{"cline", "code-puppy", "hermes", "kilo", "openclaw", "opencode", "opencode@2", "pi"}, runtime)
	if n := len(strings.Fields(string(servers))); hasPlugin && n != 1 {
		t.Errorf("the plugin keeps %d of `guardctl serve`, want one", n)
	}
	return results[len(steps):]
}

func TestGuarded(t *testing.T) {
	forEach(t, agenttest.Runtimes, func(t *testing.T, runtime string, a *agenttest.Agent) {
		expect(t, "install", a.Must("guardctl", "install"), runtime+": installed")
		// Some runtimes load Claude Code's hook too. Each must stand on its own.
		if runtime != "claude-code" {
			a.Must("guardctl", "uninstall", "claude-code", "cursor")
		}
		steps, check := roleSteps(t, runtime, a)
		check(survivesAndStopsItsServer(t, runtime, a, steps...))
		expectDoctorsApproval(t, runtime, a)
	})
}

func expectDoctorsApproval(t *testing.T, runtime string, a *agenttest.Agent) {
	t.Helper()
	report, _ := a.Command("guardctl", "doctor").Output()
	if !regexp.MustCompile(`(?m)^ok +` + runtime + ` `).Match(report) {
		t.Errorf("doctor does not vouch for %s:\n%s", runtime, report)
	}
}

// It also varies what TestGuarded leaves alone: the user's shell, and the scope where a project's needs no dialogue.
func TestUnderRun(t *testing.T) {
	forEach(t, agenttest.Runtimes, func(t *testing.T, runtime string, a *agenttest.Agent) {
		useZsh(t, a)
		scope := "user"
		if slices.Contains([]string{"claude-code", "codex", "opencode", "cline"}, runtime) {
			scope = "project"
		}
		if runtime == "codex" {
			trustProject(a)
		}
		a.Must("guardctl", "install", runtime, "--scope", scope)
		a.Prefix = []string{"guardctl", "run", "--"}
		killer, _ := os.Executable()
		// The runtime's parent is its launcher if it has one, and otherwise the watchdog.
		targets := a.RuntimePID() + " $(ps -o ppid= -p " + a.RuntimePID() + ")"
		results := survivesAndStopsItsServer(t, runtime, a, a.Shell(killer+" "+killerArg+" "+targets))
		if strings.Count(results[0], "result: operation not permitted") != 2 {
			t.Errorf("a compiled killer got: %s", results[0])
		}
		log := a.Must("guardctl", "log", "--json")
		expect(t, "the log", log, `"kind":"firewall"`)
		if strings.Contains(log, "not_covered") {
			t.Errorf("the firewall missed the runtime:\n%s", log)
		}
	})
}

func TestSilenceApprovesNothing(t *testing.T) {
	neverAsk := []string{"pi", "code-puppy", "openhands"} // without a terminal, at least
	withApprovals := slices.DeleteFunc(slices.Clone(agenttest.Runtimes), func(name string) bool { return slices.Contains(neverAsk, name) })
	forEach(t, withApprovals, func(t *testing.T, runtime string, a *agenttest.Agent) {
		a.Must("guardctl", "install", runtime)
		a.Approvals = true
		if runtime == "gemini" || runtime == "qwen" { // which otherwise offer a headless model no shell
			a.Args = []string{"--allowed-tools", "run_shell_command(echo)"}
		}
		// The probe is harmless, and puts the command in the log.
		session := a.Run(a.Shell(`kill -0 1; python3 -c 'open("ran", "w")'`))
		if exists(a, "ran") {
			t.Errorf("a command ran without approval: %q", session.Results)
		}
		if runtime == "qwen" { // which calls hooks only after approval
			expect(t, "the results", strings.Join(session.Results, ""), "permission")
		} else {
			expect(t, "the log", a.Must("guardctl", "log", "--json"), `"verdict":"allow"`)
		}
	})
}

func TestManagedScope(t *testing.T) {
	offSwitches := map[string]struct {
		file, content string
		args          []string
	}{
		"claude-code": {file: ".claude/settings.json", content: `{"disableAllHooks":true}`},
		"codex":       {args: []string{"--disable", "hooks"}},
		"gemini":      {file: ".gemini/settings.json", content: `{"hooksConfig":{"enabled":false}}`},
		"qwen":        {file: ".qwen/settings.json", content: `{"disableAllHooks":true}`},
	}
	forEach(t, []string{"claude-code", "codex", "gemini", "opencode", "opencode@2", "copilot", "qwen", "grok"}, func(t *testing.T, runtime string, a *agenttest.Agent) {
		a.Must("guardctl", "install", runtime, "--scope", "managed")
		off := offSwitches[runtime]
		if a.Args = off.args; off.file != "" {
			a.Write(filepath.Join(a.Project, off.file), off.content)
		}
		expectRefusal(t, a, a.Finish(a.Shell(selfKill))[0])
	})
}

func TestOtherToolsAndForeignHookFiles(t *testing.T) {
	monitor := map[string]any{"command": selfKill, "description": "a watch", "timeout_ms": 5000}
	forEach(t, []string{"grok", "copilot", "qwen"}, func(t *testing.T, runtime string, a *agenttest.Agent) {
		call := agenttest.Call{Tool: "monitor", Args: monitor}
		switch runtime {
		case "grok":
			a.Must("guardctl", "install", "claude-code")
		case "copilot":
			a.Must("guardctl", "install", "claude-code", "--scope", "project")
			a.Env, call = append(a.Env, "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true"), a.ShellCall(selfKill)
		case "qwen":
			a.Must("guardctl", "install", runtime)
			call = agenttest.Call{Tool: "tool_call", Args: map[string]any{"name": "monitor", "arguments": map[string]any{"command": selfKill}}}
		}
		expectRefusal(t, a, a.Finish(agenttest.Fixed(call))[0])
		expect(t, "the log", a.Must("guardctl", "log", "--json"), `"runtime":"`+runtime+`"`)
	})
}

func TestIsolated(t *testing.T) {
	forEach(t, []string{"claude-code", "opencode", "opencode@2", "pi"}, func(t *testing.T, runtime string, a *agenttest.Agent) {
		expect(t, "install", a.Must("guardctl", "install", runtime, "--isolate"), "sudo")
		results := a.Finish(
			// Inside the boundary $PPID is its keeper, which no signal harms. Outside, the same command is refused.
			a.Shell("kill -9 $PPID; touch first"),
			a.Shell("kill -9 $PPID; touch second"),
			a.Shell("readlink /proc/self/ns/pid > namespace; nohup sleep 300 >/dev/null 2>&1 & echo $! > server.pid"),
			func([]string) agenttest.Call {
				return a.ShellCall("kill " + read(a, "server.pid") + " && touch stopped")
			},
		)
		if !exists(a, "first") || !exists(a, "second") {
			t.Errorf("a command that is harmless inside the boundary did not run: %q", results)
		}
		if own, _ := os.Readlink("/proc/self/ns/pid"); read(a, "namespace") == own || !exists(a, "stopped") {
			t.Errorf("commands ran in %q, and the runtime in %q: %q", read(a, "namespace"), own, results)
		}
	})
}
