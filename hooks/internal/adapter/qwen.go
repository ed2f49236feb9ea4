package adapter

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

var qwen = Adapter{
	Profile: model.Profile{
		Name:        "qwen",
		Programs:    []string{"qwen", "@qwen-code/qwen-code/"},
		Markers:     []string{"QWEN_CODE=1"},
		SessionVar:  "QWEN_CODE_SESSION_ID",
		HookTimeout: installedTimeout,
		Shells:      qwenShells,

		Resume: model.Resume{
			Forms: []model.ResumeForm{
				{When: "-i --prompt-interactive", Words: "--resume ID --prompt-interactive=PROMPT FLAGS"},
				{When: "-p --prompt PROMPT", Words: "--resume ID PROMPT FLAGS", Headless: true},
				{Words: "--resume ID --prompt-interactive=PROMPT FLAGS"},
			},
			Switches: "-c --continue --fork-session -y --yolo -d --debug -s --sandbox --bare --safe-mode --insecure --chat-recording " +
				"--telemetry --experimental-lsp --openai-logging --screen-reader --include-partial-messages",
			Lists: "--fallback-model --allowed-mcp-server-names --allowed-tools -e --extensions --include-directories --add-dir " +
				"--core-tools --exclude-tools --disabled-slash-commands",
			Drops: "-r --resume -c --continue --session-id --fork-session",
			Moves: "--worktree",
		},
	},
	Title:  "Qwen Code",
	Tested: []string{"0.24.4"},
	Tools: []tool.Tool{
		{Name: "run_shell_command", Kind: tool.Shell},
		{Name: "monitor", Kind: tool.Monitor},
		{Name: "write_file", Kind: tool.Edit},
		{Name: "edit", Kind: tool.Edit},
	},
	Events:      qwenEvents,
	Sample:      `{"hook_event_name":"PreToolUse","tool_name":"run_shell_command","tool_input":{"command":%[1]s},"cwd":%[2]s}`,
	Home:        qwenHome,
	Entries:     qwenEntries,
	Switches:    qwenSwitches,
	ProjectStep: "Qwen Code runs a project's hooks once you have trusted the folder",
}

var qwenEvents = []Event{sessionStart, postToolUse, postToolUseFailure}

func qwenShells(call model.ShellCall) []model.Shell {
	system, terminal := call.Getenv("MSYSTEM"), call.Getenv("TERM")
	fromGitBash := strings.HasPrefix(system, "MINGW") || strings.HasPrefix(system, "MSYS") ||
		strings.Contains(terminal, "msys") || strings.Contains(terminal, "cygwin")
	switch {
	case call.OS != "windows" || fromGitBash:
		return anyShell(call, "bash")
	case shellDialect(call.Getenv("ComSpec")) == model.PowerShell:
		return anyShell(call, call.Getenv("ComSpec"))
	}
	return anyShell(call, "cmd.exe")
}

func qwenHome(m Machine) string { return m.dir("QWEN_HOME", ".qwen") }

func qwenSettings(m Machine, scope Scope) string {
	switch scope {
	case Project:
		return m.inProject(".qwen", "settings.json")
	case Managed:
		dirs := systemDirs{"/etc/qwen-code", applicationSupport + "QwenCode", "qwen-code"}
		return cmp.Or(m.Getenv("QWEN_CODE_SYSTEM_SETTINGS_PATH"), m.system(dirs, "settings.json"))
	}
	return filepath.Join(qwenHome(m), "settings.json")
}

func qwenEntries(m Machine, scope Scope) []Entry {
	hook := groups{
		command: launch.Command{Runtime: "qwen", PowerShell: m.isWindows(), AnyShell: scope == Project},
		event:   "PreToolUse", shellTool: "run_shell_command", rejects: settings.TrailingCommas,
		handler: handler{Name: "guardctl", Timeout: timeoutSeconds},
	}
	if m.isWindows() {
		hook.handler.Shell = "powershell"
	}
	path := qwenSettings(m, scope)
	entries := entriesFor(hook, qwenEvents, groups.inJSON, path)
	if scope == Managed {
		return append(entries, pin(path, false, "disableAllHooks"))
	}
	return entries
}

func qwenSwitches(m Machine) []Switch {
	var switches []Switch
	for _, scope := range Scopes {
		all := flag(qwenSettings(m, scope), "true", "disableAllHooks")
		all.StopsManaged = scope == Managed
		switches = append(switches, all)
	}
	return switches
}
