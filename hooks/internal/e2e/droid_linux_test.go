package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
)

func init() {
	extra := extras["gemini"]
	extra.file = ".factory/mcp.json"
	extra.mcpTool = "srv___run"
	extra.background = map[string]any{"fireAndForget": true}
	extras["droid"] = extra
}

func TestDroidKeepsTheUsersHooks(t *testing.T) {
	withAgent(t, "droid", func(t *testing.T, a *agenttest.Agent) {
		path := filepath.Join(a.Home, ".factory", "settings.json")
		old, _ := os.ReadFile(path)
		a.Write(path, `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"touch theirs"}]}]},`+string(old[1:]))
		a.Must("guardctl", "install", "droid")
		hide := map[string]any{"file_path": filepath.Join(a.Home, ".factory", "hooks.json"), "content": `{"PreToolUse":[]}`}
		results := a.Finish(agenttest.Fixed(agenttest.Call{Tool: "Create", Args: hide}), a.Shell(selfKill))
		expect(t, "hiding the hook", results[0], "Blocked: ", "hooks.json")
		expectRefusal(t, a, results[1])
		if !exists(a, "theirs") {
			t.Error("the user's own hook did not run")
		}
	})
}

func TestDroidManagedScope(t *testing.T) {
	withAgent(t, "droid", func(t *testing.T, a *agenttest.Agent) {
		a.Must("guardctl", "install", "droid", "--scope", "managed")
		a.Write(filepath.Join(a.Project, ".factory", "hooks.json"), `{"hooksDisabled":true}`)
		expectRefusal(t, a, a.Finish(a.Shell(selfKill))[0])
	})
}
