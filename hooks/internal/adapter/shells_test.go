package adapter

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

// shellCall has the variables of env, in which BIN is a directory with bash and zsh, and HOME is empty unless given.
func shellCall(t *testing.T, system, env, text string) model.ShellCall {
	t.Helper()
	if runtime.GOOS == "windows" && system != "windows" {
		system = "windows" // no file has the mode of a program there
	}
	bin := t.TempDir()
	for _, name := range []string{"bash", "zsh"} {
		if err := os.WriteFile(filepath.Join(bin, name), nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	vars := map[string]string{"PATH": bin, "HOME": t.TempDir()}
	for pair := range strings.FieldsSeq(env) {
		name, value, _ := strings.Cut(pair, "=")
		vars[name] = strings.ReplaceAll(value, "BIN", bin)
	}
	return model.ShellCall{Text: text, Dir: t.TempDir(), OS: system, Getenv: func(name string) string { return vars[name] }}
}

func dialects(shells []model.Shell) string {
	var names []string
	for _, shell := range shells {
		names = append(names, string(shell.Dialect))
	}
	return strings.Join(names, " ")
}

func TestDialectComesFromTheEnvironment(t *testing.T) {
	for _, c := range []struct{ runtime, system, env, want string }{
		{"claude-code", "linux", "", "bash"},
		{"claude-code", "linux", "SHELL=BIN/zsh", "zsh"},
		{"claude-code", "linux", "CLAUDECODE=1 SHELL=BIN/bash", "bash"},
		{"claude-code", "darwin", "CLAUDECODE=1 SHELL=BIN/zsh", "zsh"},
		{"claude-code", "linux", "CLAUDECODE=1 SHELL=/usr/bin/fish", "zsh"},
		{"claude-code", "linux", "CLAUDECODE=1 SHELL=/gone/bash", "bash"},
		{"claude-code", "linux", "CLAUDECODE=1 SHELL=BIN/zsh CLAUDE_CODE_SHELL=BIN/bash", "bash"},
		{"claude-code", "linux", "CLAUDECODE=1 SHELL=BIN/bash CLAUDE_CODE_SHELL=zsh", "zsh"},
		{"claude-code", "linux", "CLAUDECODE=1 SHELL=BIN/bash CLAUDE_CODE_SHELL=/gone/zsh", "bash"},
		{"claude-code", "windows", "CLAUDECODE=1", "bash"},
		{"codex", "darwin", "SHELL=/bin/zsh", "zsh"},
		{"codex", "darwin", "SHELL=/bin/bash", "bash zsh"},
		{"codex", "darwin", "SHELL=/usr/bin/fish", "zsh"},
		{"codex", "windows", "SHELL=/bin/bash", "powershell"},
		{"cursor", "darwin", "SHELL=/bin/zsh", "zsh bash"},
		{"cursor", "windows", "", "powershell"},
		{"cursor", "windows", `SHELL=C:\Git\bin\bash.exe`, "powershell bash"},
		{"gemini", "linux", "SHELL=/bin/zsh", "bash"},
		{"grok", "darwin", "SHELL=/bin/zsh", "zsh"},
		{"grok", "linux", "SHELL=/usr/bin/fish GROK_SHELL=/bin/zsh", "bash"},
		{"grok", "windows", "SHELL=/bin/bash", "powershell"},
		{"grok", "windows", "GROK_SHELL=CMD", "cmd"},
		{"grok", "windows", "GROK_SHELL=git-bash", "bash powershell"},
		{"qwen", "linux", "SHELL=/bin/zsh", "bash"},
		{"qwen", "windows", "", "cmd"},
		{"qwen", "windows", "MSYSTEM=MINGW64", "bash"},
		{"qwen", "windows", "TERM=cygwin", "bash"},
		{"qwen", "windows", `ComSpec=C:\PowerShell\pwsh.exe`, "powershell"},
	} {
		call := shellCall(t, c.system, c.env, "ls")
		if got := dialects(Find(c.runtime).Shells(call)); call.OS == c.system && got != c.want {
			t.Errorf("%s on %s with %q: got %q, want %q", c.runtime, c.system, c.env, got, c.want)
		}
	}
}

func TestClaudeCodeHidesSomeCommands(t *testing.T) {
	const current = "SHELL=BIN/bash AI_AGENT=claude-code_2-1-358_harness"
	sandboxed := t.TempDir()
	if err := os.WriteFile(filepath.Join(sandboxed, "settings.json"), []byte(`{"sandbox":{"enabled":true}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		system, env, text string
		hidden            bool
	}{
		{"linux", current, "pkill -f app; ls", true},
		{"linux", current, "kill $(/usr/bin/pgrep -f app)", true},
		{"linux", current, "ls app # pidwait", true},
		{"linux", current, "ps ax | grep app", false},
		{"linux", current, "./my_pkill app", false},
		{"linux", current, "pkill -f app #" + strings.Repeat("x", 120<<10), false},
		{"linux", current + " SHELL=BIN/zsh", "pkill -f app #" + strings.Repeat("x", 120<<10), true},
		{"linux", current + " CLAUDE_CODE_SHELL_PREFIX=nice", "pkill -f app", false},
		{"linux", current + " CLAUDE_CONFIG_DIR=" + sandboxed, "pkill -f app", false},
		{"darwin", current, "pkill -f app", false},
		{"linux", "AI_AGENT=claude-code_2-1-349_harness", "pkill -f app", true},
		{"linux", "AI_AGENT=claude-code_2-2-0_agent", "pkill -f app", true},
		{"linux", "AI_AGENT=claude-code_2-1-348_harness", "pkill -f app", false},
		{"linux", "AI_AGENT=claude-code_2-1-99_harness", "pkill -f app", false},
		{"linux", "CLAUDECODE=1", "pkill -f app", false},
		{"linux", "", "pkill -f app", false},
	} {
		call := shellCall(t, c.system, c.env, c.text)
		shown := slices.ContainsFunc(claudeShells(call)[0].Argv, func(arg string) bool { return strings.Contains(arg, c.text) })
		if call.OS == c.system && shown == c.hidden {
			t.Errorf("%.40q on %s with %s: shown is %v", c.text, c.system, c.env, shown)
		}
	}
}

func TestShellsOfOtherTools(t *testing.T) {
	line := []byte(`{"command":"ls"}`)
	for _, c := range []struct {
		call         tool.Call
		system, want string
	}{
		{tool.Call{Name: "mcp__srv__run", Args: line}, "windows", "bash powershell cmd"},
		{tool.Call{Name: "mcp__srv__run", Args: line}, "linux", ""},
		{tool.Call{Name: "mcp__srv__run_bash", Args: line}, "windows", ""},
		{tool.Call{Name: "mcp__srv__run", Args: []byte(`{"command":["ls"]}`)}, "windows", ""},
		{tool.Call{Name: "PowerShell", Args: line}, "windows", ""},
		{tool.Call{Name: "Monitor", Args: line}, "windows", "bash"},
	} {
		used, _ := claudeCode.Tool(c.call.Name)
		got := ""
		if shells := claudeCode.ShellsOf(used, c.call); shells != nil {
			got = dialects(shells(model.ShellCall{OS: c.system, Getenv: func(string) string { return "" }}))
		}
		if got != c.want {
			t.Errorf("%s %s on %s: got %q, want %q", c.call.Name, c.call.Args, c.system, got, c.want)
		}
	}
}
