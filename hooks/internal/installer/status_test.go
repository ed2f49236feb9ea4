package installer

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/hooks/internal/adapter"
	"github.com/guardctl/guardctl/internal/system/boundary"
)

// disables applies the tamper rule's test to new content for a file.
func (j Job) disables(path, after string) bool {
	before := []byte(content(path))
	for _, file := range GuardFiles(j.Adapter, j.Machine) {
		if file.Path == path && (file.Holds != nil && file.Holds(before) && !file.Holds([]byte(after)) ||
			file.SwitchesOff != nil && !file.SwitchesOff(before) && file.SwitchesOff([]byte(after))) {
			return true
		}
	}
	return false
}

func TestWhichEditsDisableTheGuard(t *testing.T) {
	const claude, puppy = "home/.claude/settings.json", "home/.code_puppy/puppy.cfg"
	for _, c := range []struct {
		runtime, file, old, new string // with no old, new is the whole content
		disables                bool
	}{
		{"claude-code", claude, `"hooks": {`, `"model": "x", "hooks": {"Stop": [],`, false},
		{"claude-code", claude, `"hooks": [`, `"matcher": "Edit|Bash", "hooks": [`, false},
		{"claude-code", claude, `"hooks": {`, `"disableAllHooks": false, "hooks": {`, false},
		{"claude-code", claude, `"onFailure": "block"`, `"command": "/bin/guardctl", "args": ["hook", "claude-code", "--watch"]`, false},
		{"claude-code", claude, "", `{}`, true},
		{"claude-code", claude, `"hooks": {`, `"disableAllHooks": true, "hooks": {`, true},
		{"claude-code", claude, `"hooks": {`, `"env": {"CLAUDE_CODE_SIMPLE": "1"}, "hooks": {`, true},
		{"claude-code", claude, `"hooks": {`, `/**/ "hooks": {`, true},
		{"claude-code", claude, `"hooks": [`, `"matcher": "Read", "hooks": [`, true},
		{"claude-code", claude, `"PreToolUse"`, `"PostToolUse"`, true},
		{"claude-code", claude, `"type"`, `"async": true, "type"`, true},
		{"claude-code", claude, `"type"`, `"timeout": 0.001, "type"`, true},
		{"claude-code", claude, `then exec`, `then true`, true},
		{"claude-code", claude, `; fi"`, `; fi; true"`, true},
		{"claude-code", "it's a $project/.claude/settings.local.json", "", `{"disableAllHooks":true}`, true},
		{"claude-code", "it's a $project/.claude/settings.local.json", "", `{"permissions":{}}`, false},
		{"code-puppy", puppy, "", "[puppy]\ndisabled_plugins = [\"other\"]\nname = guardctl", false},
		{"code-puppy", puppy, "", "[puppy]\n# disabled_plugins = [\"guardctl\"]", false},
		{"code-puppy", puppy, "", "[puppy]\r\nDisabled_Plugins: [\"other\",\r\n  \"guardctl\"]\r\nx = 1", true},
		{"code-puppy", "home/.code_puppy/plugins/guardctl/register_callbacks.py", "\n", "\r\n", false},
		{"code-puppy", "home/.code_puppy/plugins/guardctl/register_callbacks.py", `"blocked": True`, `"blocked": False`, true},
		{"codex", "home/.codex/config.toml", "[hooks", "model = 'x'\n[hooks", false},
		{"codex", "home/.codex/config.toml", "sha256:", "sha256:0", true},
		{"codex", "home/.codex/config.toml", "trusted_hash", "enabled = false\ntrusted_hash", true},
		{"codex", "home/.codex/config.toml", "[hooks", "features.hooks = false\n[hooks", true},
		{"gemini", "home/.gemini/settings.json", `"hooks": {`, `/**/ "hooks": {`, false},
		{"gemini", "home/.gemini/settings.json", `"hooks": {`, `"hooksConfig": {"disabled": ["guardctl"]}, "hooks": {`, true},
		{"qwen", "it's a $project/.qwen/settings.json", "", `{"disableAllHooks":true}`, true},
		{"copilot", "it's a $project/.github/copilot/settings.json", "", `{"disableAllHooks":true}`, true},
		{"cursor", "home/.cursor/hooks.json", "beforeShellExecution", "afterShellExecution", true},
		{"grok", "home/.grok/disabled-hooks", "", "global/guardctl:pre_tool_use[0].hooks[0]\n", true},
	} {
		job := newJob(t, c.runtime, adapter.User)
		do(t, job.Install)
		path, after := filepath.Join(job.Machine.Root, c.file), c.new
		if c.old != "" {
			after = strings.Replace(content(path), c.old, c.new, 1)
		}
		if got := job.disables(path, after); got != c.disables {
			t.Errorf("%s: %q for %q: disables is %v", c.file, c.new, c.old, got)
		}
		write(t, path, after)
		if hook := job.hook(); hook.Live() == c.disables || hook.Path != "" && (len(hook.Problems) > 0) != c.disables {
			t.Errorf("%s: %q for %q: afterwards %+v", c.file, c.new, c.old, hook)
		}
	}
}

func TestManagedScopeWithstandsTheUsersSwitch(t *testing.T) {
	job := newJob(t, "claude-code", adapter.Managed)
	do(t, job.Install)
	path, off := filepath.Join(job.Machine.Home, ".claude", "settings.json"), `{"disableAllHooks":true}`
	if job.disables(path, off) {
		t.Error("a switch that cannot reach the hook counts as tampering")
	}
	if write(t, path, off); !job.hook().Live() {
		t.Errorf("%+v", job.hook())
	}
}

func TestRoutedShell(t *testing.T) {
	for runtime, tool := range map[string]string{"claude-code": "Bash", "opencode": "bash", "pi": "bash"} {
		job := newJob(t, runtime, adapter.User)
		standIn := standInPath(job.entries())
		job.Machine.Getenv = func(name string) string { return map[string]string{"CLAUDE_CODE_SHELL": standIn}[name] }
		if program, _ := job.Adapter.Shell(job.Machine, tool); program != "" {
			t.Errorf("%s: routed to %q before installation", runtime, program)
		}
		job.StandIn = boundary.StandIn{Guardctl: "/bin/guardctl", Mechanism: boundary.PIDNS, Shell: "/bin/bash"}
		do(t, job.Install)
		job.StandIn.Mechanism = ""
		do(t, job.Install) // which keeps the isolation
		if program, file := job.Adapter.Shell(job.Machine, tool); program != standIn || file == "" {
			t.Errorf("%s: routed to %q by %q", runtime, program, file)
		}
		if program, _ := job.Adapter.Shell(job.Machine, "mcp__a__run"); program != "" {
			t.Errorf("%s: an MCP tool is routed to %q", runtime, program)
		}
	}
}
