package testenv

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const insideVar = "GUARDCTL_TEST_INSIDE"

// InNamespaces runs the calling test again as PID 1 of new PID, mount and network
// namespaces, where no signal can reach anything that the test did not start.
// It returns true in that inner run. Outside it reports the inner result and returns false:
//
//	if !testenv.InNamespaces(t) {
//		return
//	}
func InNamespaces(t *testing.T) bool {
	t.Helper()
	if os.Getenv(insideVar) != "" && os.Getpid() == 1 {
		if os.Getenv(insideVar) == t.Name() {
			furnish(t)
		}
		return true
	}
	for _, inherited := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(inherited) { // as under nohup; a child has the default of a signal that is caught
			signal.Notify(make(chan os.Signal, 1), inherited)
		}
	}
	cmd := exec.Command("/proc/self/exe", "-test.v", "-test.timeout=10m", "-test.run="+exactly(t.Name()))
	cmd.Env = append(os.Environ(), insideVar+"="+t.Name())
	cmd.SysProcAttr = namespaces()
	out, err := cmd.CombinedOutput()
	var exit *exec.ExitError
	switch {
	case errors.As(err, &exit):
		t.Fatalf("inside the namespaces: %v\n%s", err, out)
	case err != nil:
		Unavailable(t, "cannot make namespaces: "+err.Error())
	case strings.Contains(string(out), "--- SKIP: "+t.Name()+" "):
		t.Skipf("%s", out)
	case strings.Contains(string(out), "--- SKIP: ") && os.Getenv(strictVar) != "":
		t.Fatalf("a subtest skipped inside the namespaces (and %s is set)\n%s", strictVar, out)
	}
	t.Logf("%s", out)
	return false
}

func exactly(testName string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(testName), "/", "$/^") + "$"
}

// namespaces leaves the user namespace out for root, so that a test can still switch to other users.
func namespaces() *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{
		Setsid:     true,
		Pdeathsig:  syscall.SIGKILL,
		Cloneflags: syscall.CLONE_NEWPID | syscall.CLONE_NEWNS | syscall.CLONE_NEWNET,
	}
	if os.Getuid() != 0 {
		attr.Cloneflags |= syscall.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	return attr
}

func furnish(t *testing.T) {
	t.Helper()
	err := syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, "")
	if err == nil {
		err = errors.Join(syscall.Mount("proc", "/proc", "proc", 0, ""), raiseLoopback())
	}
	if err != nil {
		Unavailable(t, "cannot furnish the namespaces: "+err.Error())
	}
}

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}
