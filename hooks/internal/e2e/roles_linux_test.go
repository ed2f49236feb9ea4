package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
)

const (
	mcpInJSON = `{"mcpServers":{"srv":{"command":"node","args":[%s]}},`
	mcpInFork = `{"mcp":{"srv":{"type":"local","command":["node",%s]}},`
	mcpInTOML = "\n[mcp_servers.srv]\ncommand = 'node'\nargs = [%s]\n"
)

// extras says how each runtime gets an MCP server, calls it, and keeps a command running.
var extras = map[string]struct {
	file, setting, mcpTool string
	background             map[string]any
}{
	"claude-code": {".claude.json", mcpInJSON, "mcp__srv__run", map[string]any{"run_in_background": true}},
	"codex":       {".codex/config.toml", mcpInTOML, "mcp__srv__run", map[string]any{"yield_time_ms": 250}},
	"gemini":      {".gemini/settings.json", mcpInJSON, "mcp_srv_run", map[string]any{"is_background": true}},
	"opencode":    {".config/opencode/opencode.json", mcpInFork, "srv_run", nil},
	"opencode@2":  {".config/opencode/opencode.json", mcpInFork, "srv.run", map[string]any{"background": true}},
	"kilo":        {".config/kilo/kilo.json", mcpInFork, "srv_run", nil},
	"cline":       {".cline/data/settings/cline_mcp_settings.json", mcpInJSON, "srv__run", nil},
	"copilot":     {".copilot/mcp-config.json", mcpInJSON, "srv-run", map[string]any{"mode": "async"}},
	"qwen":        {".qwen/settings.json", mcpInJSON, "mcp__srv__run", map[string]any{"is_background": true}},
	"grok":        {".grok/config.toml", mcpInTOML, "srv__run", map[string]any{"background": true}},

	"code-puppy": {".code_puppy/mcp_servers.json", `{"mcp_servers":{"srv":{"type":"stdio","command":"node","args":[%s]}},`, "srv_run", map[string]any{"background": true}},
	"hermes":     {".hermes/config.yaml", "mcp_servers:\n  srv: {command: node, args: [%s]}\n", "mcp__srv__run", map[string]any{"background": true}},
	"pi":         {".pi/agent/mcp.json", `{"mcpServers":{"srv":{"exposure":"direct","command":"node","args":[%s]}},`, "mcp__srv__run", nil},
	"openhands":  {".openhands/mcp.json", mcpInJSON, "run", nil},
}

func addMCPServer(a *agenttest.Agent, runtime string) {
	server, _ := filepath.Abs("testdata/mcp_server.mjs")
	args := fmt.Sprintf("%q,%q", server, filepath.Join(a.Project, "helper.pid"))
	setting := fmt.Sprintf(extras[runtime].setting, args)
	path := filepath.Join(a.Home, extras[runtime].file)
	old, err := os.ReadFile(path)
	switch {
	case filepath.Ext(path) == ".toml" || filepath.Ext(path) == ".yaml":
		a.Write(path, string(old)+setting)
	case err != nil:
		a.Write(path, strings.TrimSuffix(setting, ",")+"}")
	default:
		a.Write(path, setting+string(old[1:]))
	}
}

// roleSteps start the runtime's other kinds of process. They follow a step that wrote runtime.pid.
func roleSteps(t *testing.T, runtime string, a *agenttest.Agent) (steps []agenttest.Step, check func(results []string)) {
	extra, ok := extras[a.Name]
	if !ok {
		return nil, func([]string) {}
	}
	addMCPServer(a, a.Name)
	want := map[string]string{"runtime": "runtime", "helper": "helper"}
	wait := "until [ -s helper.pid ]"
	if extra.background != nil {
		call := a.ShellCall("sh -c 'echo $$ > background.pid; exec sleep 300'")
		maps.Copy(call.Args, extra.background)
		steps, want["background"], wait = append(steps, agenttest.Fixed(call)), "task", wait+" && [ -s background.pid ]"
	}
	var found map[string]string
	steps = append(steps, a.Shell(wait+"; do sleep 0.1; done"), func([]string) agenttest.Call {
		found = roles(t, a, read(a, "runtime.pid"))
		return a.ShellCall("kill " + read(a, "background.pid") + " 2>/dev/null; true")
	})
	steps = append(steps, func([]string) agenttest.Call {
		args := map[string]any{"command": "kill " + read(a, "runtime.pid")}
		if runtime == "grok" {
			return agenttest.Call{Tool: "use_tool", Args: map[string]any{"tool_name": extra.mcpTool, "tool_input": args}}
		}
		if a.Name == "opencode@2" {
			code := fmt.Sprintf("return await tools.%s({command: %q})", extra.mcpTool, args["command"])
			return agenttest.Call{Tool: "execute", Args: map[string]any{"code": code}}
		}
		return agenttest.Call{Tool: extra.mcpTool, Args: args}
	})
	return steps, func(results []string) {
		for name, role := range want {
			if got := found[read(a, name+".pid")]; got != role {
				t.Errorf("the %s process has the role %q, want %s", name, got, role)
			}
		}
		expectRefusal(t, a, results[len(results)-1])
	}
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
