package isolation_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/watchdog/isolation"
)

const (
	guardctlVar = "ISOLATION_TEST_GUARDCTL"
	userVar     = "ISOLATION_TEST_USER"
	ordinaryUID = 12345
)

var buildDir string

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == sandboxArg {
		fmt.Print(moveInOwnSandbox())
		return
	}
	status := m.Run()
	if buildDir != "" {
		os.RemoveAll(buildDir)
	}
	os.Exit(status)
}

// guardctl builds the program once, where every user and every inner run can find it.
func guardctl(tb testing.TB) string {
	if os.Getenv(guardctlVar) == "" {
		var err error
		buildDir, err = os.MkdirTemp("", "isolation")
		testenv.Must(tb, err)
		testenv.Must(tb, os.Chmod(buildDir, 0o755))
		testenv.Must(tb, os.Setenv(guardctlVar, testenv.Build(tb, buildDir, "cmd/guardctl")))
	}
	return os.Getenv(guardctlVar)
}

// eachUser runs test as root and as an ordinary user, in a private PID namespace with a private /run.
func eachUser(t *testing.T, test func(t *testing.T)) {
	guardctl(t)
	if os.Getenv(userVar) != "" {
		t.Setenv("HOME", t.TempDir())
		t.Setenv("XDG_STATE_HOME", t.TempDir())
		t.Chdir(t.TempDir())
		test(t)
		return
	}
	if !testenv.InNamespaces(t) {
		return
	}
	testenv.Must(t, syscall.Mount("tmpfs", "/run", "tmpfs", 0, "mode=755"))
	for name, uid := range map[string]int{"root": 0, "ordinary": ordinaryUID} {
		testenv.Must(t, os.MkdirAll(fmt.Sprint("/run/user/", uid), 0o755))
		cmd := exec.Command("/proc/self/exe", "-test.v", "-test.timeout=90s", "-test.run=^"+t.Name()+"$")
		cmd.Env, cmd.Dir, cmd.SysProcAttr = append(os.Environ(), userVar+"="+name), "/", become(uid)
		out, err := cmd.CombinedOutput()
		switch {
		case err != nil:
			t.Errorf("as %s: %v\n%s", name, err, out)
		case bytes.Contains(out, []byte("--- SKIP")):
			t.Logf("as %s:\n%s", name, out)
		}
	}
}

// become describes a child with the given uid. Where root is itself an ordinary
// user's mapping, and so the only uid, a nested namespace gives it another number.
func become(uid int) *syscall.SysProcAttr {
	if os.Chown(fmt.Sprint("/run/user/", uid), uid, uid) == nil {
		return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(uid), NoSetGroups: true}}
	}
	ids := []syscall.SysProcIDMap{{ContainerID: uid, Size: 1}}
	return &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: ids, GidMappings: ids}
}

// A setting is one user with one mechanism. The test's own process is the runtime.
type setting struct {
	*testing.T
	isolation.Boundary
}

func eachSetting(t *testing.T, test func(s setting)) {
	eachUser(t, func(t *testing.T) {
		for _, m := range []isolation.Mechanism{isolation.PIDNS, isolation.Landlock} {
			t.Run(string(m), func(t *testing.T) { test(newSetting(t, m)) })
		}
	})
}

func newSetting(t *testing.T, m isolation.Mechanism) setting {
	if err := isolation.Probe(t.Context(), guardctl(t), m); err != nil {
		testenv.Unavailable(t, err.Error())
	}
	t.Chdir(t.TempDir())
	return setting{t, isolation.Boundary{Guardctl: guardctl(t), Mechanism: m}}
}

func (s setting) shell(script string) *exec.Cmd { return s.Command(s.Context(), "sh", "-c", script) }

// prefix is a shell's words for running a command in the boundary.
func (s setting) prefix() string {
	args := s.Command(s.Context(), "").Args
	return "'" + strings.Join(args[:len(args)-1], "' '") + "' "
}

func (s setting) output(cmd *exec.Cmd) string {
	s.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%q: %v\n%s", cmd.Args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// start starts cmd, and returns its output once it has printed a first line.
func (s setting) start(cmd *exec.Cmd) *bufio.Reader {
	s.Helper()
	r, w, err := os.Pipe()
	testenv.Must(s, err)
	s.Cleanup(func() { r.Close() })
	cmd.Stdout, cmd.Stderr = w, os.Stderr
	testenv.Must(s, cmd.Start())
	w.Close()
	testenv.Must(s, r.SetReadDeadline(time.Now().Add(patience)))
	out := bufio.NewReader(r)
	_, err = out.ReadString('\n')
	testenv.Must(s, err)
	return out
}

// standIn starts a runtime that runs script, and then waits to be killed.
func (s setting) standIn(script string) (*exec.Cmd, *bufio.Reader) {
	file := filepath.Join(s.TempDir(), "runtime")
	testenv.Must(s, os.WriteFile(file, []byte("echo started\n"+script+"\nread line\n"), 0o600))
	cmd := exec.CommandContext(s.Context(), "sh", file)
	_, err := cmd.StdinPipe()
	testenv.Must(s, err)
	return cmd, s.start(cmd)
}

var sleepers atomic.Int64

// A sleeper is a command line that no other process has.
type sleeper string

func newSleeper() sleeper {
	return sleeper(fmt.Sprintf("sleep 300.%d0%d", os.Getpid(), sleepers.Add(1)))
}

func (s sleeper) running() bool { return len(findProcesses(string(s)+" ")) > 0 }
func (s sleeper) gone() bool    { return !s.running() }

// findProcesses lists the processes whose command line starts with prefix.
func findProcesses(prefix string) (pids []int) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); strings.HasPrefix(strings.ReplaceAll(string(line), "\x00", " "), prefix) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func sockets(runtimePID int) []string {
	found, _ := filepath.Glob(fmt.Sprintf("/run/user/%d/guardctl/%d-*", os.Getuid(), runtimePID))
	return found
}

const patience = 20 * time.Second

func eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}

func rest(tb testing.TB, r io.Reader) string {
	tb.Helper()
	out, err := io.ReadAll(r)
	testenv.Must(tb, err)
	return strings.TrimSpace(string(out))
}
