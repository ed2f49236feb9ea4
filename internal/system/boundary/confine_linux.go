package boundary

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/system/procfs"
)

const hintHook = "the hook (`guardctl install`) and the firewall (`guardctl run -- AGENT`) need neither"

// newNamespaces describes a pidns keeper. A privileged root gets no user namespace,
// in which it would lose its rights over other users' files.
func newNamespaces() *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Setsid: true, Cloneflags: unix.CLONE_NEWPID | unix.CLONE_NEWNS}
	if os.Geteuid() != 0 || !hasSysAdmin() {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN} // to mount /proc
	}
	return attr
}

// explainNamespaces names the setting behind a refusal, where one is.
func explainNamespaces(err error) error {
	for _, setting := range [][2]string{
		{"user.max_user_namespaces", "0"},
		{"user.max_pid_namespaces", "0"},
		{"kernel.unprivileged_userns_clone", "0"},
		{"kernel.apparmor_restrict_unprivileged_userns", "1"},
	} {
		if strings.TrimSpace(procfs.Text("/proc/sys/"+strings.ReplaceAll(setting[0], ".", "/"))) == setting[1] {
			return fmt.Errorf("%w (%s is %s)", err, setting[0], setting[1])
		}
	}
	return err
}

// confine prepares the calling thread of a keeper, so that its children are born inside the boundary.
func confine(m Mechanism) error {
	if m == PIDNS {
		return furnishNamespaces()
	}
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("cannot adopt orphans: %w", err)
	}
	return scopeSignals()
}

func furnishNamespaces() error {
	if os.Getpid() != 1 {
		return errNotByHand
	}
	// As a slave the namespace still sees later mounts outside, and shows none of its own there.
	err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, "")
	if err == nil {
		err = unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")
	}
	if err != nil {
		return fmt.Errorf("cannot mount a fresh /proc: %w", explainNamespaces(err))
	}
	// Clearing the inheritable set clears the ambient one, so commands get no capability from the keeper.
	header, sets := capabilities()
	sets[0].Inheritable, sets[1].Inheritable = 0, 0
	if err := unix.Capset(&header, &sets[0]); err != nil {
		return fmt.Errorf("cannot drop capabilities: %w", err)
	}
	return nil
}

func capabilities() (header unix.CapUserHeader, sets [2]unix.CapUserData) {
	header.Version = unix.LINUX_CAPABILITY_VERSION_3
	_ = unix.Capget(&header, &sets[0])
	return header, sets
}

func hasSysAdmin() bool {
	_, sets := capabilities()
	return sets[0].Effective&(1<<unix.CAP_SYS_ADMIN) != 0
}

// scopeSignals puts the calling thread in a Landlock domain that signals cannot leave. The keeper's
// main thread stays outside, so `kill $PPID` cannot end the keeper either.
func scopeSignals() error {
	const signalScopeABI = 6
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	switch {
	case errors.Is(errno, unix.EOPNOTSUPP):
		return errors.New("this kernel was started with Landlock disabled")
	case errno != 0:
		return fmt.Errorf("landlock_create_ruleset: %w", errno)
	case abi < signalScopeABI:
		return fmt.Errorf("this kernel has Landlock ABI %d, and the signal scope needs %d", abi, signalScopeABI)
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_REFER, Scoped: unix.LANDLOCK_SCOPE_SIGNAL}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return fmt.Errorf("landlock_create_ruleset: %w", errno)
	}
	defer unix.Close(int(ruleset))
	if err := allowMoves(ruleset); err != nil {
		return fmt.Errorf("landlock_add_rule: %w", err)
	}
	if !hasSysAdmin() {
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return fmt.Errorf("cannot set no_new_privs: %w", err)
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return fmt.Errorf("landlock_restrict_self: %w", errno)
	}
	return nil
}

// allowMoves lets files be renamed and linked across directories. Once a command adds file rules of its own,
// every layer without this rule forbids that. The price is that no layer with a file rule permits mounting.
func allowMoves(ruleset uintptr) error {
	root, err := unix.Open("/", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(root)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: unix.LANDLOCK_ACCESS_FS_REFER, Parent_fd: int32(root)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
