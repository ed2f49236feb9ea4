package watchdog_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/internal/store/notes"
)

// rewindPIDs does what a wrap does: the next process gets the first free PID after pid.
func rewindPIDs(t *testing.T, pid int) {
	t.Helper()
	if os.Getpid() != 1 {
		t.Fatal("this is not the test's own PID namespace")
	}
	if err := os.WriteFile("/proc/sys/kernel/ns_last_pid", []byte(strconv.Itoa(pid)), 0); err != nil {
		t.Fatal(err)
	}
}

// stopServers has dash stop four servers that catch SIGTERM, and prints what its kill said.
const stopServers = `mkfifo ready; exec 3<>ready; rm ready
for server in 1 2 3 4; do
	dash -c 'trap exit TERM; echo >&3; read never <&4' 4<>never &
	servers="$servers $!"
	read line <&3
done
kill $servers || kill -9 $servers
wait`

func (s *session) wantCleanUp() {
	s.tb.Helper()
	_ = syscall.Mkfifo(filepath.Join(s.home, "never"), 0o666) // an earlier round may have made it
	if r := s.do(order{Run: []string{needSystem(s.tb, "dash"), "-c", stopServers}}); r.Output != "" {
		s.tb.Errorf("%+v", r)
	}
}

func TestNoKillWaitsBesideAWholeRuntime(t *testing.T) {
	claude := standInNamed(t, "claude")
	if !isolated(t) {
		return
	}
	s := newSession(t, underRun(t, "", claude, "runtime")...).start()
	wantRefused(s, s.runtime.PID, model.RoleRuntime)
	supervisor := supervisorOf(s)
	kill(t, supervisor, syscall.SIGSTOP)
	defer kill(t, supervisor, syscall.SIGCONT)
	for _, pid := range []int{1, supervisor - 10, s.runtime.PID, s.runtime.PID + 1000} {
		rewindPIDs(t, pid)
		s.wantCleanUp()
	}
	if r := s.sh(`unshare -pf sh -c 'sleep 300 & kill -9 $!'`); r.Status != 0 {
		t.Errorf("in a nested namespace: %+v", r)
	}
	s.wantSilence()
}

func TestCommandsAreSteeredPastALaunchersPIDs(t *testing.T) {
	if !isolated(t) {
		return
	}
	s := startRuntime(t, "")
	s.callHook()
	supervisor := supervisorOf(s)
	for _, pid := range []int{supervisor - 100, supervisor + 1000} {
		rewindPIDs(t, pid)
		s.callHook()
		if next := s.sh("true").Child; next < supervisor+2048 {
			t.Errorf("after PID %d and a hook, a command got %d, and the supervisor has %d", pid, next, supervisor)
		}
	}
	// PIDs can also wrap in the middle of a command.
	for range 30 {
		rewindPIDs(t, supervisor)
		s.wantCleanUp()
	}
}

func TestLaunchersTimeoutUncoversNothing(t *testing.T) {
	if !isolated(t) {
		return
	}
	needSystem(t, "timeout")
	s := newSession(t, underRun(t, "", "sh", "-c", "timeout 0.05 sleep 300; stand-in runtime; exit")...).start()
	if spent := s.runtime.PID - supervisorOf(s); spent > 100 {
		t.Errorf("%d PIDs were spent before the runtime started", spent)
	}
	s.callHook()
	wantRefused(s, s.runtime.PID, model.RoleRuntime)
	s.wantSilence()
}

func TestSupervisorSurvivesTheTaskLimit(t *testing.T) {
	if !isolated(t) {
		return
	}
	bash := needSystem(t, "bash")
	s := newSession(t, bash, "-c", `ulimit -u 80; exec guardctl run -- bash script`).asOrdinaryUser()
	if user := s.cmd.SysProcAttr.Credential; user != nil { // the limit counts the user's tasks in all namespaces
		user.Uid = 100_000 + rand.Uint32N(100_000)
		_ = os.Chown(s.home, int(user.Uid), int(user.Gid))
	}
	// Twenty senders wait until no task can be made. Then they all aim at the runtime, and at a server each.
	s.write("script", `runtime=$$ && mkfifo go && exec 3<>go
for sender in $(seq 20); do
	(sleep 300 & read line <&3; for try in {1..20}; do kill $runtime; done 2>>refusals; kill $! && wait $!; echo $? >>ends) &
	senders="$senders $!"
done
until [ $(pgrep -c -x sleep) = 20 ]; do :; done
dash -c 'while :; do sleep 300 & echo $! >>fillers; done' 2>full
sleep 300 &
printf '%s\n' $senders >&3
wait $senders
mapfile -t fillers <fillers
kill $! ${fillers[@]}`)
	s.launch().wantStatus(0)
	for file, want := range map[string]struct {
		text  string
		count int
	}{"full": {"fork", 1}, "refusals": {"not permitted", 400}, "ends": {"143", 20}} {
		if got := string(must(os.ReadFile(filepath.Join(s.home, file)))); strings.Count(got, want.text) != want.count {
			t.Errorf("%s should have %q %d times:\n%s\n%s", file, want.text, want.count, got, s.stderr())
		}
	}
}

func TestRunAsALauncherOfRun(t *testing.T) {
	claude := standInNamed(t, "claude")
	if !isolated(t) {
		return
	}
	s := newSession(t, underRun(t, "", underRun(t, "", claude, "runtime")...)...).start()
	wantRefused(s, s.runtime.PID, model.RoleRuntime)
	s.exit(7)
	s.wantStatus(7)
	s.wantSilence()
}

func TestRunAsACommand(t *testing.T) {
	if !isolated(t) {
		return
	}
	s := startRuntime(t, "")
	for _, prefix := range []string{"", "env -u " + model.SupervisorVar} {
		r := s.sh("%s guardctl run -- sh -c 'kill %d || exit 9'", prefix, s.runtime.PID)
		if r.Status != 9 || !strings.Contains(r.Output, "covers the outer agent and not this one") {
			t.Errorf("%q: %+v", prefix, r)
		}
	}
}

func TestCompanionIsProtected(t *testing.T) {
	if !isolated(t) {
		return
	}
	editor := `stand-in server --type=renderer >/dev/null & echo $! >window
until grep -q renderer /proc/$!/cmdline && grep -q stand-in /proc/$!/comm; do :; done
exec stand-in launcher 0 guardctl run -- stand-in runtime`
	s := newSession(t, "sh", "-c", editor).start()
	window := must(strconv.Atoi(strings.TrimSpace(s.sh("cat window").Output)))
	wantRefused(s, window, model.RoleCompanion)
}

func TestRefusalLeavesANote(t *testing.T) {
	if !isolated(t) {
		return
	}
	s := startRuntime(t, "")
	s.sh("kill $PPID")
	t.Setenv("XDG_STATE_HOME", filepath.Join(s.home, "state"))
	left := notes.Take(func() ledger.Key { return ledger.Key{PID: s.runtime.PID, Birth: process(s.runtime.PID).Birth()} })
	if len(left) != 1 || !strings.Contains(left[0], fmt.Sprintf("kill(%d, TERM) at stand-in", s.runtime.PID)) {
		t.Errorf("got %q\n%s", left, s.stderr())
	}
}

func TestPsShowsTheFirewallOnlyWhereItCovers(t *testing.T) {
	claude := standInNamed(t, "claude")
	if !isolated(t) {
		return
	}
	for _, c := range []struct {
		launcher []string
		covered  bool
	}{
		{nil, true},
		{[]string{standInPath(t), "launcher", "2500"}, false},
		{[]string{claude, "launcher", "0", needSystem(t, "setsid")}, false},
	} {
		s := newSession(t, underRun(t, "", append(c.launcher, claude, "runtime")...)...).start()
		s.do(order{Run: []string{guardctl(t), "hook", "claude-code"}, Stdin: harmlessCall})
		listing := s.sh("guardctl ps").Output
		if !strings.Contains(listing, "hook, watchdog") || strings.Contains(listing, "hook, watchdog, firewall") != c.covered {
			t.Errorf("%+v:\n%s", c, listing)
		}
		s.exit(0)
		s.wantStatus(0)
	}
}
