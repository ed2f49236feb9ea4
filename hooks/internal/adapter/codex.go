package adapter

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

var codex = Adapter{
	Profile: model.Profile{
		Name:           "codex",
		Programs:       []string{"codex", "@openai/codex/bin/"},
		SessionVar:     "CODEX_SESSION_ID",
		DaemonArg:      "--managed-daemon",
		FirewallOption: codexFirewallOption,
		FirewallNotice: codexFirewallNotice,
		Whole:          model.NativeProgram,
		HookTimeout:    installedTimeout,
		Shells:         codexShells,

		Resume: model.Resume{
			Forms: []model.ResumeForm{
				{When: "exec e", Words: "FLAGS resume ID PROMPT", Headless: true},
				{Words: "resume ID PROMPT FLAGS"},
			},
			Switches: "--last --all --include-non-interactive --worktree --dangerously-bypass-approvals-and-sandbox --yolo --full-auto " +
				"--approve-for-me --dangerously-bypass-hook-trust --strict-config --cloud --oss --search --no-alt-screen " +
				"--no-daemon --skip-git-repo-check --trust --ignore-user-config --ignore-rules --json",
			Lists:   "-i --image",
			Drops:   "--last --all --include-non-interactive -i --image",
			Moves:   "--worktree",
			Unsaved: "--ephemeral",
		},
	},
	Title:  "Codex",
	Tested: []string{"0.177.3"},
	Tools: []tool.Tool{
		{Name: "Bash", Kind: tool.Shell},
		{Name: "apply_patch", Kind: tool.Patch},
	},
	Events:      codexEvents,
	Sample:      `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":%[1]s},"cwd":%[2]s}`,
	Home:        codexHome,
	Entries:     codexEntries,
	Switches:    codexSwitches,
	ProjectStep: "Codex reads a project's hooks once you have trusted the project, and each user must install them to trust the hook",
}

var codexEvents = []Event{sessionStart, postToolUse}

const codexNoDaemon = "--no-daemon"

// codexUsesDaemon recognises the interactive mode, also behind a launcher: npx @openai/codex@latest.
func codexUsesDaemon(argv []string) bool {
	own := fromProgram(argv, "codex")
	return own != nil && !hasWord(own, codexNoDaemon, "exec", "e", "--remote")
}

// codexFirewallOption leaves alone the commands that are about the daemon.
func codexFirewallOption(argv []string) string {
	if !codexUsesDaemon(argv) || fromProgram(argv[:1], "codex") == nil || hasWord(argv, "agents", "queue", "remote-control", "app-server") {
		return ""
	}
	return codexNoDaemon
}

func codexFirewallNotice(argv []string) string {
	if !codexUsesDaemon(argv) {
		return ""
	}
	return "Codex runs commands in a shared daemon. " + daemonNotice + "; give it " + codexNoDaemon
}

// codexShells goes by the account's shell, and not by $SHELL. Where the account cannot be read, $SHELL is only a hint.
func codexShells(call model.ShellCall) []model.Shell {
	if call.OS == "windows" {
		return anyShell(call, "powershell.exe")
	}
	usual := "/bin/bash"
	if call.OS == "darwin" {
		usual = "/bin/zsh"
	}
	account := accountShell(call)
	program := cmp.Or(account, call.Getenv("SHELL"))
	if !slices.Contains([]string{"bash", "zsh", "sh", "pwsh"}, filepath.Base(program)) {
		program = usual
	}
	if account != "" {
		return anyShell(call, program)
	}
	return anyShell(call, program, usual)
}

func codexHome(m Machine) string { return m.dir("CODEX_HOME", ".codex") }

func codexEntries(m Machine, scope Scope) []Entry {
	hook := groups{
		command: launch.Command{Runtime: "codex", PowerShell: m.isWindows(), AnyShell: scope == Project},
		event:   "PreToolUse", shellTool: "Bash", rejects: settings.AllQuirks,
		handler: handler{Timeout: timeoutSeconds},
	}
	trust := codexTrust{file: filepath.Join(codexHome(m), "hooks.json"), resolved: m.Getenv("CODEX_HOME") != ""}
	switch scope {
	case Project:
		trust.file, trust.resolved = m.inProject(".codex", "hooks.json"), true
	case Managed:
		path := m.system(systemDirs{"/etc/codex", "/etc/codex", `OpenAI\Codex`}, "requirements.toml")
		return append(entriesFor(hook, codexEvents, groups.inTOML, path), codexPin(path))
	}
	return slices.Concat(
		entriesFor(hook, codexEvents, groups.inJSON, trust.file),
		entriesFor(hook, codexEvents, trust.inTOML, filepath.Join(codexHome(m), "config.toml")),
	)
}

// codexPin keeps `--disable hooks` from stopping the managed hook.
func codexPin(path string) Entry {
	const tag = "guardctl features"
	return Entry{
		Path: path, Purpose: Pin,
		Add: func(content []byte, _ Setup) ([]byte, error) {
			if lookup(settings.ReadTOML(content), "features", "hooks") != nil {
				return content, nil
			}
			return editTOML(content, tag, func(doc *settings.TOML) { doc.Set("[features]", "hooks", "true") })
		},
		Remove: func(content []byte) ([]byte, error) { return editTOML(content, tag, (*settings.TOML).Remove) },
	}
}

func codexSwitches(m Machine) []Switch {
	isOn := func(content []byte) bool {
		return string(payload.Value(settings.ReadTOML(content)).Get("features").Get("hooks", "codex_hooks")) == "false"
	}
	return []Switch{
		{Path: filepath.Join(codexHome(m), "config.toml"), Name: "features.hooks = false", IsOn: isOn},
		{Path: m.inProject(".codex", "config.toml"), Name: "features.hooks = false", IsOn: isOn},
	}
}
