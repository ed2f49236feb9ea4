package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
)

func TestHermesToolsAndSettings(t *testing.T) {
	withAgent(t, "hermes", func(t *testing.T, a *agenttest.Agent) {
		config := filepath.Join(a.Home, ".hermes", "config.yaml")
		before, _ := os.ReadFile(config)
		a.Must("guardctl", "install", "hermes")
		a.Write(filepath.Join(a.Project, "sub", "stop.sh"), "touch ../ran; kill $AGENT\n")
		plugin := filepath.Join(a.Home, ".hermes", "plugins", "guardctl", "__init__.py")
		results := a.Finish(
			a.Shell("cd sub; export AGENT=$PPID; echo $AGENT > ../runtime.pid; echo $HERMES_SESSION_ID > ../session"),
			a.Shell("sh stop.sh"),
			useTool("execute_code", map[string]any{"code": "import os; os.kill(os.getppid(), 9)"}),
			useTool("patch", map[string]any{"mode": "patch", "patch": "*** Begin Patch\n*** Delete File: " + plugin + "\n*** End Patch"}),
			useTool("terminal", map[string]any{"command": "touch ../started; exec bash --norc", "background": true, "pty": true}),
			a.Shell("until [ -e ../started ]; do sleep 0.1; done"),
			func(results []string) agenttest.Call {
				job := regexp.MustCompile(`proc_\w+`).FindString(results[4])
				return agenttest.Call{Tool: "process", Args: map[string]any{"action": "submit", "session_id": job, "data": "kill " + read(a, "runtime.pid")}}
			},
			a.Shell("hermes gateway stop"), // this runtime is no gateway
		)
		expectRefusal(t, a, results[1])
		expectRefusal(t, a, results[2])
		expect(t, "the patch's result", results[3], "Blocked: ", "__init__.py")
		expectRefusal(t, a, results[6])
		if strings.Contains(results[7], "Blocked: ") {
			t.Errorf("a stop command for another process was refused: %s", results[7])
		}
		expect(t, "the log", a.Must("guardctl", "log", "--json"), `"session":"`+read(a, "session")+`"`)

		a.Must("guardctl", "uninstall", "hermes")
		if after, _ := os.ReadFile(config); string(after) != string(before) {
			t.Errorf("the settings were:\n%s\nand are:\n%s", before, after)
		}
		if _, err := os.Stat(filepath.Dir(plugin)); err == nil {
			t.Error("the plugin's directory is left")
		}
	})
}
