package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// The launcher becomes the program where Node can, and else stays as its parent.
func TestLauncher(t *testing.T) {
	withClaude(t, func(a *agenttest.Agent) {
		npmInstall(t, a)
		launcher := filepath.Join(a.Project, "node_modules/.bin/guardctl")
		checkLauncher(t, a, launcher)
		a.Env = append(a.Env, "NODE_OPTIONS=--import=data:text/javascript,delete(process.execve)")
		checkLauncher(t, a, launcher)
		checkCaller(t, a, "npx", "--offline", "guardctl")
		checkTerminal(t, a, launcher)

		a.Must("rm", "-r", "node_modules/"+hostTarget(t).npmName())
		said, _ := a.Command(launcher, "--version").CombinedOutput()
		expect(t, "without its programs", string(said), "guardctl: the package "+hostTarget(t).npmName()+" is not installed")
	})
}

func checkLauncher(t *testing.T, a *agenttest.Agent, launcher string) {
	checkCaller(t, a, launcher)
	exits := a.Command(launcher, "run", "--", "sh", "-c", "exit 7")
	if said, _ := exits.CombinedOutput(); exits.ProcessState.ExitCode() != 7 {
		t.Errorf("got %v, want status 7\n%s", exits.ProcessState, said)
	}

	const showFlags = "grep -h flags /proc/self/fdinfo/1"
	if got, want := a.Must(launcher, "run", "--no-firewall", "--", "sh", "-c", showFlags), a.Must("sh", "-c", showFlags); got != want {
		t.Errorf("the agent's output has %q, and should have %q", got, want)
	}

	// A signal reaches the program, and the program's death by one reaches the caller.
	serves := a.Command(launcher, "serve")
	input, err := serves.StdinPipe()
	testenv.Must(t, err)
	output, err := serves.StdoutPipe()
	testenv.Must(t, err)
	testenv.Must(t, serves.Start())
	fmt.Fprintln(input, `{"version":1,"text":"ls"}`)
	awaitText(t, bufio.NewReader(output), "allow")
	testenv.Must(t, serves.Process.Signal(syscall.SIGTERM))
	_, _ = io.Copy(io.Discard, output) // which ends only when the program has
	_ = serves.Wait()
	if status := serves.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGTERM {
		t.Errorf("got %v, want death by SIGTERM", serves.ProcessState)
	}
}

// checkCaller wants this process taken for the runtime, whatever lies between.
func checkCaller(t *testing.T, a *agenttest.Agent, guardctl ...string) {
	ask := func(input string, args ...string) string {
		cmd := a.Command(slices.Concat(guardctl, args)...)
		cmd.Stdin = strings.NewReader(input)
		said, _ := cmd.CombinedOutput()
		return strings.Join(strings.Fields(string(said)), "")
	}
	expect(t, "tree", ask("", "tree", "--json"), fmt.Sprintf(`"host":%d,`, os.Getpid()))
	expect(t, "explain", ask("", "explain", "--json", "--", "kill $PPID"), fmt.Sprintf(`"pid":%d,`, os.Getpid()), `"role":"runtime"`)
	expect(t, "hook generic", ask(`{"version":1,"text":"kill $PPID"}`, "hook", "generic"), fmt.Sprintf(`"pid":%d,`, os.Getpid()), `"role":"runtime"`)
}

// checkTerminal has an agent under `run` read the terminal, count one Ctrl+C, and suspend itself.
func checkTerminal(t *testing.T, a *agenttest.Agent, launcher string) {
	a.Write(filepath.Join(a.Project, "agent.py"), `
import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
print("ready", flush=True)
signal.sigwait([signal.SIGINT])
print("interrupted", flush=True)
print("read", input().upper(), "again:", signal.SIGINT in signal.sigpending(), flush=True)
os.kill(os.getpid(), signal.SIGSTOP)
print("resumed", flush=True)
`)
	shell := a.Command("bash", "--norc", "-i")
	terminal, err := pty.Start(shell)
	testenv.Must(t, err)
	defer terminal.Close()
	screen := bufio.NewReader(terminal)
	for _, turn := range [][2]string{
		{launcher + " run -- python3 agent.py\n", "ready"},
		{"\x03", "interrupted"},
		{"words\n", "read WORDS again: False"},
		{"", "Stopped"},
		{"fg; exit\n", "resumed"},
	} {
		fmt.Fprint(terminal, turn[0])
		awaitText(t, screen, turn[1])
	}
	testenv.Must(t, shell.Wait())
}

func awaitText(t *testing.T, from *bufio.Reader, want string) {
	t.Helper()
	for seen := ""; !strings.Contains(seen, want); {
		line, err := from.ReadString('\n')
		seen += line
		if err != nil || strings.Contains(line, "again: True") {
			t.Fatalf("wanted %q: %v\n%s", want, err, seen)
		}
	}
}
