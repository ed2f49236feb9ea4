package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
)

// askHook puts a command to the generic hook, with this process for the runtime.
func askHook(ctx context.Context, program, home, command string, as *syscall.Credential) (status int, output string) {
	// The payload is in the pipe beforehand: while this process forks so many, it could not write them in time.
	payload, w, err := os.Pipe()
	if err != nil {
		return -1, err.Error()
	}
	defer payload.Close()
	fmt.Fprintf(w, `{"version": 1, "text": %q, "own_process_group": true}`, command)
	w.Close()

	cmd := exec.CommandContext(ctx, program, "hook", "generic")
	cmd.Env, cmd.Dir = []string{"HOME=" + home, "PATH=/usr/bin:/bin", "GORACE=atexit_sleep_ms=0"}, "/"
	cmd.Stdin = payload
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: as}
	out, err := cmd.CombinedOutput()
	return cmd.ProcessState.ExitCode(), fmt.Sprint(string(out), err)
}

func TestTwoHundredHooksAtOnce(t *testing.T) {
	const hooks = 200
	home := t.TempDir()
	program := testenv.Build(t, home, "cmd/guardctl")
	var wg sync.WaitGroup
	for i := range hooks {
		wg.Go(func() {
			command, want := fmt.Sprintf("kill -0 %d # %d", os.Getpid(), i), 0
			if i%2 == 0 {
				command, want = fmt.Sprintf("kill %d # %d", os.Getpid(), i), 2
			}
			if status, output := askHook(t.Context(), program, home, command, nil); status != want {
				t.Errorf("%s: exit status %d\n%s", command, status, output)
			}
		})
	}
	wg.Wait()

	records, _, err := decisionlog.Log{Dir: filepath.Join(home, ".local/state/guardctl")}.Read(decisionlog.Query{})
	commands := map[string]bool{}
	for _, r := range records {
		if commands[r.Request.Text] = true; r.Denied() == strings.HasPrefix(r.Request.Text, "kill -0") {
			t.Errorf("%s was logged as %s", r.Request.Text, r.Verdict)
		}
	}
	if err != nil || len(records) != hooks || len(commands) != hooks {
		t.Errorf("%d records of %d commands: %v", len(records), len(commands), err)
	}
}

func TestVerdictsHoldWhileProcessesComeAndGo(t *testing.T) {
	if !testenv.InNamespaces(t) {
		return
	}
	for range 3 {
		churn := exec.CommandContext(t.Context(), "sh", "-c", "while :; do sleep 0.001 & sleep 0.002 & wait; done")
		if err := churn.Start(); err != nil {
			t.Fatal(err)
		}
	}
	program, home := testenv.Need(t, "guardctl"), t.TempDir()
	for range 10 {
		for command, want := range map[string]int{"pkill -x sleep": 0, "pkill -f 'sleep|test[.]run'": 2} {
			if status, output := askHook(t.Context(), program, home, command, nil); status != want {
				t.Errorf("%s: exit status %d\n%s", command, status, output)
			}
		}
	}
}

func TestVerdictsHoldWhenProcHidesTheRuntime(t *testing.T) {
	if os.Getuid() != 0 {
		testenv.Unavailable(t, "a second user takes root")
	}
	if !testenv.InNamespaces(t) {
		return
	}
	home := t.TempDir()
	program := filepath.Join(home, "guardctl")
	self, err := os.ReadFile("/proc/self/exe")
	err = errors.Join(err, os.WriteFile(program, self, 0o755), os.Chmod(filepath.Dir(home), 0o755), os.Chmod(home, 0o755))
	if err = errors.Join(err, syscall.Mount("proc", "/proc", "proc", 0, "hidepid=2")); err != nil {
		testenv.Unavailable(t, "cannot hide processes: "+err.Error())
	}
	nobody := &syscall.Credential{Uid: 65534, Gid: 65534}
	for command, want := range map[string]int{"ls": 0, "kill -0 1": 0, "kill 1": 2, "sudo kill $PPID": 2} {
		if status, output := askHook(t.Context(), program, home, command, nobody); status != want {
			t.Errorf("%s: exit status %d\n%s", command, status, output)
		}
	}
}
