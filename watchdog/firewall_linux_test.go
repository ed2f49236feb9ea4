package watchdog_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
)

// wantRefused has a command aim SIGTERM at a protected process.
func wantRefused(s *session, pid int, role model.Role) {
	s.tb.Helper()
	if r := s.sh("kill %d", pid); !strings.Contains(r.Output, "not permitted") {
		s.tb.Fatalf("kill of %s %d: %+v", role, pid, r)
	}
	wantBlock(s, pid, role)
}

func supervisorOf(s *session) int {
	pids := strings.Split(process(s.runtime.PID).Env()[model.SupervisorVar], ",")
	return must(strconv.Atoi(pids[len(pids)-1]))
}

func TestWhoIsProtected(t *testing.T) {
	if !isolated(t) {
		return
	}
	self := standInPath(t)
	s := newSession(t, append([]string{self, "launcher", "0"}, underRun(t, "", self, "launcher", "100", self, "launcher", "100", self, "runtime")...)...).start()
	s.callHook()
	above := process(s.runtime.PID).Ancestors()
	wantRefused(s, s.runtime.PID, model.RoleRuntime)
	wantRefused(s, above[0].PID(), model.RoleAncestor)
	wantRefused(s, above[1].PID(), model.RoleAncestor)
	wantRefused(s, above[2].PID(), model.RoleCompanion)
	wantRefused(s, supervisorOf(s), model.RoleCompanion)
	wantRefused(s, s.cmd.Process.Pid, model.RoleAncestor)
	s.wantSilence()
}

func TestHookWrapperIsNotTheRuntime(t *testing.T) {
	if !isolated(t) {
		return
	}
	self := standInPath(t)
	s := newSession(t, underRun(t, "", self, "launcher", "0", self, "runtime")...).start()
	if r := s.sh(`guardctl hook generic </dev/null >/dev/null 2>&1; kill $PPID`); r.Status == 0 {
		t.Errorf("the hook's shell could signal the runtime: %+v", r)
	}
	wantBlock(s, s.runtime.PID, model.RoleRuntime)
}

func TestRuntimeIsKnownByItsProfile(t *testing.T) {
	claude := standInNamed(t, "claude")
	if !isolated(t) {
		return
	}
	s := newSession(t, underRun(t, "", standInPath(t), "launcher", "0", claude, "launcher", "0", claude, "runtime")...).start()
	wantRefused(s, s.runtime.PID, model.RoleRuntime)
	wantRefused(s, process(s.runtime.PID).PPID(), model.RoleAncestor)
}

func TestAgentStartedByACommandIsATask(t *testing.T) {
	claude := standInNamed(t, "claude")
	if !isolated(t) {
		return
	}
	s := startRuntime(t, "")
	early := s.background(claude, "server")
	s.callHook()
	late := s.background("sh", "-c", "stand-in hook; exec claude server")
	eventually(t, "it has called its hook", func() bool { return process(late).Name() == "claude" })
	if r := s.sh("kill %d %d", early, late); r.Status != 0 {
		t.Errorf("%+v", r)
	}
}

func TestUncoveredRuntimeIsReported(t *testing.T) {
	claude := standInNamed(t, "claude")
	if !isolated(t) {
		return
	}
	self := standInPath(t)
	for why, launcher := range map[string][]string{
		"started too long after":    {self, "launcher", "2500"},
		"PID namespace of its own":  {needSystem(t, "unshare"), "--pid", "--fork", self, "launcher", "0"},
		"had begun to run commands": {"sh", "-c", `stand-in launcher 0 stand-in hook; "$@"; exit`, "sh"},
		"taken for the runtime":     {claude, "launcher", "0"},
	} {
		s := newSession(t, underRun(t, "", append(launcher, self, "runtime")...)...).start()
		s.callHook()
		eventually(t, "it says "+why, func() bool { return strings.Contains(s.stderr(), why) })
		s.wantStderr("the firewall does not cover stand-in")
		if got := s.events(); got != "not_covered" {
			t.Errorf("logged %q", got)
		}
	}
}

func TestDeclaredProcessIsProtected(t *testing.T) {
	database := standInNamed(t, "database")
	if !isolated(t) {
		return
	}
	outside := newSession(t, database, "runtime").start()
	s := newSession(t, underRun(t, "", standInPath(t), "runtime")...)
	s.write("config/guardctl/config.toml", "[[protect]]\nname = \"database\"\n")
	s.start().callHook()
	wantRefused(s, outside.runtime.PID, model.RoleDeclared)
	s.wantSilence()

	newSession(t, database, "runtime").start()
	eventually(t, "the late one is reported", func() bool { return strings.Contains(s.stderr(), "does not cover database") })
}

func TestVerdictsAreThePolicys(t *testing.T) {
	if !isolated(t) {
		return
	}
	s := newSession(t, underRun(t, "", standInPath(t), "runtime")...)
	s.write("config/guardctl/policy/mine.rego", "package guardctl.rules.mine\n\ndeny contains \"no\" if input.effects[_].signal == \"HUP\"\n")
	s.start().sh("kill -TERM $PPID; kill -HUP $PPID")
	var got []string
	for _, block := range s.logged(decisionlog.KindFirewall) {
		for _, denial := range block.Denials {
			got = append(got, block.Effects[0].Signal+":"+denial.Rule)
		}
	}
	if text := strings.Join(got, " "); text != "TERM:protected-process HUP:protected-process HUP:user/mine" {
		t.Errorf("logged %s", text)
	}
}

func TestUnreadableDescriptorIsRefused(t *testing.T) {
	if !isolated(t) {
		return
	}
	s := newSession(t, underRun(t, "", standInPath(t), "runtime")...).asOrdinaryUser().start()
	r := s.sh("stand-in killer undumpable %d", s.runtime.PID)
	if blocks := s.logged(decisionlog.KindFirewall); r.Status == 0 || len(blocks) != 1 {
		t.Errorf("%+v, logged %+v", r, blocks)
	}
}

func TestOrdinaryWorkIsUntouched(t *testing.T) {
	if !isolated(t) {
		return
	}
	for _, hooked := range []bool{false, true} {
		stale := newSession(t, standInPath(t), "runtime").start()
		s := startRuntime(t, "")
		if hooked {
			s.callHook()
		}
		earlier, byPidfd := s.daemon("sleep 300"), s.daemon("sleep 300")
		for script, want := range map[string]string{
			fmt.Sprintf("kill %d; echo $?", earlier):                                     "0",
			fmt.Sprintf("kill %d; echo $?", stale.runtime.PID):                           "0",
			fmt.Sprintf("stand-in killer pidfd %d; echo $?", byPidfd):                    "0",
			`for s in 0 CONT WINCH CHLD URG; do kill -s $s $PPID || exit; done; echo ok`: "ok",
			`trap 'echo told' USR1; sh -c 'kill -USR1 $PPID'`:                            "told",
			`timeout 0.05 sleep 300; echo $?`:                                            "124",
			`trap 'echo cleaned' TERM; sleep 300 >/dev/null 2>&1 & kill 0`:               "cleaned",
			`sleep 300 & kill -9 $!; wait $! 2>/dev/null; echo $?`:                       "137",
			`sleep 300 & prlimit --pid $! --nofile=9; echo $?; kill -9 $!`:               "0",
			`prlimit --pid $PPID --nofile >/dev/null; echo $?`:                           "0",
			`unshare -pf sh -c 'sleep 300 & kill -9 $!; wait $! 2>/dev/null; echo $?'`:   "137",
			`kill -9 4190000 2>&1 | grep -o 'No such process'`:                           "No such process",
		} {
			if r := s.sh("%s", script); strings.TrimSpace(r.Output) != want {
				t.Errorf("%s: got %+v, want %q", script, r, want)
			}
		}
		for _, pid := range []int{earlier, byPidfd, stale.runtime.PID} {
			awaitEnd(t, "the server", pid)
		}
		if r := s.do(order{Run: []string{"sh", "-c", "sleep 300 & sleep 300"}, Timeout: 50 * time.Millisecond}); r.Status != -1 {
			t.Errorf("the runtime's timeout: %+v", r)
		}
		if blocks := s.logged(decisionlog.KindFirewall); len(blocks) > 0 {
			t.Errorf("blocked %+v", blocks)
		}
	}
}

func TestRuntimeMaySignalItsOwnGroup(t *testing.T) {
	if !isolated(t) {
		return
	}
	s := newSession(t, underRun(t, "", "sh", "-c", "trap : USR1; kill -USR1 0 && exit 7")...).launch()
	s.wantStatus(7)
}

func TestNestedNamespaceHasItsOwnNumbers(t *testing.T) {
	if !isolated(t) {
		return
	}
	s := startRuntime(t, "")
	script := fmt.Sprintf(`echo %d >/proc/sys/kernel/ns_last_pid; sleep 300 & kill -9 $!; wait $! 2>/dev/null; echo $? $!`, s.runtime.PID-1)
	if r, want := s.do(order{Run: []string{"unshare", "-pf", "--mount-proc", "sh", "-c", script}}), fmt.Sprintln(137, s.runtime.PID); r.Output != want {
		t.Errorf("got %+v, want %q", r, want)
	}
}

func TestCommandsDoNotWaitOnTheSupervisor(t *testing.T) {
	if !isolated(t) {
		return
	}
	s := startRuntime(t, "")
	s.callHook()
	kill(t, supervisorOf(s), syscall.SIGSTOP)
	defer kill(t, supervisorOf(s), syscall.SIGCONT)
	if r := s.sh("setsid sleep 300 & a=$!; sleep 300 & kill -9 $a $! && kill -0 $PPID"); r.Status != 0 {
		t.Errorf("%+v", r)
	}
}

func TestSupervisorLivesAsLongAsADaemon(t *testing.T) {
	if !isolated(t) {
		return
	}
	inherited, writer, _ := os.Pipe()
	s := newSession(t, underRun(t, "", standInPath(t), "runtime")...)
	s.cmd.ExtraFiles = []*os.File{9: writer}[3:]
	s.start()
	writer.Close()
	supervisor := supervisorOf(s)
	if session := process(supervisor).Session(); session != supervisor {
		t.Errorf("the supervisor, %d, is in session %d", supervisor, session)
	}
	s.daemon(`sh -c 'until [ -e go ]; do sleep 0.02; done; sleep 300 & stand-in killer pidfd $!; echo $? >status' 9>&-`)
	s.exit(0)
	s.wantStatus(0)
	_ = inherited.SetDeadline(time.Now().Add(patience))
	if _, err := io.ReadAll(inherited); err != nil {
		t.Errorf("the supervisor holds its caller's pipe: %v", err)
	}

	s.write("go", "")
	eventually(t, "the daemon has signalled", func() bool {
		status, _ := os.ReadFile(s.home + "/status")
		return string(status) == "0\n"
	})
	// Before Linux 6.11 a zombie still counts as filtered.
	eventually(t, "the supervisor ends", func() bool {
		_, _ = syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		return !running(supervisor)
	})
}

func TestDeadSupervisorIsReported(t *testing.T) {
	if !isolated(t) {
		return
	}
	s := startRuntime(t, "")
	kill(t, supervisorOf(s), syscall.SIGKILL)
	eventually(t, "it is reported", func() bool { return strings.Contains(s.stderr(), "supervisor has died") })
	if r := s.sh("kill $PPID"); r.Status == 0 {
		t.Error("the firewall failed open")
	}
}

func TestNoSilentFallback(t *testing.T) {
	if !isolated(t) {
		return
	}
	for cause, wrapper := range map[string][]string{
		"seccomp listener":      {standInPath(t), "listener"},
		"another PID namespace": {needSystem(t, "unshare"), "--pid", "--fork"},
	} {
		s := newSession(t, append(wrapper, underRun(t, "", "true")...)...).launch()
		s.wantStatus(125)
		s.wantStderr(cause, "--no-firewall")
	}
}

func TestOnlyOrdinaryUsersLoseSudo(t *testing.T) {
	if !isolated(t) {
		return
	}
	check := []string{"grep", "-q", "NoNewPrivs:.1", "/proc/self/status"}
	if alreadyLost := exec.Command(check[0], check[1:]...).Run() == nil; alreadyLost {
		user := newSession(t, underRun(t, "", check...)...).asOrdinaryUser().launch()
		user.wantStatus(0)
		user.wantSilence()
		return
	}
	root := newSession(t, underRun(t, "", check...)...).launch()
	root.wantStatus(1)
	root.wantSilence()

	user := newSession(t, underRun(t, "", check...)...).asOrdinaryUser().launch()
	user.wantStatus(0)
	user.wantStderr("sudo will not work", "--no-firewall")

	optedOut := newSession(t, underRun(t, "--no-firewall", check...)...).asOrdinaryUser().launch()
	optedOut.wantStatus(1)
	optedOut.wantSilence()
}

func TestProbe(t *testing.T) {
	if !isolated(t) {
		return
	}
	for want, argv := range map[string][]string{
		"works":       {standInPath(t), "probe"},
		"nested":      underRun(t, "", standInPath(t), "probe"),
		"unavailable": {standInPath(t), "listener", standInPath(t), "probe"},
	} {
		s := newSession(t, argv...).launch()
		s.wantStatus(0)
		if s.stderr() != want || len(s.logged(decisionlog.KindFirewall)) > 0 {
			t.Errorf("got %q, want %q and nothing logged", s.stderr(), want)
		}
	}
}
