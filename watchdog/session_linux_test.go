package watchdog_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// isolated runs the calling test in namespaces of its own, like testenv.InNamespaces.
func isolated(t *testing.T) bool {
	t.Helper()
	if os.Getpid() != 1 {
		guardctl(t)
		standInPath(t)
	}
	if !testenv.InNamespaces(t) {
		return false
	}
	// Low PIDs also exist inside nested namespaces, where they would name some other process.
	_ = os.WriteFile("/proc/sys/kernel/ns_last_pid", []byte("5000"), 0)
	return true
}

// asOrdinaryUser takes root's powers from the session.
func (s *session) asOrdinaryUser() *session {
	const user = 4242
	attr := s.cmd.SysProcAttr
	if os.Chown(s.home, user, user) == nil {
		attr.Credential = &syscall.Credential{Uid: user, Gid: user}
		_ = os.Chmod(s.home, 0o700)
		return s
	}
	// This test is root only in a user namespace, which has no other user.
	attr.Cloneflags = syscall.CLONE_NEWUSER
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: user, Size: 1}}
	attr.GidMappings = attr.UidMappings
	return s
}

// kernelVersion is 609 for Linux 6.9.
func kernelVersion() int {
	var major, minor int
	must(fmt.Sscanf(string(must(os.ReadFile("/proc/sys/kernel/osrelease"))), "%d.%d", &major, &minor))
	return major*100 + minor
}

// needSystem is testenv.Need for the PATH that sessions have.
func needSystem(tb testing.TB, name string) string {
	tb.Helper()
	for _, dir := range filepath.SplitList(systemPath) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	testenv.Unavailable(tb, name+" is not installed in "+systemPath)
	return ""
}
