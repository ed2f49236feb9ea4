package isolation_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/watchdog/isolation"
)

func (s setting) refused(cmd *exec.Cmd, words ...string) {
	s.Helper()
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != isolation.StatusCannotStart {
		s.Errorf("%q ended with %v: %s", cmd.Args, cmd.ProcessState, out)
	}
	for _, word := range append(words, "hint: ") {
		if !strings.Contains(string(out), word) {
			s.Errorf("%q printed %q, without %q", cmd.Args, out, word)
		}
	}
}

func TestBadCommandLines(t *testing.T) {
	eachSetting(t, func(s setting) {
		testenv.Must(s, os.WriteFile("data", nil, 0o644))
		testenv.Must(s, os.WriteFile("script", []byte("#!/no/such/interpreter\n"), 0o755))
		s.refused(s.Command(s.Context(), "no-such-program"), "no-such-program", "not found")
		s.refused(s.Command(s.Context(), "./data"), "permission denied")
		s.refused(s.Command(s.Context(), "./script"), "no such file")
		s.refused(exec.Command(s.Guardctl, "exec"), "no command")
		s.refused(exec.Command(s.Guardctl, "exec", "--no-such-flag", "true"), "--no-such-flag")
		s.refused(exec.Command(s.Guardctl, "exec", "--isolate=none", "true"), `"none"`, "landlock")
	})
}

// forbid makes a system call fail for the children of the calling goroutine, as a container's profile would.
func forbid(t *testing.T, call uint32) {
	runtime.LockOSThread() // for good: the thread ends with the goroutine
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: call, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	testenv.Must(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		testenv.Unavailable(t, "seccomp: "+errno.Error())
	}
}

func TestUnavailableMechanism(t *testing.T) {
	eachUser(t, func(t *testing.T) {
		pidns, landlock := newSetting(t, isolation.PIDNS), newSetting(t, isolation.Landlock)
		auto := pidns
		auto.Mechanism = isolation.Auto
		if got, want := auto.output(auto.shell("echo $PPID")), fmt.Sprint(landlock.keeper()); got != want {
			t.Errorf("auto did not choose landlock: the parent is %s, want %s", got, want)
		}

		// The boundary just made must not serve a caller that is more confined.
		forbid(t, unix.SYS_LANDLOCK_CREATE_RULESET)
		landlock.refused(landlock.shell("touch ran"), "landlock isolation is unavailable", "--isolate pidns, which works here")
		if err := isolation.Probe(t.Context(), pidns.Guardctl, isolation.Landlock); err == nil || !strings.Contains(err.Error(), "--isolate pidns") {
			t.Errorf("Probe gave %v", err)
		}
		if parent := auto.output(auto.shell("echo $PPID")); parent != "1" {
			t.Errorf("auto did not choose pidns: the parent is %s", parent)
		}
		log := auto.output(exec.Command(auto.Guardctl, "log", "--json"))
		if strings.Count(log, `"mechanism":"pidns"`) != 1 || strings.Count(log, `"mechanism":"landlock"`) != 1 {
			t.Errorf("the log does not record both choices:\n%s", log)
		}

		forbid(t, unix.SYS_MOUNT)
		wayOut := []string{"neither mechanism works here", "6.12", "guardctl run"}
		landlock.refused(landlock.shell("touch ran"), wayOut...)
		pidns.refused(pidns.shell("touch ran"), append(wayOut, "pidns isolation is unavailable", "not permitted")...)
		auto.refused(auto.shell("touch ran"), append(wayOut, "pidns isolation is unavailable", "landlock isolation is unavailable")...)
		if _, err := os.Stat("ran"); err == nil {
			t.Error("a refused command ran")
		}
	})
}

func TestRefusedNamespacesLeadToLandlock(t *testing.T) {
	eachUser(t, func(t *testing.T) {
		newSetting(t, isolation.Landlock)
		pidns := newSetting(t, isolation.PIDNS)
		forbid(t, unix.SYS_MOUNT)
		pidns.refused(pidns.shell("true"), "--isolate landlock, which works here")
	})
}

func TestOnlyTheUserReachesTheSocket(t *testing.T) {
	eachUser(t, func(t *testing.T) {
		s := newSetting(t, isolation.PIDNS)
		s.output(s.shell("true"))
		socket := sockets(os.Getpid())[0]
		for path, want := range map[string]os.FileMode{socket: 0o600, filepath.Dir(socket): 0o700} {
			info, err := os.Stat(path)
			if testenv.Must(t, err); info.Mode().Perm() != want {
				t.Errorf("%s has mode %v, want %v", path, info.Mode().Perm(), want)
			}
		}

		// Should the modes be opened, the keeper still hangs up on another user.
		testenv.Must(t, errors.Join(os.Chmod(socket, 0o777), os.Chmod(filepath.Dir(socket), 0o777)))
		runtime.LockOSThread()
		if _, _, errno := syscall.RawSyscall(unix.SYS_SETRESUID, 0, ordinaryUID+1, 0); errno != 0 {
			return // only a real root can be another user
		}
		c, err := net.Dial("unix", socket)
		_, _, _ = syscall.RawSyscall(unix.SYS_SETRESUID, 0, 0, 0)
		testenv.Must(t, err)
		testenv.Must(t, c.SetDeadline(time.Now().Add(patience)))
		if got := rest(t, c); got != "" {
			t.Errorf("another user was told %q", got)
		}
	})
}
