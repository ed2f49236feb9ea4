package engine

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path"
	"time"
)

const (
	askWaitDelay = 50 * time.Millisecond

	// tmuxPaneFormat is fixed, because a format can run commands.
	tmuxPaneFormat = "#{session_id}\t#{session_name}\t#{session_attached}\t#{window_id}\t#{window_index}\t#{window_name}\t" +
		"#{window_active}\t#{pane_id}\t#{pane_index}\t#{pane_active}\t#{pane_pid}\t#{pane_current_command}"
)

// trustedDirectories are searched instead of PATH, which the agent controls.
var trustedDirectories = []string{"/usr/bin", "/bin", "/usr/local/bin", "/opt/homebrew/bin", "/opt/local/bin", "/run/current-system/sw/bin"}

// AskTmux lists the panes of the server at a socket, a line each, with the fields of tmuxPaneFormat.
// It returns "" if no server answers, and always for a snapshot.
func (c Context) AskTmux(socket string) string {
	if info, err := os.Stat(socket); err != nil || info.Mode()&os.ModeSocket == 0 || !path.IsAbs(socket) || c.m.Processes.Recorded() {
		return ""
	}
	type panesAt string
	return Once(c, panesAt(socket), func() string {
		defer c.Spend(stepsPerClockCheck) // a wait that the deadline cut short is no answer
		return Bounded(runTrusted(c.m.ctx, "tmux", "-u", "-S", socket, "list-panes", "-a", "-F", tmuxPaneFormat))
	})
}

// runTrusted waits as long as the analysis may, since a shorter wait would let load change a verdict.
func runTrusted(ctx context.Context, program string, args ...string) string {
	for _, directory := range trustedDirectories {
		file := path.Join(directory, program)
		if _, err := os.Stat(file); err != nil {
			continue
		}
		cmd := exec.CommandContext(ctx, file, args...)
		cmd.Dir, cmd.Env, cmd.WaitDelay = "/", []string{}, askWaitDelay
		if out, err := cmd.Output(); err == nil || errors.Is(err, exec.ErrWaitDelay) {
			return string(out)
		}
		break
	}
	return ""
}
