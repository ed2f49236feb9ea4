package kerneltest

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/guardctl/guardctl/internal/dev/smallguest"
	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/kernel"
	"github.com/guardctl/guardctl/internal/system/procfs"
)

var (
	only      = flag.String("kernel.run", "", "in each guest, run only the subtests that match this `regexp`")
	mechanism = flag.String("kernel.mechanism", "", "what the service must choose; set for the run inside a guest")
)

var machines = []smallguest.Machine{{Kernel: "6.1", HasLSM: true}, {Kernel: "6.12"}, {Kernel: "6.1"}, {Kernel: "6.12", HasLSM: true}}

func TestService(t *testing.T) {
	if smallguest.Inside() {
		testInGuest(t)
		return
	}
	testenv.Slow(t)
	image := smallguest.NewImage(t, "cmd/guardctl", "cmd/guardhook")
	for _, m := range machines {
		t.Run(m.String(), func(t *testing.T) {
			t.Parallel()
			want := map[bool]string{true: "lsm", false: "fmod_ret"}[m.HasLSM]
			t.Log(image.Run(t, m, "-test.v", "-test.run=^TestService$/("+*only+")", "-kernel.mechanism="+want))
		})
	}
}

func testInGuest(t *testing.T) {
	furnish(t)
	var s service
	s.start(t)
	if status, err := kernel.ReadStatus(); err != nil || status.Mechanism != *mechanism {
		t.Fatalf("the service is %+v, %v; want %s", status, err, *mechanism)
	}
	t.Run("routes", testRoutes)
	t.Run("relaunch", testRelaunch)
	t.Run("daemon", testDaemonThatWasUp)
	t.Run("nested", testAgentInsideAgent)
	t.Run("container", testContainer)
	t.Run("listed", testDeclaredAndShell)
	t.Run("suspension", testSuspension)
	t.Run("log", testLogAndSender)
	t.Run("run", testRun)
	t.Run("no agent", testNoAgent)
	t.Run("second user", testSecondUser)
	t.Run("restart", func(t *testing.T) { testRestart(t, &s) })
	t.Run("wrap", testWrap)
	t.Run("uninstall", func(t *testing.T) { testUninstall(t, &s) })
}

func testRoutes(t *testing.T) {
	u := newUser(t, alice)
	a := u.start(t)
	a.must("routes $P $T")
	a.must("sudo routes $P $T")
	a.isRefused("sudo kill -9 %d", os.Getpid()) // an ancestor
	a.park("orphan", "kill -9 $P")
	wantText(t, u.wake(t, "orphan"), "not permitted")
	for _, script := range []string{"kill -9 0", "unshare -Urpf sh -c 'kill -9 0'"} {
		if done := a.do(order{Run: script, SameGroup: true}); done.Status != -1 {
			t.Errorf("%s spared its own shell too: %+v", script, done)
		}
	}
	wantText(t, a.must("grep NoNewPrivs /proc/self/status"), "0")
}

func testRelaunch(t *testing.T) {
	u := newUser(t, alice)
	a := launch(t, u.command("sh", "-c", "timeout 60 true; setsid agent; setsid agent; true"))
	a.hook(harmless)
	u.must(t, fmt.Sprint("kill -9 ", a.pid))
	a.await()
	a.hook(harmless)
	a.must("routes $P $T")
	a.isRefused("kill -9 %d", a.cmd.Process.Pid)

	a.do(order{Exec: true})
	a.isRefused("kill -9 $P")
}

// The daemon's helper is there before the first hook call, as an MCP server is, and so is that helper's child.
func testDaemonThatWasUp(t *testing.T) {
	u := newUser(t, alice)
	helper := `sh -c 'read T <helper.in; routes $P $T; echo "status $?"' >helper.out 2>&1; true`
	u.must(t, "mkfifo helper.in; touch helper.out")
	daemon := launch(t, u.command("sh", "-c", `export P=$$; setsid sh -c "$0" & exec agent`, helper))
	daemon.hook(harmless)
	daemon.must("echo $T >helper.in")
	eventually(t, "the helper finished", func() bool { return strings.Contains(u.must(t, "cat helper.out"), "status") })
	wantText(t, u.must(t, "cat helper.out"), "status 0")
}

func testAgentInsideAgent(t *testing.T) {
	u := newUser(t, alice)
	outer := u.start(t)
	inner := outer.startInner(u, "inner")
	inner.hook(harmless)
	inner.must("routes $P $T")
	inner.isRefused("kill -9 %d", outer.pid) // it is no ancestor any more
	outer.must("kill -9 %d", inner.pid)
	eventually(t, "the inner session ended", func() bool { return len(u.covered(t)) == 1 })
}

func testContainer(t *testing.T) {
	u := newUser(t, alice)
	u.refusals(t)
	a := launch(t, u.command("unshare", "-Urpfm", "--mount-proc", "setsid", "agent"))
	a.hook(harmless)
	a.must("routes $P $T")
	if seen := u.refusals(t); len(seen) > 0 {
		t.Errorf("the host's user took a container's refusals: %+v", seen)
	}
	seen := decode[[]kernel.Event](t, a.must("client refusals"))
	if len(seen) == 0 || seen[0].Target.PID != a.pid || a.pid != 1 {
		t.Errorf("want refusals by the container's PIDs, got %+v", seen)
	}
}

func testDeclaredAndShell(t *testing.T) {
	u := newUser(t, alice)
	tunnel := u.sleeper(t).Process.Pid
	u.must(t, fmt.Sprintf(`mkdir -p .config/guardctl; echo %d >pid; printf '[[protect]]\npid_file = "~/pid"\n' >.config/guardctl/config.toml`, tunnel))
	a := u.start(t)
	a.isRefused("kill %d", tunnel)

	server := a.startInner(u, "server")
	a.must("client enrol $P %d declared", server.pid)
	a.isRefused("kill -USR1 %d", server.pid)
	server.must("kill -USR1 $P") // as a database's workers do

	shell := number(a.park("shell", "kill -9 $P"))
	a.hook(fmt.Sprintf(`{"version":1,"text":"true","shell_pid":%d}`, shell))
	a.isRefused("kill -9 %d", shell)
	wantText(t, u.wake(t, "shell"), "not permitted")
}

func testSuspension(t *testing.T) {
	u := newUser(t, alice)
	_, terminal, err := pty.Open()
	testenv.Must(t, err)
	cmd := u.command("agent")
	cmd.ExtraFiles = []*os.File{terminal}
	cmd.SysProcAttr.Setctty = true
	cmd.SysProcAttr.Ctty = 3
	a := launch(t, cmd)
	a.hook(harmless)
	if done := a.do(order{Run: "kill -STOP $P", SameGroup: true}); done.Status == 0 {
		t.Error("a foreground task stopped the runtime alone")
	}
	a.isRefused("kill -STOP -$P")

	a.send(order{Run: "kill -STOP 0", SameGroup: true})
	eventually(t, "the runtime stopped with its editor", func() bool {
		return strings.Contains(procfs.Text(procfs.Dir(a.pid)+"/status"), "(stopped)")
	})
	testenv.Must(t, syscall.Kill(-a.pid, syscall.SIGCONT))
	a.await()
}

func testLogAndSender(t *testing.T) {
	u := newUser(t, alice)
	u.refusals(t)
	a := u.start(t)
	sender, _, _ := strings.Cut(a.must("echo $$; for i in 1 2 3; do kill -TERM $P; done; true"), "\n")
	log := u.must(t, "guardctl log --json")
	wantText(t, log, `"kind":"firewall"`, fmt.Sprintf("sh (PID %s) aimed SIGTERM at agent (PID %d, runtime)", sender, a.pid))
	if count := strings.Count(log, `"firewall"`); count != 1 {
		t.Errorf("three like attempts made %d records", count)
	}
	wantText(t, u.must(t, "cat .local/state/guardctl/notes/*"), "The kernel refused", "SIGTERM")
	wantText(t, u.must(t, "guardctl ps"), "kernel")

	runtime := u.covered(t)[0]
	killer := mustRun(t, root, fmt.Sprintf("echo $$; kill -9 %d", a.pid))
	_ = a.cmd.Wait()
	eventually(t, "the session ended", func() bool { return len(u.covered(t)) == 0 })
	signals := decode[[]kernel.Event](t, u.must(t, fmt.Sprint("client signals ", runtime.PID, " ", runtime.Birth)))
	if len(signals) != 1 || signals[0].Signal != "KILL" || fmt.Sprint(signals[0].Sender.PID) != killer || signals[0].SenderUID != root || signals[0].FromSession {
		t.Errorf("want root's KILL from %s, got %+v", killer, signals)
	}
	wantText(t, u.must(t, "guardctl why"), "SIGKILL", "PID "+killer)
}

// The agent calls no hook here.
func testRun(t *testing.T) {
	u := newUser(t, alice)
	a := launch(t, u.command("guardctl", "run", "--", "agent"))
	a.isRefused("sudo kill -9 $P")
	a.isRefused("kill -9 %d", a.cmd.Process.Pid)
	wantText(t, a.must("cat /proc/self/status"), "NoNewPrivs:\t0", "Seccomp:\t0")
	a.orders.Close()
	testenv.Must(t, a.cmd.Wait())
	wantText(t, u.must(t, "cat .local/state/guardctl/log.jsonl"), "aimed SIGKILL at")

	behind := launch(t, u.command("guardctl", "run", "--", "sh", "-c", "claude; exit"))
	eventually(t, "the runtime behind the launcher was covered", func() bool { return behind.do(order{Run: "kill -USR1 $P"}).Status != 0 })
	behind.orders.Close()
	testenv.Must(t, behind.cmd.Wait())
}

func testNoAgent(t *testing.T) {
	u := newUser(t, alice)
	manager := launch(t, u.command("systemd"))
	manager.hook(harmless)
	wantText(t, manager.do(order{Run: "client enrol $P"}).Output, "service manager")

	probed := launch(t, u.command("sh", "-c", "GUARDCTL_PROBE=$$ exec agent"))
	probed.hook(harmless)

	prompt := u.command("sh")
	prompt.Stdin = strings.NewReader("echo '" + harmless + "' >request; guardhook generic <request >/dev/null; client status; true")
	status, err := prompt.Output()
	testenv.Must(t, err)
	if covered := decode[kernel.Status](t, string(status)).Runtimes; len(covered) > 0 {
		t.Errorf("enrolled: %+v", covered)
	}
}

func testSecondUser(t *testing.T) {
	first := newUser(t, alice)
	second := newUser(t, bob)
	bystander := first.sleeper(t)
	a := first.start(t)
	a.isRefused("kill $P")
	first.must(t, fmt.Sprint("kill -USR1 ", a.pid))
	runtime := first.covered(t)[0]

	for _, pid := range []int{a.pid, bystander.Process.Pid, second.sleeper(t).Process.Pid, os.Getpid(), 1} {
		output, _ := second.try(fmt.Sprint("client enrol ", pid))
		wantText(t, output, "not a process of the caller's user above the caller")
	}
	if covered, refusals := second.covered(t), second.refusals(t); len(covered)+len(refusals) > 0 {
		t.Errorf("the second user sees %+v and %+v", covered, refusals)
	}
	if seen := second.must(t, fmt.Sprint("client signals ", runtime.PID, " ", runtime.Birth)); seen != "null" {
		t.Errorf("the second user sees %s", seen)
	}

	b := second.start(t)
	b.must("client enrol $P %d declared", bystander.Process.Pid)
	b.must("sudo kill %d", bystander.Process.Pid) // not shielded even from its own session
	a.must("sudo kill -USR1 %d", b.pid)

	if !slices.ContainsFunc(first.refusals(t), func(e kernel.Event) bool { return e.Target.PID == a.pid && e.Action == model.ActionSignal }) {
		t.Error("the first user's refusal is gone")
	}
}

func testRestart(t *testing.T, s *service) {
	u := newUser(t, alice)
	a := u.start(t)
	a.isRefused("sudo kill -9 %d", s.cmd.Process.Pid)
	a.park("orphan", "kill -9 $P")
	if output, err := (user{root, "/"}).try("guardctl service"); err == nil || !strings.Contains(output, "another kernel service") {
		t.Errorf("a second service: %v, %s", err, output)
	}

	stop(s.cmd)
	eventually(t, "signals worked again", func() bool { return a.do(order{Run: "kill -USR1 $P"}).Status == 0 })
	a.hook(harmless)
	if output, _ := u.try("client status"); !strings.Contains(output, "is not running") {
		t.Errorf("the status is %s", output)
	}

	s.start(t)
	a.isRefused("kill -9 $P") // with no hook call since
	wantText(t, u.wake(t, "orphan"), "not permitted")

	// What an ended session left may signal anything again.
	a.park("leftover", fmt.Sprint("sudo kill -USR1 ", os.Getpid()))
	stop(a.cmd)
	eventually(t, "the session ended", func() bool { return len(u.covered(t)) == 0 })
	wantText(t, u.wake(t, "leftover"), "status 0")
}

// After the wrap PIDs come round every 200 forks or so, through those of ended runtimes and of a dead companion.
func testWrap(t *testing.T) {
	const rounds = 1000
	u := newUser(t, alice)
	mustRun(t, root, "echo 500 >/proc/sys/kernel/pid_max; echo 300 >/proc/sys/kernel/ns_last_pid")
	defer mustRun(t, root, "echo 32768 >/proc/sys/kernel/pid_max")
	stop(u.start(t).cmd)
	companion := u.sleeper(t)
	a := u.start(t)
	a.must("client enrol $P %d companion", companion.Process.Pid)
	a.isRefused("kill %d", companion.Process.Pid)
	stop(companion)

	tally := a.must(`mkfifo never; killed=0 reused=no
		for i in $(seq %d); do
			: <never &
			[ $! = %d ] && reused=yes
			kill -9 $! && wait $! 2>/dev/null
			[ $? = 137 ] && killed=$((killed + 1))
		done
		echo "killed $killed, reused $reused"`, rounds, companion.Process.Pid)
	wantText(t, tally, fmt.Sprintf("killed %d, reused yes", rounds))
	a.isRefused("kill -9 $P")

	task := a.park("task", "true")
	u.must(t, fmt.Sprintf("for i in $(seq %d); do kill -USR1 %d || exit; done; kill -9 %s %[2]d", rounds, a.pid, task))
}

func testUninstall(t *testing.T, s *service) {
	output, _ := user{root, "/"}.try("guardctl uninstall --kernel")
	wantText(t, output, "stop that `guardctl service` first")
	testenv.Must(t, s.cmd.Process.Signal(syscall.SIGTERM))
	testenv.Must(t, s.cmd.Wait())
	mustRun(t, root, "guardctl uninstall --kernel && [ ! -e /run/guardctl ] && [ ! -e /sys/fs/bpf/guardctl ]")
}
