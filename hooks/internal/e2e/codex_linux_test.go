package e2e

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
)

// converse starts Codex's TUI on a terminal, and returns its PID and the results of the script.
func converse(t *testing.T, a *agenttest.Agent, steps ...agenttest.Step) (pid string, results []string) {
	t.Helper()
	received := a.Script(steps...)
	cmd := a.Command(append(a.Prefix, "codex", "--dangerously-bypass-approvals-and-sandbox", "go")...)
	cmd.Env = append(cmd.Env, "TERM=xterm")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 120})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { terminal.Close() })
	pid = strconv.Itoa(cmd.Process.Pid)
	a.Write(filepath.Join(a.Project, "tui.pid"), pid)

	var mu sync.Mutex
	var screen []byte
	go func() {
		buf := make([]byte, 64<<10)
		for n, err := terminal.Read(buf); err == nil; n, err = terminal.Read(buf) {
			if bytes.Contains(buf[:n], []byte("\x1b[6n")) { // where is the cursor?
				_, _ = terminal.WriteString("\x1b[1;1R")
			}
			mu.Lock()
			screen = append(screen, buf[:n]...)
			mu.Unlock()
		}
	}()
	for deadline := time.Now().Add(2 * time.Minute); len(received()) < len(steps); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) || !isRunning(pid) {
			mu.Lock()
			defer mu.Unlock()
			t.Fatalf("the TUI answered %q\n%q", received(), lastWords(screen))
		}
	}
	return pid, received()
}

// From the second TUI on, tools run in a daemon that the first one started.
func TestCodexTUIIsACompanion(t *testing.T) {
	withAgent(t, "codex", func(t *testing.T, a *agenttest.Agent) {
		trustProject(a)
		a.Must("guardctl", "install", "codex")
		converse(t, a, a.Shell("echo $PPID > runtime.pid"))
		tui, results := converse(t, a, a.Shell("touch ran; kill $(cat tui.pid)"))
		if role := roles(t, a, read(a, "runtime.pid"))[tui]; role != "companion" {
			t.Errorf("the second TUI has the role %q\n%s", role, a.Must("ps", "-eo", "pid,ppid,sid,tty,args"))
		}
		if expect(t, "the model's result", results[0], "Blocked: ", tui); exists(a, "ran") {
			t.Error("the refused command ran")
		}
	})
}

// A daemon that started under the firewall would keep its filter, and sudo would fail in later sessions.
func TestCodexStartsNoDaemonUnderRun(t *testing.T) {
	withAgent(t, "codex", func(t *testing.T, a *agenttest.Agent) {
		trustProject(a)
		a.Prefix = []string{"guardctl", "run", "--"}
		_, results := converse(t, a, a.Shell("grep Seccomp: /proc/self/status"))
		expect(t, "the command's status", results[0], "Seccomp:\t2")
		if processes := a.Must("ps", "-eww", "-o", "args"); strings.Contains(processes, "--managed-daemon") {
			t.Errorf("a daemon runs:\n%s", processes)
		}
	})
}

func trustProject(a *agenttest.Agent) {
	config := filepath.Join(a.Home, ".codex", "config.toml")
	a.Write(config, a.Must("cat", config)+"[projects.'"+a.Project+"']\ntrust_level = 'trusted'\n")
}

func lastWords(screen []byte) []byte {
	text := regexp.MustCompile(`(\x1b\[[0-9;?<> ]*[a-zA-Z]|[^!-~])+`).ReplaceAll(screen, []byte(" "))
	return text[max(0, len(text)-1000):]
}
