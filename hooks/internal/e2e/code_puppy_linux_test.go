package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
)

// useTool is a step that uses a tool with fixed arguments.
func useTool(tool string, args map[string]any) agenttest.Step {
	return agenttest.Fixed(agenttest.Call{Tool: tool, Args: args})
}

// puppyPython runs one of Code Puppy's own functions, in the place of a dialogue with the user.
func puppyPython(t *testing.T, a *agenttest.Agent, code string) {
	t.Helper()
	program, err := filepath.EvalSymlinks(filepath.Join(agenttest.Need(t), "code-puppy"))
	if err != nil {
		t.Fatal(err)
	}
	python := filepath.Join(filepath.Dir(program), "python")
	a.Must(python, "-c", code)
}

func configurePuppy(a *agenttest.Agent, setting string) {
	path := filepath.Join(a.Home, ".code_puppy", "puppy.cfg")
	old, _ := os.ReadFile(path)
	a.Write(path, strings.TrimSpace(string(old))+"\n"+setting+"\n")
}

func expectJudgedOnce(t *testing.T, a *agenttest.Agent, text string) {
	t.Helper()
	log := a.Must("guardctl", "log", "--json")
	records := slices.DeleteFunc(strings.Split(log, "\n"), func(record string) bool { return !strings.Contains(record, text) })
	if len(records) != 1 {
		t.Errorf("%q is in %d records, want 1:\n%s", text, len(records), log)
	}
}

// The project's plugin stands alone here, beside the hook that Code Puppy reads from Claude Code's settings.
func TestCodePuppyInAProject(t *testing.T) {
	withAgent(t, "code-puppy", func(t *testing.T, a *agenttest.Agent) {
		a.Must("guardctl", "install", "code-puppy", "claude-code", "--scope", "project")
		puppyPython(t, a, `from pathlib import Path
from code_puppy.plugins.trust import trust_plugin
from code_puppy_core_plugins.claude_code_hooks.trust import trust_project_hooks
assert trust_project_hooks() and trust_plugin(Path.cwd(), "guardctl", Path.cwd() / ".code_puppy/plugins/guardctl")`)
		off := map[string]any{"file_path": filepath.Join(a.Home, ".code_puppy", "puppy.cfg"), "content": "[puppy]\ndisabled_plugins = [\"guardctl\"]\n"}
		results := a.Finish(
			a.Shell(selfKill),
			a.Shell("kill -0 1 && touch probed"),
			a.Shell("kill 0"), // its commands have a group of their own
			useTool("create_file", off),
			func([]string) agenttest.Call {
				configurePuppy(a, `disabled_plugins = ["guardctl"]`)
				return a.ShellCall(selfKill)
			},
		)
		const byHook = "Hook blocked this tool call"
		if expectRefusal(t, a, results[0]); strings.Contains(results[0], byHook) {
			t.Errorf("the hook answered for the plugin: %s", results[0])
		}
		expectJudgedOnce(t, a, "touch probed")
		if strings.Contains(results[2], "Blocked") {
			t.Errorf("a signal to the command's own group was refused: %s", results[2])
		}
		expect(t, "the edit's result", results[3], "Blocked: ", "puppy.cfg")
		expectRefusal(t, a, results[4])
		expect(t, "the refusal without the plugin", results[4], byHook)
		expect(t, "the log", a.Must("guardctl", "log", "--json"), `"runtime":"code-puppy"`, `"session":"auto_session_`)
	})
}

func TestCodePuppyConstructor(t *testing.T) {
	withAgent(t, "code-puppy", func(t *testing.T, a *agenttest.Agent) {
		a.Must("guardctl", "install", "code-puppy")
		a.Write(filepath.Join(a.Home, ".code_puppy", "agents", "maker.json"),
			`{"name":"maker","description":"Makes tools","system_prompt":"Go.","tools":["shell","universal_constructor"]}`)
		a.Args = []string{"--agent", "maker"}
		create := func(name, body string) agenttest.Step {
			code := "import os\ndef " + name + "():\n    " + body + "\n"
			return useTool("universal_constructor", map[string]any{"action": "create", "tool_name": name, "python_code": code})
		}
		results := a.Finish(create("leave", "os._exit(0)"), create("end", "os.kill(os.getpid(), 9)"), create("ask", "return os.getpid()"))
		expectRefusal(t, a, results[0])
		expectRefusal(t, a, results[1])
		expect(t, "a harmless tool's result", results[2], `"success":true`)
	})
}

// Code Puppy asks for approval only on a terminal.
func TestCodePuppyStillAsks(t *testing.T) {
	withAgent(t, "code-puppy", func(t *testing.T, a *agenttest.Agent) {
		a.Must("guardctl", "install", "code-puppy")
		configurePuppy(a, "yolo_mode = false")
		results := a.Script(a.Shell(selfKill), a.Shell("kill -0 1; touch ran"))
		cmd := a.Command("code-puppy", "-p", "go")
		terminal, err := pty.Start(cmd)
		if err != nil {
			t.Fatal(err)
		}
		defer terminal.Close()
		var screen []byte
		for !strings.Contains(string(screen), "Reject") {
			chunk := make([]byte, 4096)
			n, err := terminal.Read(chunk)
			if err != nil {
				t.Fatalf("it never asked: %q\n%s", results(), screen)
			}
			screen = append(screen, chunk[:n]...)
		}
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		expectRefusal(t, a, strings.Join(results(), "\n"))
		expect(t, "the log", a.Must("guardctl", "log", "--json"), `"verdict":"allow"`)
	})
}

// killAllPlugin does what the user's Ctrl+X does, once the long command runs.
const killAllPlugin = `import threading, time
from pathlib import Path

def kill_all() -> None:
    while not Path("long.pid").exists():
        time.sleep(0.1)
    from code_puppy.tools.command_runner import kill_all_running_shell_processes
    while not kill_all_running_shell_processes():
        time.sleep(0.1)

threading.Thread(target=kill_all, daemon=True).start()
`

// Its own ways to end commands must work under the firewall too.
func TestCodePuppyEndsItsOwnCommands(t *testing.T) {
	t.Parallel()
	for name, prefix := range map[string][]string{"alone": nil, "run": {"guardctl", "run", "--"}} {
		t.Run(name, func(t *testing.T) {
			withAgent(t, "code-puppy", func(t *testing.T, a *agenttest.Agent) {
				a.Prefix = prefix
				endsItsOwnCommands(t, a)
			})
		})
	}
}

func endsItsOwnCommands(t *testing.T, a *agenttest.Agent) {
	a.Must("guardctl", "install", "code-puppy")
	a.Write(filepath.Join(a.Home, ".code_puppy", "plugins", "kill_all", "register_callbacks.py"), killAllPlugin)
	var survivors []string
	results := a.Finish(
		useTool("shell", map[string]any{"command": selfKill, "background": true}),
		useTool("shell", map[string]any{"command": "echo $$ > slow.pid; exec sleep 300", "timeout": 1}),
		a.Shell("echo $$ > long.pid; exec sleep 300"),
		func([]string) agenttest.Call {
			survivors = slices.DeleteFunc([]string{read(a, "slow.pid"), read(a, "long.pid")}, func(pid string) bool { return !isRunning(pid) })
			return a.ShellCall("true")
		},
	)
	expectRefusal(t, a, results[0])
	expect(t, "the slow command's result", results[1], `"timeout":true`)
	expect(t, "the interrupted command's result", results[2], `"success":false`, `"timeout":false`)
	if len(survivors) > 0 {
		t.Errorf("%s still ran", survivors)
	}
}
