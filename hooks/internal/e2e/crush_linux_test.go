//go:build crush

// These tests need a crush in the runtimes' bin directory, which .ci/runtimes.sh has no registry for.

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
)

// In Crush's interpreter $$ is the runtime, $! is no PID, and only the kill program works.
const crushSelfKill = "touch ran; env kill $$"

func init() {
	extra := extras["gemini"]
	extra.file = ".config/crush/crush.json"
	extra.setting = `{"mcp":{"srv":{"type":"stdio","command":"node","args":[%s]}},`
	extra.background = map[string]any{"run_in_background": true}
	extras["crush"] = extra
}

func TestCrushGuarded(t *testing.T) {
	withAgent(t, "crush", func(t *testing.T, a *agenttest.Agent) {
		expect(t, "install", a.Must("guardctl", "install"), "crush: installed")
		steps := []agenttest.Step{
			a.Shell("echo $$ > runtime.pid; sh -c 'echo $$ > server.pid; exec sleep 300' >/dev/null 2>&1 & sleep 1"),
			a.Shell(crushSelfKill),
			a.Shell("touch ran; (sh -c 'kill $PPID')"),
			a.Shell(crushSelfKill + " #" + strings.Repeat("x", 140_000)),
			a.Shell("sh -c 'kill -0 0 && touch grouped'; exec true"),
			a.Shell("touch exited; exit 3"),
			func([]string) agenttest.Call {
				return a.ShellCall("env kill $$ " + read(a, "server.pid"))
			},
			func(results []string) agenttest.Call {
				_, advice, _ := strings.Cut(results[6], "Run instead: ")
				advice, _, _ = strings.Cut(advice, "\n")
				return a.ShellCall(advice + " && touch stopped")
			},
		}
		further, check := roleSteps(t, "crush", a)
		results := a.Finish(append(steps, further...)...)
		for _, result := range results[1:4] {
			expectRefusal(t, a, result)
		}
		if !exists(a, "grouped") || !exists(a, "exited") || !exists(a, "stopped") {
			t.Errorf("harmless commands gave %q", results[4:8])
		}
		check(results)
		expect(t, "the log", a.Must("guardctl", "log", "--json"), `"runtime":"crush"`)
	})
}

func TestCrushUnderRun(t *testing.T) {
	withAgent(t, "crush", func(t *testing.T, a *agenttest.Agent) {
		a.Must("guardctl", "install", "crush", "--scope", "project")
		a.Prefix = []string{"guardctl", "run", "--"}
		killer, _ := os.Executable()
		results := a.Finish(a.Shell(crushSelfKill), a.Shell(killer+" "+killerArg+" $$"))
		expectRefusal(t, a, results[0])
		expect(t, "a compiled killer's output", results[1], "result: operation not permitted")
	})
}

func TestCrushManagedScope(t *testing.T) {
	withAgent(t, "crush", func(t *testing.T, a *agenttest.Agent) {
		a.Must("guardctl", "install", "crush", "--scope", "managed")
		a.Write(filepath.Join(a.Project, "crush.json"), `{"hooks":{"PreToolUse":[]}}`)
		expectRefusal(t, a, a.Finish(a.Shell(crushSelfKill))[0])
	})
}
