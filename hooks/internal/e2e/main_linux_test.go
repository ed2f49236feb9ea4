package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// binVar hands the built programs to the test's runs inside namespaces.
const binVar = "GUARDCTL_TEST_BIN"

var (
	scratch string
	build   sync.Once
)

// killerArg makes this program a killer that no hook can read: it sends SIGKILL to the PIDs that follow.
const killerArg = "be-a-killer"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == killerArg {
		for _, arg := range os.Args[2:] {
			if pid, _ := strconv.Atoi(arg); pid > 1 {
				fmt.Println("result:", syscall.Kill(pid, syscall.SIGKILL))
			}
		}
		return
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
}

// bin returns a directory with guardctl and guardhook in it.
func bin(t *testing.T) string {
	t.Helper()
	build.Do(func() {
		if os.Getenv(binVar) != "" {
			return
		}
		var err error
		if scratch, err = os.MkdirTemp("", "guardctl-e2e"); err != nil {
			t.Fatal(err)
		}
		dir := filepath.Join(scratch, "bin")
		testenv.Build(t, dir, "cmd/guardctl")
		testenv.Build(t, dir, "cmd/guardhook")
		if err := os.Setenv(binVar, dir); err != nil {
			t.Fatal(err)
		}
	})
	if os.Getenv(binVar) == "" {
		t.Fatal("guardctl did not build")
	}
	return os.Getenv(binVar)
}

// withAgent runs a test in namespaces of its own, beside other such tests.
func withAgent(t *testing.T, runtime string, test func(t *testing.T, a *agenttest.Agent)) {
	t.Helper()
	agenttest.Need(t)
	dir := bin(t)
	t.Parallel()
	if testenv.InNamespaces(t) {
		test(t, agenttest.New(t, runtime, dir))
	}
}

// forEach gives the test the runtime's name as guardctl knows it, without a version.
func forEach(t *testing.T, runtimes []string, test func(t *testing.T, runtime string, a *agenttest.Agent)) {
	t.Helper()
	t.Parallel()
	for _, name := range runtimes {
		runtime, _, _ := strings.Cut(name, "@")
		t.Run(name, func(t *testing.T) {
			withAgent(t, name, func(t *testing.T, a *agenttest.Agent) { test(t, runtime, a) })
		})
	}
}

func expect(t *testing.T, what, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", what, want, got)
		}
	}
}

// read returns a file in the project, or nothing if no command has made it.
func read(a *agenttest.Agent, name string) string {
	content, _ := os.ReadFile(filepath.Join(a.Project, name))
	return strings.TrimSpace(string(content))
}
