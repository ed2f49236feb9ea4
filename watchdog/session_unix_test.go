//go:build unix

package watchdog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// systemPath leaves out the private directories of whoever runs the tests, which another user could not read.
const systemPath = "/usr/local/bin:/usr/bin:/bin"

func sessionEnv(home string) []string {
	return []string{
		"PATH=" + os.Getenv(programsVar) + ":" + systemPath, "TERM=xterm", "HOME=" + home, "XDG_RUNTIME_DIR=" + home,
		"XDG_CONFIG_HOME=" + filepath.Join(home, "config"), "XDG_STATE_HOME=" + filepath.Join(home, "state"),
	}
}

func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
func killGroup(leader *os.Process)     { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }

// sh runs a script as one of the runtime's commands.
func (s *session) sh(format string, args ...any) reply {
	s.tb.Helper()
	return s.do(order{Run: []string{"sh", "-c", fmt.Sprintf(format, args...)}})
}

// daemon starts a program that outlives its command, and returns its PID.
func (s *session) daemon(command string) int {
	s.tb.Helper()
	return must(strconv.Atoi(strings.TrimSpace(s.sh("%s >/dev/null 2>&1 & echo $!", command).Output)))
}

func kill(tb testing.TB, pid int, signal syscall.Signal) {
	tb.Helper()
	if pid >= -1 && pid <= 1 {
		tb.Fatalf("%d is not a process or a group that this test started", pid)
	}
	if err := syscall.Kill(pid, signal); err != nil {
		tb.Fatalf("kill %d: %v", pid, err)
	}
}
