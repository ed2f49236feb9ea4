package main

import (
	"encoding/json"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
)

// A hook that is killed for its memory lets the command run, in most runtimes.
func TestTheLargestCommandsAreAnsweredIn256MiB(t *testing.T) {
	home := t.TempDir()
	program := testenv.Build(t, home, "cmd/guardctl")
	fill := func(piece string) string { return strings.Repeat(piece, (model.MaxTextBytes-100)/len(piece)) }
	for name, command := range map[string]string{
		"pipeline":   fill("a|") + "kill $PPID",
		"jobs":       fill("a&") + "kill $PPID",
		"nesting":    fill("$(") + "kill $PPID",
		"python":     "python3 <<'E'\n" + fill("(") + "kill\nE",
		"perl":       "perl <<'E'\n" + fill("(") + "kill\nE",
		"doubling":   "x=ab; while :; do x=$x$x; y=($y $x); done; kill $PPID",
		"past 1 MiB": fill("a") + fill("a"),
	} {
		payload, _ := json.Marshal(model.Request{Version: model.Version, Text: command})
		cmd := exec.Command(program, "hook", "generic")
		cmd.Env, cmd.Stdin = []string{"HOME=" + home}, strings.NewReader(string(payload))
		_ = cmd.Run()
		peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
		if cmd.ProcessState.ExitCode() != 2 || peak > 256 {
			t.Errorf("%s: %v, with a peak of %d MiB", name, cmd.ProcessState, peak)
		}
	}
}
