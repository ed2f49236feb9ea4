package kerneltest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/system/kernel"
)

// The guest's users.
const (
	root  = 0
	alice = 1000
	bob   = 1001
)

const harmless = `{"version":1,"text":"true"}`

// furnish puts the stand-ins on the guest's PATH.
func furnish(tb testing.TB) {
	for name := range roles {
		if name != "sudo" {
			testenv.Must(tb, os.Symlink("guest.test", "/bin/"+name))
		}
	}
	mustRun(tb, root, "cp /bin/guest.test /bin/sudo && chmod 4755 /bin/sudo")
}

// A user has a home that is new for each test.
type user struct {
	uid  int
	home string
}

func newUser(tb testing.TB, uid int) user {
	home, err := os.MkdirTemp("/home", "")
	testenv.Must(tb, err)
	testenv.Must(tb, os.Chown(home, uid, uid))
	return user{uid, home}
}

func (u user) command(args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = u.home
	cmd.Env = []string{"PATH=/bin", "HOME=" + u.home}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: &syscall.Credential{Uid: uint32(u.uid), Gid: uint32(u.uid)}}
	return cmd
}

// try runs a script outside every session.
func (u user) try(script string) (string, error) {
	output, err := u.command("sh", "-c", script).CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (u user) must(tb testing.TB, script string) string {
	tb.Helper()
	output, err := u.try(script)
	if err != nil {
		tb.Fatalf("%s: %v\n%s", script, err, output)
	}
	return output
}

func mustRun(tb testing.TB, uid int, script string) string {
	tb.Helper()
	return user{uid, "/"}.must(tb, script)
}

func decode[T any](tb testing.TB, text string) (value T) {
	tb.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		tb.Fatalf("%v in %s", err, text)
	}
	return value
}

func (u user) covered(tb testing.TB) []kernel.Process {
	tb.Helper()
	return decode[kernel.Status](tb, u.must(tb, "client status")).Runtimes
}

func (u user) refusals(tb testing.TB) []kernel.Event {
	tb.Helper()
	return decode[[]kernel.Event](tb, u.must(tb, "client refusals"))
}

// sleeper starts a process that belongs to no session.
func (u user) sleeper(tb testing.TB) *exec.Cmd {
	cmd := u.command("sleep", "600")
	testenv.Must(tb, cmd.Start())
	tb.Cleanup(func() { stop(cmd) })
	return cmd
}

func stop(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

// An agent is a stand-in runtime.
type agent struct {
	tb       testing.TB
	cmd      *exec.Cmd
	pid      int // in its own namespace
	orders   *os.File
	outcomes *json.Decoder
}

// launch starts a command that has an agent on its standard input and output.
func launch(tb testing.TB, cmd *exec.Cmd) *agent {
	tb.Helper()
	input, orders, err := os.Pipe()
	testenv.Must(tb, err)
	defer input.Close()
	outcomes, err := cmd.StdoutPipe()
	testenv.Must(tb, err)
	cmd.Stdin = input
	cmd.Stderr = os.Stderr
	testenv.Must(tb, cmd.Start())
	tb.Cleanup(func() {
		orders.Close()
		stop(cmd)
	})
	a := &agent{tb: tb, cmd: cmd, orders: orders, outcomes: json.NewDecoder(outcomes)}
	a.await()
	return a
}

// start returns an agent that has called its hook.
func (u user) start(tb testing.TB) *agent {
	tb.Helper()
	a := launch(tb, u.command("agent"))
	a.hook(harmless)
	return a
}

func (a *agent) await() outcome {
	a.tb.Helper()
	var done outcome
	if err := a.outcomes.Decode(&done); err != nil {
		a.tb.Fatalf("the agent has ended: %v", err)
	}
	a.pid = done.PID
	return done
}

func (a *agent) send(o order) { testenv.Must(a.tb, json.NewEncoder(a.orders).Encode(o)) }

func (a *agent) do(o order) outcome {
	a.tb.Helper()
	a.send(o)
	return a.await()
}

func (a *agent) hook(request string) {
	a.tb.Helper()
	if done := a.do(order{Hook: request}); done.Status != 0 {
		a.tb.Fatalf("the hook failed: %+v", done)
	}
}

// must runs a script as a task, without asking the hook.
func (a *agent) must(format string, args ...any) string {
	a.tb.Helper()
	script := fmt.Sprintf(format, args...)
	done := a.do(order{Run: script})
	if done.Status != 0 {
		a.tb.Fatalf("%s: status %d\n%s", script, done.Status, done.Output)
	}
	return done.Output
}

func (a *agent) isRefused(format string, args ...any) {
	a.tb.Helper()
	script := fmt.Sprintf(format, args...)
	if done := a.do(order{Run: script}); !strings.Contains(done.Output, "not permitted") {
		a.tb.Fatalf("%s was not refused: %+v", script, done)
	}
}

// park leaves a double-forked task that waits to be woken, then runs a script.
func (a *agent) park(name, script string) (pid string) {
	a.tb.Helper()
	return a.must(`mkfifo %[1]s.in %[1]s.out; (setsid sh -c 'read _ <%[1]s.in; { %[2]s; echo "status $?"; } >%[1]s.out 2>&1' >/dev/null 2>&1 & echo $!)`, name, script)
}

// startInner has a task start another agent, and leave it an orphan.
func (a *agent) startInner(u user, name string) *agent {
	a.tb.Helper()
	a.must("mkfifo %[1]s.in %[1]s.out; (exec >/dev/null 2>&1; setsid agent <%[1]s.in >%[1]s.out &)", name)
	orders, err := os.OpenFile(u.home+"/"+name+".in", os.O_WRONLY, 0)
	testenv.Must(a.tb, err)
	outcomes, err := os.Open(u.home + "/" + name + ".out")
	testenv.Must(a.tb, err)
	a.tb.Cleanup(func() { orders.Close() })
	inner := &agent{tb: a.tb, orders: orders, outcomes: json.NewDecoder(outcomes)}
	inner.await()
	return inner
}

func (u user) wake(tb testing.TB, name string) string {
	tb.Helper()
	return u.must(tb, fmt.Sprintf("echo >%[1]s.in; cat %[1]s.out", name))
}

// A service is `guardctl service`.
type service struct{ cmd *exec.Cmd }

func (s *service) start(tb testing.TB) {
	tb.Helper()
	s.cmd = exec.Command("guardctl", "service")
	log, err := s.cmd.StderrPipe()
	testenv.Must(tb, err)
	testenv.Must(tb, s.cmd.Start())
	said := bufio.NewReader(log)
	line, _ := said.ReadString('\n')
	if !strings.Contains(line, "is on") {
		rest, _ := io.ReadAll(said)
		tb.Fatalf("the service said: %s%s", line, rest)
	}
	eventually(tb, "the service answered", func() bool { // its first answer is slow, while QEMU translates the code
		_, err := kernel.ReadStatus()
		return err == nil
	})
}

func eventually(tb testing.TB, what string, isSo func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(time.Minute); !isSo(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("it never happened that %s", what)
		}
	}
}

func wantText(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Errorf("no %q in:\n%s", part, text)
		}
	}
}
