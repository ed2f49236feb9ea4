//go:build unix

package doctor

import (
	"context"
	"os/exec"
	"syscall"
)

// hookCommand runs a hook as its runtime would.
func hookCommand(ctx context.Context, argv []string) *exec.Cmd {
	if _, err := exec.LookPath(argv[0]); err != nil && argv[0] == "sh" {
		return exec.CommandContext(ctx, "/bin/sh", argv[1:]...)
	}
	return exec.CommandContext(ctx, argv[0], argv[1:]...)
}

// detach keeps a program off the terminal, and has a timeout end what it started too.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
