package watchdog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// programsVar names a directory that holds guardctl and the stand-in. The first test process fills it
// for those that it starts. Under Wine, where there is no compiler, it comes with guardctl in it.
const programsVar = "GUARDCTL_TEST_PROGRAMS"

// patience is how long a test waits for what should happen at once.
const patience = 30 * time.Second

// TestMain lets this binary play the stand-ins, when its first argument names one.
func TestMain(m *testing.M) {
	if strings.HasPrefix(filepath.Base(os.Args[0]), "claude") && len(os.Args) > 1 && strings.HasPrefix(os.Args[1], "-") {
		os.Args = slices.Insert(os.Args, 1, "runtime") // it has a real runtime's arguments
	}
	if len(os.Args) > 1 {
		if play := standIn(os.Args[1]); play != nil {
			if err := play(os.Args[2:]); err != nil {
				fmt.Fprintln(os.Stderr, err)
				os.Exit(1)
			}
			return
		}
	}
	if os.Getenv(programsVar) == "" {
		dir, err := os.MkdirTemp("", "guardctl-programs")
		if err != nil || os.Chmod(dir, 0o755) != nil || os.Setenv(programsVar, dir) != nil {
			panic(fmt.Sprint("cannot make a directory for programs: ", err))
		}
		defer os.RemoveAll(dir)
	}
	m.Run()
}

var building sync.Mutex

// program returns the path of a shared program, which create makes if nothing has yet.
func program(name string, create func(path string)) string {
	building.Lock()
	defer building.Unlock()
	path := filepath.Join(os.Getenv(programsVar), name)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if _, err := os.Stat(path); err != nil {
		create(path)
	}
	return path
}

func guardctl(tb testing.TB) string {
	tb.Helper()
	return program("guardctl", func(path string) { testenv.Build(tb, filepath.Dir(path), "cmd/guardctl") })
}

// standInNamed copies this binary to where every user can run it, under a name that a profile may know.
func standInNamed(tb testing.TB, name string) string {
	tb.Helper()
	return program(name, func(path string) {
		self := must(os.Executable())
		if err := os.WriteFile(path, must(os.ReadFile(self)), 0o755); err != nil {
			tb.Fatal(err)
		}
	})
}

func standInPath(tb testing.TB) string { return standInNamed(tb, "stand-in") }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eventually(tb testing.TB, what string, happened func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatal("gave up waiting until " + what)
		}
	}
}
