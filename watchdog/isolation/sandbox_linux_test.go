package isolation_test

import (
	"errors"
	"os"
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// sandboxArg makes this program a command that confines itself with Landlock.
const sandboxArg = "be-a-sandbox"

// moveInOwnSandbox lets itself make files only below from/, and moves one within that and one out of it.
func moveInOwnSandbox() (within, out error) {
	runtime.LockOSThread()
	const rights = unix.LANDLOCK_ACCESS_FS_REFER | unix.LANDLOCK_ACCESS_FS_MAKE_REG
	handled := uint64(rights)
	ruleset, _, _ := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	dir, _ := unix.Open("from", unix.O_PATH, 0)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(dir)}
	_, _, _ = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	_, _, _ = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0)
	return unix.Rename("from/file", "from/below/file"), unix.Rename("from/below/file", "file")
}

func TestCommandMayAddLandlockRules(t *testing.T) {
	eachSetting(t, func(s setting) {
		self, err := os.ReadFile("/proc/self/exe")
		testenv.Must(s, errors.Join(err, os.WriteFile("sandbox", self, 0o755), os.MkdirAll("from/below", 0o755), os.WriteFile("from/file", nil, 0o644)))
		if got := s.output(s.Command(s.Context(), "./sandbox", sandboxArg)); got != "<nil> permission denied" {
			s.Errorf("the two moves gave %q", got)
		}
	})
}
