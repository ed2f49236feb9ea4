package doctor

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

// hookCommand runs a hook as its runtime would. Windows has no sh on PATH, even with Git installed.
func hookCommand(ctx context.Context, argv []string) *exec.Cmd {
	line := argv[len(argv)-1]
	switch argv[0] {
	case "sh", "bash":
		if bash := gitBash(); bash != "" {
			return exec.CommandContext(ctx, bash, argv[1:]...)
		}
		return inPowerShell(ctx, line) // as Claude Code does without Git Bash
	case "powershell", "pwsh":
		return inPowerShell(ctx, line)
	case "cmd":
		shell := cmp.Or(os.Getenv("ComSpec"), "cmd.exe")
		cmd := exec.CommandContext(ctx, shell)
		// cmd does not undo the usual quoting of arguments.
		cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `"` + shell + `" /d /s /c "` + line + `"`}
		return cmd
	}
	return exec.CommandContext(ctx, argv[0], argv[1:]...)
}

func inPowerShell(ctx context.Context, line string) *exec.Cmd {
	builtIn := filepath.Join(os.Getenv("SystemRoot"), `System32\WindowsPowerShell\v1.0\powershell.exe`)
	shell := cmp.Or(firstProgram("pwsh", "powershell"), builtIn)
	return exec.CommandContext(ctx, shell, "-NoProfile", "-NonInteractive", "-Command", line)
}

// gitBash does not look for bash on PATH, where it is usually WSL's.
func gitBash() string {
	places := []string{os.Getenv("CLAUDE_CODE_GIT_BASH_PATH")}
	if git := firstProgram("git"); git != "" {
		// git.exe is in Git\cmd, Git\bin or Git\mingw64\bin.
		places = append(places, filepath.Join(git, `..\..\bin\bash.exe`), filepath.Join(git, `..\..\..\bin\bash.exe`))
	}
	for _, variable := range []string{"ProgramFiles", "ProgramFiles(x86)"} {
		places = append(places, filepath.Join(os.Getenv(variable), `Git\bin\bash.exe`))
	}
	return firstProgram(places...)
}

func firstProgram(names ...string) string {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}

// detach keeps a program off the console.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
