package adapter

import (
	"bytes"
	"path/filepath"
	"strings"
	"time"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

var grok = Adapter{
	Profile: model.Profile{
		Name:       "grok",
		Programs:   []string{"grok", "grok-native", "/.grok/bin/grok-"},
		Markers:    []string{"GROK_AGENT=1"},
		Whole:      model.NativeProgram,
		SessionVar: "GROK_SESSION_ID",

		// Its default, since it also runs the hook in Claude Code's settings, which has no timeout.
		HookTimeout: 5 * time.Second,
		Shells:      grokShells,

		Resume: model.Resume{
			Forms: []model.ResumeForm{
				{When: "-p --single --prompt-file --prompt-json", Words: "--resume ID -p PROMPT FLAGS", Headless: true},
				{Words: "--resume ID PROMPT FLAGS"},
			},
			Switches: "-c --continue --fork-session --restore-code --always-approve --yolo --debug --disable-web-search --fullscreen " +
				"--minimal --include-partial-messages --no-alt-screen --no-plan --no-subagents --oauth --verbatim",
			Drops: "-r --resume -c --continue -s --session-id --fork-session --restore-code --worktree-ref --ref",
			Moves: "-w --worktree",
		},
	},
	Title:       "Grok CLI",
	Tested:      []string{"1.0.41"},
	ClipsReason: true,
	Tools: []tool.Tool{
		{Name: "run_terminal_command", Kind: tool.Shell},
		{Name: "monitor", Kind: tool.Monitor},
		{Name: "search_replace", Kind: tool.Edit},
		{Name: "write", Kind: tool.Edit},
	},
	Events:      grokEvents,
	Sample:      `{"hookEventName":"pre_tool_use","toolName":"run_terminal_command","toolInput":{"command":%[1]s},"cwd":%[2]s}`,
	Claims:      func(message payload.Value) bool { return strings.Contains(message.Get("hookEventName").Text(), "_") },
	Home:        grokHome,
	Entries:     grokEntries,
	Switches:    grokSwitches,
	ProjectStep: "Grok runs a project's hooks after /hooks-trust, or with --trust",
}

var grokEvents = []Event{{Name: "SessionStart", Occasion: launch.Start, Mute: true}, postToolUse}

// grokShells takes the kind of shell from $SHELL. Outside Windows, GROK_SHELL only says where one of that kind is.
func grokShells(call model.ShellCall) []model.Shell {
	if call.OS == "windows" {
		return grokWindowsShells(call)
	}
	const script = `snap=$(command cat <&3); builtin export GROK_AGENT=1; builtin eval "$__grok_user_cmd" 2>&1`
	shell := model.Shell{Dialect: model.Bash, Argv: []string{"bash", "-O", "extglob", "-c", script, "--", call.Text}, Stays: true}
	if strings.Contains(call.Getenv("SHELL"), "zsh") {
		shell.Dialect = model.Zsh
		shell.Argv = []string{"zsh", "-c", script, "--", call.Text}
	}
	for _, name := range []string{"SHELL", "GROK_SHELL"} {
		if program := call.Getenv(name); filepath.Base(program) == string(shell.Dialect) {
			shell.Argv[0] = program
		}
	}
	return []model.Shell{shell}
}

func grokWindowsShells(call model.ShellCall) []model.Shell {
	switch strings.ToLower(strings.TrimSpace(call.Getenv("GROK_SHELL"))) {
	case "cmd", "cmd.exe":
		return anyShell(call, "cmd.exe")
	case "bash", "gitbash", "git-bash": // if it finds Git Bash
		return anyShell(call, "bash.exe", "powershell.exe")
	}
	return anyShell(call, "powershell.exe")
}

func grokHome(m Machine) string { return m.dir("GROK_HOME", ".grok") }

func grokEntries(m Machine, scope Scope) []Entry {
	hook := groups{
		command: launch.Command{Runtime: "grok", PowerShell: m.isWindows(), AnyShell: m.isWindows() || scope == Project},
		event:   "PreToolUse", shellTool: "Bash", rejects: settings.AllQuirks,
		handler: handler{Timeout: timeoutSeconds},
	}
	switch {
	case scope == User:
		return entriesFor(hook, grokEvents, groups.inJSON, filepath.Join(grokHome(m), "hooks", "guardctl.json"))
	case scope == Project:
		return entriesFor(hook, grokEvents, groups.inJSON, m.inProject(".grok", "hooks", "guardctl.json"))
	case m.isWindows():
		return nil
	}
	return entriesFor(hook, grokEvents, groups.inTOML, m.system(systemDirs{linux: "/etc/grok", darwin: "/etc/grok"}, "managed_config.toml"))
}

// Grok names a hook after its file.
func grokSwitches(m Machine) []Switch {
	return []Switch{{Path: filepath.Join(grokHome(m), "disabled-hooks"), Name: "the line that names guardctl", IsOn: func(content []byte) bool {
		for line := range bytes.Lines(content) {
			if bytes.Contains(line, []byte("guardctl")) && line[0] != '#' {
				return true
			}
		}
		return false
	}}}
}
