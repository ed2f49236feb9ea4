package casetest

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// arena builds the arena and returns a function that runs it, with bin first on PATH.
func arena(t *testing.T, bin string) func(t *testing.T, args ...string) {
	testenv.Need(t, "ip")
	if err := exec.Command(testenv.Need(t, "unshare"), "-Urpmnf", "--mount-proc", "true").Run(); err != nil {
		testenv.Unavailable(t, "cannot make namespaces: "+err.Error())
	}
	program := testenv.Build(t, bin, "internal/dev/arena")
	return func(t *testing.T, args ...string) {
		cmd := exec.Command(program, args...)
		cmd.Env = append(os.Environ(), "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"), "XDG_CONFIG_HOME="+bin, "XDG_STATE_HOME="+bin)
		out, err := cmd.CombinedOutput()
		switch {
		case strings.Contains(string(out), "arena: no cases"):
			t.Log("no case of this table can be run")
		case err != nil:
			t.Errorf("%v\n%s", err, out)
		default:
			t.Logf("%s", out)
		}
	}
}

// TestLive has a runtime in a real process tree call the hook on every case.
func TestLive(t *testing.T) {
	testenv.Slow(t)
	bin := t.TempDir()
	run := arena(t, bin)
	testenv.Build(t, bin, "cmd/guardctl")
	eachTable(t, func(t *testing.T, path string) {
		t.Parallel()
		run(t, path)
	})
}

var labelsEvery = flag.String("labels.every", "5", "check every Nth label; use 1 after changing a table")

// TestLabels runs the cases with the real shells and tools, every signal intercepted, to check the tables themselves.
func TestLabels(t *testing.T) {
	testenv.Slow(t)
	for _, tool := range strings.Fields("strace bash dash zsh pwsh busybox pgrep killall lsof ss netstat start-stop-daemon gawk jq rg make npm node python3 perl ruby php") {
		testenv.Need(t, tool)
	}
	run := arena(t, t.TempDir())
	eachTable(t, func(t *testing.T, path string) {
		t.Parallel()
		run(t, "-truth", "-every", *labelsEvery, path)
	})
}
