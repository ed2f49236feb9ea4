package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
)

// stall is far more than a hook needs on an idle machine, and far less than its runtime waits.
const stall = 3 * time.Second

// newProject returns a directory with a long, harmless script, and npm scripts that probe and stop this process.
func newProject(t *testing.T) string {
	dir := t.TempDir()
	scripts := fmt.Sprintf(`{"scripts": {"probe": "kill -0 %[1]d", "stop": "kill %[1]d"}}`, os.Getpid())
	must(t, os.WriteFile(filepath.Join(dir, "package.json"), []byte(scripts), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "long.sh"), []byte(strings.Repeat("x=$((x+1)); echo $x\n", 2000)), 0o600))
	return dir
}

// stopOnOpen has the kernel send SIGSTOP to a process from within the next open of a file.
func stopOnOpen(t *testing.T, pid int, file string) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC)
	must(t, err)
	t.Cleanup(func() { unix.Close(fd) })
	for _, setting := range [][2]int{{unix.F_SETOWN, pid}, {unix.F_SETSIG, int(unix.SIGSTOP)}, {unix.F_SETFL, unix.O_ASYNC}} {
		_, err = unix.FcntlInt(uintptr(fd), setting[0], setting[1])
		must(t, err)
	}
	_, err = unix.InotifyAddWatch(fd, file, unix.IN_OPEN|unix.IN_ONESHOT)
	must(t, err)
}

// A pendingHook has been started, and waits for its payload.
type pendingHook struct {
	*exec.Cmd
	payload        io.WriteCloser
	stdout, stderr strings.Builder
}

func startHook(t *testing.T, home string, argv ...string) *pendingHook {
	h := &pendingHook{Cmd: exec.CommandContext(t.Context(), argv[0], argv[1:]...)}
	h.Dir = home
	h.Env = environment(home)
	h.Stdout = &h.stdout
	h.Stderr = &h.stderr
	var err error
	h.payload, err = h.StdinPipe()
	must(t, err)
	must(t, h.Start())
	return h
}

func (h *pendingHook) send(t *testing.T, payload string) {
	_, err := io.WriteString(h.payload, payload)
	must(t, err)
}

func (h *pendingHook) awaitStop(t *testing.T) {
	const stopped = 5 // CLD_STOPPED
	var info unix.Siginfo
	var err error = unix.EINTR
	for errors.Is(err, unix.EINTR) {
		err = unix.Waitid(unix.P_PID, h.Process.Pid, &info, unix.WSTOPPED|unix.WEXITED|unix.WNOWAIT, nil)
	}
	if err != nil || info.Code != stopped {
		t.Fatalf("the hook was not stopped: %v, code %d", err, info.Code)
	}
}

func (h *pendingHook) reply() reply {
	_ = h.Wait()
	return reply{h.ProcessState.ExitCode(), loggedID.ReplaceAllString(h.stdout.String(), "ID"), loggedID.ReplaceAllString(h.stderr.String(), "ID")}
}

func TestAStarvedHookGivesTheIdleReply(t *testing.T) {
	fronts := [][]string{{program(t, "guardhook"), "claude-code"}, {program(t, "guardctl"), "hook", "claude-code"}}
	if !testenv.InNamespaces(t) {
		return
	}
	var resume []func()
	for command, status := range map[string]int{"bash long.sh; npm run stop": 2, "bash long.sh; npm run probe": 0, "bash long.sh # no kill": 0} {
		payload := toolCall("Bash", command)
		for _, argv := range fronts {
			home := newProject(t)
			idle := ask(t, home, payload, argv...)
			if idle.status != status {
				t.Fatalf("%s: %v", command, idle)
			}
			stopped := startHook(t, home, argv...)
			stopOnOpen(t, stopped.Process.Pid, filepath.Join(home, "long.sh"))
			stopped.send(t, payload)
			stopped.awaitStop(t)
			late := startHook(t, home, argv...)

			resume = append(resume, func() {
				must(t, stopped.Process.Signal(unix.SIGCONT))
				late.send(t, payload)
				for name, hook := range map[string]*pendingHook{"stopped in the analysis": stopped, "with a late payload": late} {
					if got := hook.reply(); got != idle {
						t.Errorf("%s, %s, %s:\n%v\nidle: %v", argv[0], command, name, got, idle)
					}
				}
			})
		}
	}
	time.Sleep(stall)
	for _, check := range resume {
		check()
	}
}

func TestTwoHundredHooksAtOnceGiveTheIdleReplies(t *testing.T) {
	testenv.Slow(t)
	home := newProject(t)
	commands := []string{"bash long.sh; npm run stop", "bash long.sh; npm run probe", "bash long.sh # no kill", "echo 'unclosed"}
	var idle []reply
	for _, command := range commands {
		idle = append(idle, ask(t, home, toolCall("Bash", command), program(t, "guardhook"), "claude-code"))
	}
	if idle[0].status != 2 || slices.ContainsFunc(idle[1:], func(r reply) bool { return r.status != 0 }) {
		t.Fatalf("idle: %v", idle)
	}
	var waiting []*pendingHook
	for range 200 {
		waiting = append(waiting, startHook(t, home, program(t, "guardhook"), "claude-code"))
	}
	for i, hook := range waiting {
		hook.send(t, toolCall("Bash", commands[i%len(commands)]))
	}
	for i, hook := range waiting {
		if got := hook.reply(); got != idle[i%len(commands)] {
			t.Errorf("%s: %v", commands[i%len(commands)], got)
		}
	}
}

// deadMount returns a directory in which every system call blocks: a FUSE mount that nothing serves.
func deadMount(t *testing.T) string {
	dir := t.TempDir()
	device, err := unix.Open("/dev/fuse", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err == nil {
		err = unix.Mount("dead", dir, "fuse", 0, fmt.Sprintf("fd=%d,rootmode=40000,user_id=0,group_id=0", device))
	}
	if err != nil {
		testenv.Unavailable(t, "cannot mount FUSE: "+err.Error())
	}
	t.Cleanup(func() {
		unix.Close(device)
		_ = unix.Unmount(dir, unix.MNT_DETACH)
	})
	return dir
}

func TestABlockedSystemCallIsRefusedWithTryAgain(t *testing.T) {
	guardhook, guardctl := program(t, "guardhook"), program(t, "guardctl")
	if !testenv.InNamespaces(t) {
		return
	}
	home := t.TempDir()
	dead := deadMount(t)
	blocks := "bash " + dead + "/build.sh"
	limit, _ := model.TimeLimits(0)
	nearlyOut := fmt.Sprint("--started=", time.Now().Add(stall-limit).UnixMilli())

	afterKill := startHook(t, home, guardctl, "hook", "generic", nearlyOut)
	afterKill.send(t, fmt.Sprintf(`{"text": %q}`, selfKill()+"; "+blocks))

	// Grok has the shortest timeout.
	refused := map[string]*pendingHook{
		"a script":    startHook(t, home, guardhook, "grok"),
		"the log":     startHook(t, home, "env", "XDG_STATE_HOME="+dead, guardhook, "grok"),
		"the payload": startHook(t, home, guardhook, "grok"),
	}
	refused["a script"].send(t, string(hooks.Sample("grok", blocks, home)))
	refused["the log"].send(t, string(hooks.Sample("grok", "ls", home)))
	refused["the payload"].send(t, "{")
	for name, hook := range refused {
		if r := hook.reply(); !strings.Contains(r.stdout, "try again") || !json.Valid([]byte(hook.stdout.String())) {
			t.Errorf("blocked on %s: %v", name, r)
		}
	}

	r := afterKill.reply()
	var decision model.Decision
	must(t, json.Unmarshal([]byte(afterKill.stdout.String()), &decision))
	var rules []string
	for _, denial := range decision.Denials {
		rules = append(rules, denial.Rule)
	}
	if !slices.Equal(rules, []string{model.RuleProtectedProcess, model.RuleTryAgain}) || len(decision.Gaps) != 1 {
		t.Errorf("denied by %v: %v", rules, r)
	}
}

// withStandIn returns a guardhook whose guardctl only prints its arguments.
func withStandIn(t *testing.T) string {
	dir := t.TempDir()
	content, err := os.ReadFile(program(t, "guardhook"))
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "guardhook"), content, 0o755))
	must(t, os.WriteFile(filepath.Join(dir, "guardctl"), []byte("#!/bin/sh\necho \"$@\"\n"), 0o755))
	return filepath.Join(dir, "guardhook")
}

func TestTheDeadlineSurvivesTheHandOver(t *testing.T) {
	guardhook := withStandIn(t)
	if !testenv.InNamespaces(t) {
		return
	}
	home := newProject(t)
	before := time.Now().UnixMilli()
	hook := startHook(t, home, guardhook, "claude-code")
	stopOnOpen(t, hook.Process.Pid, filepath.Join(home, "long.sh"))
	hook.send(t, toolCall("Bash", "bash long.sh; npm run stop"))
	hook.awaitStop(t)
	stopped := time.Now().UnixMilli()
	time.Sleep(10 * time.Millisecond)
	must(t, hook.Process.Signal(unix.SIGCONT))

	r := hook.reply()
	var started int64
	if _, err := fmt.Sscanf(r.stdout, "hook claude-code --started=%d", &started); err != nil || started < before || started > stopped {
		t.Errorf("want a start from %d to %d: %v", before, stopped, r)
	}
}

func TestAHarmlessGapIsHandedOverOnlyForAddedPolicy(t *testing.T) {
	guardhook := withStandIn(t)
	home := t.TempDir()
	payload := toolCall("Bash", "echo 'unclosed")
	if r := ask(t, home, payload, guardhook, "claude-code"); r != (reply{}) {
		t.Errorf("without policy: %v", r)
	}
	ask(t, home, payload, program(t, "guardctl"), "hook", "claude-code")
	records := strings.Split(ask(t, home, "", program(t, "guardctl"), "log", "--json").stdout, "\n")
	if len(records) != 3 || records[0] != records[1] {
		t.Errorf("the two programs logged %q", records)
	}

	policy := filepath.Join(home, ".config/guardctl/policy")
	must(t, os.MkdirAll(policy, 0o700))
	must(t, os.WriteFile(filepath.Join(policy, "a.rego"), []byte("package a\ndeny if input.gaps[_]"), 0o600))
	if r := ask(t, home, payload, guardhook, "claude-code"); !strings.HasPrefix(r.stdout, "hook claude-code") {
		t.Errorf("with policy: %v", r)
	}
}
