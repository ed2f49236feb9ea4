package agenttest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// hasOwnTmp lets two agents in one test share it, as they would on one machine.
var hasOwnTmp bool

// replaceTmp mounts an empty /tmp, where several runtimes keep locks and sockets whatever TMPDIR says.
// The test's own directories and those named stay in sight.
func replaceTmp(t *testing.T, kept ...string) {
	t.Helper()
	if hasOwnTmp {
		return
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("making a private /tmp: %v", err)
		}
	}
	program, _ := os.Executable()
	workDir, _ := os.Getwd()
	hidden := map[string]*os.File{}
	for _, path := range append(kept, filepath.Dir(program), workDir, t.TempDir()) {
		below, inTmp := strings.CutPrefix(path, "/tmp/")
		top, _, _ := strings.Cut(below, "/")
		if inTmp && hidden[top] == nil {
			dir, err := os.Open("/tmp/" + top)
			must(err)
			defer dir.Close()
			hidden[top] = dir
		}
	}
	must(syscall.Mount("tmpfs", "/tmp", "tmpfs", 0, "mode=1777"))
	hasOwnTmp = true
	t.Cleanup(func() {
		_ = syscall.Unmount("/tmp", syscall.MNT_DETACH)
		hasOwnTmp = false
	})
	for top, dir := range hidden {
		must(os.Mkdir("/tmp/"+top, 0o700))
		must(syscall.Mount(fmt.Sprintf("/proc/self/fd/%d", dir.Fd()), "/tmp/"+top, "", syscall.MS_BIND|syscall.MS_REC, ""))
	}
}
