// Package disttest gives tests the packages that .ci/dist.sh builds for this machine.
package disttest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// distVar names a directory with the packages in it. It also hands them to a test's run inside namespaces.
const distVar = "GUARDCTL_TEST_DIST"

var scratch string

var build = sync.OnceValue(func() error {
	if os.Getenv(distVar) != "" {
		return nil
	}
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return err
	}
	scratch, err = os.MkdirTemp("", "guardctl-dist")
	if err != nil {
		return err
	}
	script := filepath.Join(strings.TrimSpace(string(module)), ".ci", "dist.sh")
	if out, err := exec.Command(script, "-out", scratch, runtime.GOOS+"/"+runtime.GOARCH).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", script, err, out)
	}
	return os.Setenv(distVar, scratch)
})

// Dir returns the packages' directory, and builds them once if distVar names none. It marks the test as slow.
// Call it before entering namespaces, since the build may download, and have TestMain call [Remove].
func Dir(tb testing.TB) string {
	tb.Helper()
	testenv.Slow(tb)
	testenv.Must(tb, build())
	return os.Getenv(distVar)
}

// Remove deletes what this process has built.
func Remove() { _ = os.RemoveAll(scratch) }

// File returns the one package whose name matches a pattern.
func File(tb testing.TB, pattern string) string {
	tb.Helper()
	paths, _ := filepath.Glob(filepath.Join(Dir(tb), pattern))
	if len(paths) != 1 {
		tb.Fatalf("%s should have one %s, and has %q", Dir(tb), pattern, paths)
	}
	return paths[0]
}

// Wheel returns the wheel, for `pip install --no-index`.
func Wheel(tb testing.TB) string {
	tb.Helper()
	return File(tb, "guardctl-*.whl")
}

// NPM returns the npm package and the one with its programs, for one `npm install --offline`.
func NPM(tb testing.TB) []string {
	tb.Helper()
	return []string{File(tb, "guardctl-[0-9]*.tgz"), File(tb, "guardctl-[a-z]*.tgz")}
}
