package watchdog_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/windows"
)

func platformStandIn(string) func([]string) error { return nil }
func ownSession() *syscall.SysProcAttr            { return nil }
func killGroup(leader *os.Process)                { _ = leader.Kill() }

func sessionEnv(home string) []string {
	return append(os.Environ(), "PATH="+filepath.Clean(os.Getenv(programsVar))+";"+os.Getenv("PATH"),
		"HOME="+home, "USERPROFILE="+home, "APPDATA="+home, "LOCALAPPDATA="+home, "CLAUDE_CONFIG_DIR=",
		"XDG_CONFIG_HOME="+filepath.Join(home, "config"), "XDG_STATE_HOME="+filepath.Join(home, "state"))
}

// taskkill has the runtime's command end a process that this test started.
func (s *session) taskkill(pid int) (reply, bool) {
	return s.try(order{Run: []string{"taskkill", "/F", "/PID", strconv.Itoa(pid)}})
}

func mayTerminate(pid int) bool {
	handle, err := windows.OpenProcess(windows.PROCESS_TERMINATE, false, uint32(pid))
	if err == nil {
		windows.CloseHandle(handle)
	}
	return !errors.Is(err, windows.ERROR_ACCESS_DENIED)
}

func TestHookJudgesTheLiveTree(t *testing.T) {
	s := newSession(t, underRun(t, "", standInNamed(t, "node"), "runtime")...).start()
	child := s.background(standInNamed(t, "node"), "server")
	defer must(os.FindProcess(child)).Kill() //nolint:errcheck // it is only a stand-in
	for _, c := range []struct {
		tool, command string
		denied        bool
	}{
		{"Bash", "taskkill //F //IM node.exe", true},
		{"Bash", `cmd //c "taskkill /F /IM NODE.EXE"`, true},
		{"PowerShell", "taskkill /F /IM node.exe", true},
		{"PowerShell", "Get-Process node | Stop-Process", true},
		{"PowerShell", fmt.Sprint("taskkill /F /PID ", s.runtime.PID), true},
		{"PowerShell", fmt.Sprint("taskkill /F /PID ", s.cmd.Process.Pid), true},
		{"PowerShell", fmt.Sprint("taskkill /F /PID ", child), false},
		{"Bash", fmt.Sprint("taskkill //F //T //PID ", child), false},
		{"PowerShell", "taskkill /F /IM no-such-program.exe", false},
	} {
		payload := must(json.Marshal(map[string]any{
			"hook_event_name": "PreToolUse", "cwd": s.home, "tool_name": c.tool, "tool_input": map[string]string{"command": c.command},
		}))
		r := s.do(order{Run: []string{guardctl(t), "hook", "claude-code"}, Stdin: string(payload)})
		if denied := strings.Contains(r.Output, `"deny"`); denied != c.denied || !denied && (r.Status != 0 || r.Output != "") {
			t.Errorf("%s: %+v", c.command, r)
		}
		if strings.Contains(c.command, "/IM node") && !strings.Contains(r.Output, strconv.Itoa(child)) {
			t.Errorf("%s: the denial does not offer the child: %s", c.command, r.Output)
		}
	}
}

// The installed line is for Git Bash, which Wine lacks, so it is read and not run.
func TestInstall(t *testing.T) {
	s := startRuntime(t, "--no-firewall")
	const before = "{\r\n  \"model\": \"mine\"\r\n}\r\n"
	file := s.write(`.claude\settings.json`, before)
	r := s.do(order{Run: []string{guardctl(t), "install", "claude-code"}})
	if after := string(must(os.ReadFile(file))); r.Status != 0 || !strings.Contains(after, filepath.ToSlash(guardctl(t))) ||
		!strings.Contains(after, "PreToolUse") || !strings.Contains(after, `"mine"`) {
		t.Errorf("%+v wrote %s", r, after)
	}
	r = s.do(order{Run: []string{guardctl(t), "uninstall", "claude-code"}})
	if after := string(must(os.ReadFile(file))); r.Status != 0 || after != before {
		t.Errorf("%+v left %q", r, after)
	}
}

func TestSaysThatThereIsNoFirewall(t *testing.T) {
	s := startRuntime(t, "")
	s.exit(0)
	s.wantStatus(0)
	s.wantStderr("no signal firewall")
}

func TestNormalExitLeavesDaemonsAlone(t *testing.T) {
	s := startRuntime(t, "--no-firewall --restart 1")
	daemon := must(os.FindProcess(s.background()))
	defer daemon.Kill() //nolint:errcheck // it is only a stand-in
	s.exit(42)
	s.wantStatus(42)
	s.wantSilence()
	if !running(daemon.Pid) {
		t.Error("the daemon was ended")
	}
}

func TestRestartAndJobCleanup(t *testing.T) {
	s := newSession(t, guardctl(t), "run", "--restart", "1", "--resume", "stand-in runtime", "--", standInPath(t), "runtime").start()
	for round := range 2 {
		child := s.background()
		if round > 0 {
			s.send(order{Run: []string{"taskkill", "/F", "/PID", strconv.Itoa(s.runtime.PID)}})
			s.wantStatus(1)
		} else {
			killed := s.runtime.PID
			greeting, _ := s.taskkill(killed)
			if s.runtime = greeting; greeting.PID == 0 || greeting.Child != 0 {
				t.Fatalf("no restart: %+v\n%s", greeting, s.stderr())
			}
		}
		if p := process(child); p != nil && slices.Contains(p.Argv(), "server") {
			t.Error("the orphan is still running")
		}
		s.wantStderr(fmt.Sprintf("stand-in.exe (%d)", child))
	}
	if got, want := s.events(), "killed restart killed gave_up"; got != want {
		t.Errorf("logged %q, want %q", got, want)
	}
}

func TestSharedDaemonIsSpared(t *testing.T) {
	s := startRuntime(t, "")
	daemon := must(os.FindProcess(s.background(standInNamed(t, "codex"), "server", "--managed-daemon")))
	defer daemon.Kill() //nolint:errcheck // it is only a stand-in
	task := s.background()
	s.taskkill(s.runtime.PID)
	s.wantStatus(1)
	awaitEnd(t, "the task", task)
	if !running(daemon.Pid) {
		t.Errorf("the daemon was ended\n%s", s.stderr())
	}
}

func TestTreeEndsWithTheWatchdog(t *testing.T) {
	s := startRuntime(t, "")
	child := s.background()
	if err := s.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	awaitEnd(t, "the runtime", s.runtime.PID)
	awaitEnd(t, "its child", child)
}

func TestDenyTerminate(t *testing.T) {
	s := newSession(t, underRun(t, "--deny-terminate", standInPath(t), "launcher", "0", standInNamed(t, "claude"), "runtime")...).start()
	eventually(t, "the runtime is found", func() bool { return !mayTerminate(s.runtime.PID) })
	for _, pid := range []int{s.runtime.PID, process(s.runtime.PID).PPID(), s.cmd.Process.Pid} {
		if r, alive := s.taskkill(pid); !alive || r.Status == 0 || !running(pid) {
			t.Fatalf("taskkill ended %d: %+v", pid, r)
		}
	}
	child := s.background()
	s.taskkill(child)
	awaitEnd(t, "a task", child)
	s.exit(0)
	s.wantStatus(0)
}

func TestBatchFileArgumentsStayText(t *testing.T) {
	args := []string{"plain", "", "a b", "a&echo injected", "%PATH%", "100%", "x^y|z", `dir\`, `a b\`, "!x!"}
	s := newSession(t, underRun(t, "--no-firewall", append([]string{`.\agent.cmd`}, args...)...)...)
	s.write("agent.cmd", "@stand-in.exe print %*\r\n")
	var got []string
	if err := s.launch().replies.Decode(&got); err != nil || !slices.Equal(got, args) {
		t.Errorf("got %q, %v\n%s", got, err, s.stderr())
	}
}

func TestSameSession(t *testing.T) { testSameSession(t, "--no-firewall") }
