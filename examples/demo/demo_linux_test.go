package main

import (
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

func TestMain(m *testing.M) {
	if os.Getenv("PLAY_DEMO") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func TestDemo(t *testing.T) {
	if !testenv.InNamespaces(t) {
		return
	}
	t.Run("in a namespace of its own", wantWholeStory)

	// A /proc with something mounted over a part of it cannot be mounted afresh, as in Docker.
	testenv.Must(t, syscall.Mount(os.DevNull, "/proc/version", "", syscall.MS_BIND, ""))
	t.Run("where it can have none", wantWholeStory)
}

func wantWholeStory(t *testing.T) {
	self, err := os.Executable()
	testenv.Must(t, err)
	scratch := t.TempDir()
	demo := exec.Command(self)
	demo.Env = []string{"PLAY_DEMO=1", "PATH=", "TMPDIR=" + scratch, "HOME=" + scratch}
	output, err := demo.CombinedOutput()
	story := regexp.MustCompile(`(?s)\$ pkill node.*Blocked: .*\$ kill \d+ && echo stopped\nstopped\n.*signal: terminated.*goes on`)
	if err != nil || !story.Match(output) {
		t.Errorf("%v:\n%s", err, output)
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}
