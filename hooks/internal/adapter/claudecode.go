package adapter

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

var claudeCode = Adapter{
	Profile: model.Profile{
		Name: "claude-code",
		Programs: []string{
			"claude", "/claude/versions/", "@anthropic-ai/claude-code/cli",
			"claude bg-pty-host", "claude bg-spare", // the names that its daemon gives to a background session's processes
		},
		PIDVars:    []string{"CLAUDE_PID"},
		Markers:    []string{"CLAUDECODE=1"},
		Whole:      model.NativeProgram,
		SessionVar: "CLAUDE_CODE_SESSION_ID",

		DaemonArg:      "daemon",
		FirewallNotice: claudeFirewallNotice,

		// The hook is installed without a timeout. The default is ten minutes, but was one in older versions.
		HookTimeout: time.Minute,

		// It appends a step that records the working directory.
		ShellStays: true,
		Shells:     claudeShells,

		Resume: model.Resume{
			Forms: []model.ResumeForm{
				{When: "-p --print", Words: "--resume ID -p PROMPT FLAGS", Headless: true},
				{Words: "--resume ID PROMPT FLAGS"},
			},
			Switches: "-p --print -c --continue --fork-session --dangerously-skip-permissions --allow-dangerously-skip-permissions " +
				"--allow-account-switch --ax-screen-reader --bg --background --bare --brief --chrome --no-chrome --desktop " +
				"--disable-slash-commands --exclude-dynamic-system-prompt-sections --forward-subagent-text --ide " +
				"--include-hook-events --include-partial-messages --replay-user-messages --restricted --safe-mode " +
				"--strict-mcp-config --tmux --verbose",
			Lists:   "--add-dir --allowedTools --allowed-tools --disallowedTools --disallowed-tools --betas --file --mcp-config --tools",
			Drops:   "-r --resume -c --continue --session-id --fork-session --from-pr --teleport --tmux",
			Moves:   "-w --worktree",
			Unsaved: "--no-session-persistence",
		},
	},
	Title:  "Claude Code",
	Tested: []string{"2.1.358"},
	Tools: []tool.Tool{
		{Name: "Bash", Kind: tool.Shell},
		{Name: "Monitor", Kind: tool.Monitor},
		{Name: "PowerShell", Kind: tool.Shell, Dialect: model.PowerShell},
		{Name: "Write", Kind: tool.Edit},
		{Name: "Edit", Kind: tool.Edit},
		{Name: "MultiEdit", Kind: tool.Edit},
	},
	Events:      claudeEvents,
	Sample:      `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":%[1]s},"cwd":%[2]s}`,
	Home:        claudeHome,
	Entries:     claudeEntries,
	Switches:    claudeSwitches,
	Shell:       claudeShell,
	ProjectStep: "interactive sessions run the hook once you have accepted the folder trust dialog",
}

// The end of a background task comes as a prompt.
var claudeEvents = []Event{sessionStart, postToolUse, postToolUseFailure, {Name: "UserPromptSubmit", Occasion: launch.Notes}}

func claudeFirewallNotice(argv []string) string {
	if !hasWord(fromProgram(argv, "claude", "claude-code"), "--bg", "--background", "agents", "attach", "respawn") {
		return ""
	}
	return "Claude Code runs background sessions in a shared daemon, so they are not covered by the watchdog. " +
		daemonNotice + "; run the session in the foreground"
}

func claudeHome(m Machine) string { return m.dir("CLAUDE_CONFIG_DIR", ".claude") }

// claudeProject stays put when the agent changes directory.
func claudeProject(m Machine) string {
	return filepath.Join(cmp.Or(m.Getenv("CLAUDE_PROJECT_DIR"), m.Project), ".claude")
}

func claudeSystem(m Machine) string {
	if m.isWindows() {
		return filepath.Join(m.Root, cmp.Or(m.Getenv("ProgramFiles"), `C:\Program Files`), "ClaudeCode")
	}
	return m.system(systemDirs{linux: "/etc/claude-code", darwin: applicationSupport + "ClaudeCode"})
}

func claudeEntries(m Machine, scope Scope) []Entry {
	dir, file := claudeHome(m), "settings.json"
	switch scope {
	case Project:
		dir = claudeProject(m)
	case Managed:
		dir, file = claudeSystem(m), filepath.Join("managed-settings.d", "guardctl.json")
	}
	// On Windows it runs hooks in Git Bash or else PowerShell, and other runtimes run this file's in PowerShell or cmd.
	// There is no timeout, because Code Puppy takes the number for milliseconds.
	hook := groups{
		command: launch.Command{Runtime: "claude-code", AnyShell: m.isWindows() || scope == Project, FailsClosed: true},
		event:   "PreToolUse", shellTool: "Bash", rejects: settings.Comments | settings.TrailingCommas,
		handler: handler{OnFailure: "block"},
	}
	path := filepath.Join(dir, file)
	return append(entriesFor(hook, claudeEvents, groups.inJSON, path), standIn(dir), shellSetting(path, "env", claudeShellVar))
}

func claudeUnmanaged(m Machine) []string {
	return []string{
		filepath.Join(claudeHome(m), "settings.json"),
		filepath.Join(claudeProject(m), "settings.json"),
		filepath.Join(claudeProject(m), "settings.local.json"),
	}
}

const claudeShellVar = "CLAUDE_CODE_SHELL"

// claudeShell wants the settings and the hook's own environment to agree.
func claudeShell(m Machine, tool string) (program, file string) {
	read := func(content []byte) string { return lookup(settings.ReadJSON(content), "env", claudeShellVar).Text() }
	program, file = agreedShell(read, append(claudeUnmanaged(m), claudeEntries(m, Managed)[0].Path)...)
	if tool != "Bash" && tool != "Monitor" || program != m.Getenv(claudeShellVar) {
		return "", ""
	}
	return program, file
}

func claudeSwitches(m Machine) []Switch {
	managed := filepath.Join(claudeSystem(m), "managed-settings.json")
	switches := []Switch{flag(managed, "true", "disableAllHooks"), flag(managed, "true", "allowManagedHooksOnly")}
	switches[0].StopsManaged = true
	for _, path := range claudeUnmanaged(m) {
		switches = append(switches, flag(path, "true", "disableAllHooks"),
			variable(path, "CLAUDE_CODE_SIMPLE"), variable(path, "CLAUDE_CODE_SAFE_MODE"))
	}
	return switches
}

// variable is a switch that is on when a settings file's "env" sets it.
func variable(path, name string) Switch {
	return Switch{Path: path, Name: "env." + name, IsOn: func(content []byte) bool {
		switch string(lookup(settings.ReadJSON(content), "env", name)) {
		case "", `""`, "0", `"0"`, "false", `"false"`:
			return false
		}
		return true
	}}
}
