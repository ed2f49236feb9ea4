//go:build unix

package main

import (
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

func TestOnATerminalTheOnlySequencesAreColours(t *testing.T) {
	for variable, coloured := range map[string]bool{"TERM=xterm": true, "TERM=dumb": false, "NO_COLOR=1": false} {
		cmd := exec.Command("guardctl", "explain", "--snapshot", "../../guard/testdata/linux.json", "--", "kill 4120 5200 # \x1b[2J")
		cmd.Env = []string{"HOME=" + t.TempDir(), variable, "GORACE=atexit_sleep_ms=0"}
		terminal, err := pty.Start(cmd)
		if err != nil {
			testenv.Unavailable(t, "no terminal: "+err.Error())
		}
		shown, _ := io.ReadAll(terminal) // on Linux it ends with an error
		_ = cmd.Wait()
		terminal.Close()

		text := string(shown)
		if strings.HasPrefix(text, "\x1b[1;31mDENY") != coloured {
			t.Errorf("with %s: %q", variable, text)
		}
		for _, s := range []style{"0", bold, faint, red} {
			text = strings.ReplaceAll(text, "\x1b["+string(s)+"m", "")
		}
		if !strings.HasPrefix(text, "DENY") || strings.ContainsAny(text, "\x1b\a\u009b") {
			t.Errorf("with %s: %q", variable, text)
		}
	}
}
