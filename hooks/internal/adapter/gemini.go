package adapter

import (
	"cmp"
	"path/filepath"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

var gemini = Adapter{
	Profile: model.Profile{
		Name:        "gemini",
		Programs:    []string{"gemini", "@google/gemini-cli/"},
		Markers:     []string{"GEMINI_CLI=1"},
		HookTimeout: installedTimeout,
		Shells:      geminiShells,

		Resume: model.Resume{
			Forms: []model.ResumeForm{
				{When: "-p --prompt", Words: "--resume ID --prompt=PROMPT FLAGS", Headless: true},
				{Words: "--resume ID FLAGS"}, // it would send a prompt without waiting for the history
			},
			Switches: "-y --yolo -d --debug -s --sandbox --skip-trust --screen-reader --raw-output --accept-raw-output-risk",
			Lists:    "--policy --admin-policy --allowed-mcp-server-names --allowed-tools -e --extensions --include-directories",
			Drops:    "-r --resume --session-id --session-file -i --prompt-interactive",
			Moves:    "-w --worktree",
		},
	},
	Title:  "Gemini CLI",
	Tested: []string{"0.72.0"},
	Tools: []tool.Tool{
		{Name: "run_shell_command", Kind: tool.Shell, OnWindows: model.PowerShell},
		{Name: "write_file", Kind: tool.Edit},
		{Name: "replace", Kind: tool.Edit},
	},
	Events:      geminiEvents,
	Sample:      `{"hook_event_name":"BeforeTool","tool_name":"run_shell_command","tool_input":{"command":%[1]s},"cwd":%[2]s}`,
	Home:        geminiHome,
	Entries:     geminiEntries,
	Switches:    geminiSwitches,
	ProjectStep: "Gemini CLI runs a project's hooks once you have trusted the folder",
}

var geminiEvents = []Event{sessionStart, {Name: "AfterTool", Occasion: launch.Notes}}

// geminiShells has the command in a subshell, after which the shell lists its jobs.
func geminiShells(call model.ShellCall) []model.Shell {
	if call.OS == "windows" {
		return nil
	}
	script := "(\n" + call.Text + "\n)\n__code=$?\nexit $__code"
	return []model.Shell{{Dialect: model.Bash, Argv: []string{"bash", "-c", script}, Stays: true}}
}

func geminiHome(m Machine) string { return filepath.Join(m.dir("GEMINI_CLI_HOME"), ".gemini") }

func geminiSettings(m Machine, scope Scope) string {
	switch scope {
	case Project:
		return m.inProject(".gemini", "settings.json")
	case Managed:
		dirs := systemDirs{"/etc/gemini-cli", applicationSupport + "GeminiCli", "gemini-cli"}
		return cmp.Or(m.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), m.system(dirs, "settings.json"))
	}
	return filepath.Join(geminiHome(m), "settings.json")
}

func geminiEntries(m Machine, scope Scope) []Entry {
	hook := groups{
		command: launch.Command{Runtime: "gemini", PowerShell: m.isWindows(), AnyShell: scope == Project},
		event:   "BeforeTool", shellTool: "run_shell_command", rejects: settings.ByteOrderMark | settings.TrailingCommas,
		handler: handler{Name: "guardctl", Timeout: timeoutSeconds * 1000},
	}
	path := geminiSettings(m, scope)
	entries := entriesFor(hook, geminiEvents, groups.inJSON, path)
	if scope == Managed {
		return append(entries, pin(path, true, "hooksConfig", "enabled"))
	}
	return entries
}

func geminiSwitches(m Machine) []Switch {
	var switches []Switch
	for _, scope := range Scopes {
		path := geminiSettings(m, scope)
		all := flag(path, "false", "hooksConfig", "enabled")
		all.StopsManaged = scope == Managed
		switches = append(switches, all, Switch{
			Path: path, Name: `"guardctl" in hooksConfig.disabled`, StopsManaged: true,
			IsOn: func(content []byte) bool {
				return hasText(lookup(settings.ReadJSON(content), "hooksConfig", "disabled"), "guardctl")
			},
		})
	}
	return switches
}
