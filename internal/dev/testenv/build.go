package testenv

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"testing"
)

const module = "github.com/guardctl/guardctl/"

// Build compiles a main package of this module, such as "cmd/guardctl", into dir and returns the program's path.
// Linking takes seconds, so share the result between tests.
// It has the settings of the test's own build unless env changes them, which compiles OPA a second time.
func Build(tb testing.TB, dir, pkg string, env ...string) string {
	tb.Helper()
	program := filepath.Join(dir, path.Base(pkg))
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	cmd := exec.Command(Need(tb, "go"), "build", "-ldflags=-s -w", "-o", program, module+pkg)
	cmd.Env = append(os.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		tb.Fatalf("building %s: %v\n%s", pkg, err, out)
	}
	return program
}
