package adapter

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/regularfile"
)

// ShellsOf returns what chooses the shell for a call to one of the runtime's tools, or nil if the tool itself says.
// The runtime's Shells serve its shell tools that name no dialect.
func (a *Adapter) ShellsOf(used tool.Tool, call tool.Call) func(model.ShellCall) []model.Shell {
	switch {
	case call.Args.Get("command", "cmd").IsArray(): // the request quotes it for bash
		return nil
	case used.Kind == tool.Other && !strings.Contains(strings.ToLower(call.Name), "bash"):
		return foreignShells
	case (used.Kind == tool.Shell || used.Kind == tool.Monitor || used.Kind == tool.Input) && used.Dialect == "":
		return a.Shells
	}
	return nil
}

// foreignShells are those of an MCP server or a plugin, which on Windows may have chosen any.
func foreignShells(call model.ShellCall) []model.Shell {
	if call.OS != "windows" {
		return nil
	}
	return anyShell(call, "bash.exe", "powershell.exe", "cmd.exe")
}

// shellDialect returns the language of a shell given by name or path, or "" for one that the analyser does not read.
func shellDialect(program string) model.Dialect {
	name := strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/")))
	name, _, _ = strings.Cut(strings.TrimSuffix(name, ".exe"), "-") // zsh-5.9
	switch name {
	case "bash", "ksh", "mksh":
		return model.Bash
	case "zsh":
		return model.Zsh
	case "sh", "dash", "ash":
		return model.Sh
	case "powershell", "pwsh":
		return model.PowerShell
	case "cmd":
		return model.Cmd
	}
	return ""
}

// plainShell is a shell that is given the command as its last argument, and nothing else to run.
// One whose language is not known, such as fish, is read as bash.
func plainShell(program string, call model.ShellCall) model.Shell {
	switch dialect := shellDialect(program); dialect {
	case model.PowerShell:
		return model.Shell{Dialect: dialect, Argv: []string{program, "-NoProfile", "-Command", call.Text}}
	case model.Cmd:
		return model.Shell{Dialect: dialect, Argv: []string{program, "/c", call.Text}}
	case "":
		return model.Shell{Dialect: model.Bash, Argv: []string{program, "-c", call.Text}}
	default:
		return model.Shell{Dialect: dialect, Argv: []string{program, "-c", call.Text}}
	}
}

// anyShell is for a runtime that may use any of several programs, the likeliest first. Empty ones are left out.
func anyShell(call model.ShellCall, programs ...string) []model.Shell {
	var shells []model.Shell
	for _, program := range programs {
		shell := plainShell(program, call)
		isKnown := slices.ContainsFunc(shells, func(s model.Shell) bool { return s.Dialect == shell.Dialect })
		if program != "" && !isKnown {
			shells = append(shells, shell)
		}
	}
	return shells
}

// firstInstalled returns the path of the first of the programs that can be run, or "". A bare name is looked for on PATH.
func firstInstalled(call model.ShellCall, programs ...string) string {
	for _, program := range programs {
		dirs := []string{""}
		if program == filepath.Base(program) {
			dirs = append(filepath.SplitList(call.Getenv("PATH")), "/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")
		}
		for _, dir := range dirs {
			file := filepath.Join(dir, program)
			info, err := os.Stat(file)
			if err == nil && info.Mode().IsRegular() && (call.OS == "windows" || info.Mode()&0o111 != 0) {
				return file
			}
		}
	}
	return ""
}

// accountShell returns this user's login shell, or "" where a directory service keeps the account, as on macOS.
func accountShell(call model.ShellCall) string {
	if call.OS != "linux" {
		return ""
	}
	accounts, _ := regularfile.Read("/etc/passwd", 1<<20)
	uid := strconv.Itoa(os.Getuid())
	for line := range strings.Lines(string(accounts)) {
		fields := strings.Split(strings.TrimSpace(line), ":")
		if len(fields) == 7 && fields[2] == uid {
			return fields[6]
		}
	}
	return ""
}

// bashOrPowerShell serves a runtime that ignores $SHELL.
func bashOrPowerShell(call model.ShellCall) []model.Shell {
	if call.OS == "windows" {
		return anyShell(call, "powershell.exe")
	}
	return anyShell(call, "/bin/bash")
}
