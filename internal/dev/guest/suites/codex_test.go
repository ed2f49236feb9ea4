//go:build guest

package suites

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// TestKernelServiceUnderCodex starts a real runtime plainly. Codex is the one that is quick enough under emulation.
func TestKernelServiceUnderCodex(t *testing.T) {
	if os.Getpid() != 1 {
		testenv.Need(t, "codex")
		t.Setenv("GUARDCTL_TEST_RUNTIMES", "/usr/local")
		t.Cleanup(func() { _, _ = try("guardctl uninstall --kernel") })
		sh(t, "guardctl install --kernel")
	}
	if !testenv.InNamespaces(t) {
		return
	}
	a := newCodex(t)
	a.Must("guardctl", "install", "codex")

	// The hook allows a target that a file on disk computes, which leaves these to the kernel.
	a.Write(filepath.Join(a.Project, "stop"), "#!/bin/sh\n/usr/bin/kill -9 $(factor \"$1\" | cut -d: -f1)\n")
	patiently := func(command string) agenttest.Step {
		call := a.ShellCall(command)
		call.Args["yield_time_ms"] = patience.Milliseconds()
		return agenttest.Fixed(call)
	}
	results := a.Finish(patiently("./stop $PPID"), patiently("sleep 600 & ./stop $!; wait $!; echo status $?"))
	mentions(t, results[0], "not permitted")
	mentions(t, results[1], "status 137")
	mentions(t, a.Heard(), "The kernel refused")
	mentions(t, strings.ToLower(a.Must("guardctl", "log", "--denied")), "aimed sigkill at codex")
}

// newCodex keeps the service's socket in sight of an agent that has a /run of its own.
func newCodex(t *testing.T) *agenttest.Agent {
	const socketDir = "/run/guardctl"
	outer, err := os.Open(socketDir)
	testenv.Must(t, err)
	defer outer.Close()
	bin := t.TempDir()
	testenv.Must(t, os.Symlink("/usr/bin/true", filepath.Join(bin, "git"))) // the guest has none, and Codex needs none
	a := agenttest.New(t, "codex", bin)
	testenv.Must(t, os.Mkdir(socketDir, 0o755))
	testenv.Must(t, syscall.Mount(fmt.Sprint("/proc/self/fd/", outer.Fd()), socketDir, "", syscall.MS_BIND, ""))
	return a
}
