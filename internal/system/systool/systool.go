// Package systool runs the system's own programs, to ask tmux or systemd. It does not search PATH, which an agent or a repository controls.
package systool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// waitDelay bounds the wait for output that a child of the program holds open.
const waitDelay = 50 * time.Millisecond

// Find returns the path of a program, or "".
func Find(name string) string {
	for _, dir := range []string{"/usr/bin/", "/bin/", "/usr/local/bin/", "/opt/homebrew/bin/", "/opt/local/bin/", "/run/current-system/sw/bin/"} {
		if _, err := os.Stat(dir + name); err == nil {
			return dir + name
		}
	}
	return ""
}

// Output runs a program in the root directory, with only the given environment. It returns no output with an error.
func Output(ctx context.Context, env []string, name string, args ...string) (string, error) {
	program := Find(name)
	if program == "" {
		return "", fmt.Errorf("%s: %w", name, exec.ErrNotFound)
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = append([]string{}, env...)
	cmd.WaitDelay = waitDelay
	out, err := cmd.Output()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", err
	}
	return string(out), nil
}
