package watchdog

import (
	"strings"
	"testing"
	"time"
)

func TestBackOffDoublesUpToALimit(t *testing.T) {
	for restarts, want := range map[int]time.Duration{0: firstPause, 1: time.Second, 5: 16 * time.Second, 6: longestPause, 1 << 30: longestPause} {
		if got := backOff(restarts); got != want {
			t.Errorf("after %d restarts: got %v, want %v", restarts, got, want)
		}
	}
}

func TestCodexDaemonNotice(t *testing.T) {
	for line, want := range map[string]bool{
		"codex":                        true,
		"/usr/bin/codex resume --last": true,
		"npx @openai/codex@latest":     true,
		"npm exec @openai/codex":       true,
		"codex --no-daemon":            false,
		"codex exec go":                false,
		"claude":                       false,
	} {
		if got := usesCodexDaemon(strings.Fields(line)); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}
