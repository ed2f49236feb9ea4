package adapter

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/internal/model"
)

// claudeHidingArg is all that bash's arguments show of a script that Claude Code passes in the environment.
const claudeHidingArg = `\eval "\builtin unset -v __CLAUDE_CC_COMMAND_TEXT; ${__CLAUDE_CC_COMMAND_TEXT?}"`

// claudeHidingLimit is the 120 KiB of script that the variable may hold, less room for what surrounds the command.
const claudeHidingLimit = 116 << 10

func claudeShells(call model.ShellCall) []model.Shell {
	version, isClaude := claudeVersion(call)
	if !isClaude { // something that only speaks its protocol
		return anyShell(call, cmp.Or(claudeChosenShell(call), "bash"))
	}
	program := "bash"
	if call.OS != "windows" {
		program = cmp.Or(claudeChosenShell(call), claudeDefaultShell(call))
	}
	shell := plainShell(program, call)
	shell.Stays = true // to record the working directory

	m := Machine{OS: call.OS, Home: call.Getenv("HOME"), Project: call.Dir, Getenv: call.Getenv}
	snapshot := filepath.Join(claudeHome(m), "shell-snapshots", "snapshot-"+string(shell.Dialect))
	script := "source " + snapshot + " && eval '" + strings.ReplaceAll(call.Text, "'", `'"'"'`) + "' && pwd -P"
	shell.Argv = []string{program, "-c", script}
	switch {
	case !claudeHidesText(call, m, version):
	case shell.Dialect == model.Zsh: // it has zsh overwrite its own name and arguments
		shell.Argv = []string{"_"}
	case len(script) <= claudeHidingLimit:
		shell.Argv = []string{program, "-c", claudeHidingArg}
	}
	return []model.Shell{shell}
}

// claudeVersion reads AI_AGENT=claude-code_2-1-358_harness. Older versions set only CLAUDECODE.
func claudeVersion(call model.ShellCall) (version []int, isClaude bool) {
	rest, isNamed := strings.CutPrefix(call.Getenv("AI_AGENT"), "claude-code_")
	if !isNamed {
		return nil, call.Getenv("CLAUDECODE") == "1"
	}
	numbers, _, _ := strings.Cut(rest, "_")
	for field := range strings.SplitSeq(numbers, "-") {
		number, _ := strconv.Atoi(field)
		version = append(version, number)
	}
	return version, true
}

// claudeChosenShell returns the shell that the user has named, if Claude Code accepts it.
func claudeChosenShell(call model.ShellCall) string {
	for _, name := range []string{claudeShellVar, "SHELL"} {
		program := call.Getenv(name)
		if !strings.Contains(program, "bash") && !strings.Contains(program, "zsh") {
			continue
		}
		if found := firstInstalled(call, program); found != "" {
			return found
		}
	}
	return ""
}

func claudeDefaultShell(call model.ShellCall) string {
	if strings.Contains(call.Getenv("SHELL"), "bash") {
		return cmp.Or(firstInstalled(call, "bash", "zsh"), "bash")
	}
	return cmp.Or(firstInstalled(call, "zsh", "bash"), "bash")
}

// claudeHidesText reports whether Claude Code keeps a command out of its shell's arguments, so that it cannot match itself.
func claudeHidesText(call model.ShellCall, m Machine, version []int) bool {
	isPossible := call.OS == "linux" && slices.Compare(version, []int{2, 1, 349}) >= 0 && call.Getenv("CLAUDE_CODE_SHELL_PREFIX") == ""
	return isPossible && namesPatternTool(call.Text) && !claudeSandboxes(m)
}

// namesPatternTool looks for whole words anywhere, comments included, as Claude Code does.
func namesPatternTool(text string) bool {
	separates := func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}
	for word := range strings.FieldsFuncSeq(text, separates) {
		if word == "pkill" || word == "pgrep" || word == "pidwait" {
			return true
		}
	}
	return false
}

// claudeSandboxes goes by the last file that says, since each overrides those before it.
func claudeSandboxes(m Machine) bool {
	enabled := false
	for _, path := range append(claudeUnmanaged(m), filepath.Join(claudeSystem(m), "managed-settings.json")) {
		file, _ := settings.Load(path)
		if setting := lookup(settings.ReadJSON(file.Content), "sandbox", "enabled"); setting != nil {
			enabled = setting.IsTrue()
		}
	}
	return enabled
}
