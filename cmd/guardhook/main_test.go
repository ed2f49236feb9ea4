package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/dev/testenv"
)

const binVar = "GUARDHOOK_TEST_BIN"

var buildDir string

func TestMain(m *testing.M) {
	status := m.Run()
	if buildDir != "" {
		os.RemoveAll(buildDir)
	}
	os.Exit(status)
}

// program builds both programs once, where a run inside namespaces finds them too.
func program(t *testing.T, name string) string {
	if os.Getenv(binVar) == "" {
		var err error
		buildDir, err = os.MkdirTemp("", "guardhook")
		must(t, err)
		testenv.Build(t, buildDir, "cmd/guardctl")
		testenv.Build(t, buildDir, "cmd/guardhook")
		must(t, os.Setenv(binVar, buildDir))
	}
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(os.Getenv(binVar), name)
}

type reply struct {
	status         int
	stdout, stderr string
}

func (r reply) String() string {
	return fmt.Sprintf("status %d, stdout %.500q, stderr %.500q", r.status, r.stdout, r.stderr)
}

var loggedID = regexp.MustCompile(`--id \w+|"(id|time)":"[^"]*"`)

// ask calls a hook as a runtime would, which makes this process the runtime.
func ask(t *testing.T, home, payload string, argv ...string) reply {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = home, environment(home), strings.NewReader(payload), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return reply{cmd.ProcessState.ExitCode(), loggedID.ReplaceAllString(stdout.String(), "ID"), loggedID.ReplaceAllString(stderr.String(), "ID")}
}

func environment(home string) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "SystemRoot=" + os.Getenv("SystemRoot"),
		"HOME=" + home, "USERPROFILE=" + home, "APPDATA=" + home, "LOCALAPPDATA=" + home}
}

// agree fails the test unless both programs give the same reply, and returns that.
func agree(t *testing.T, home, runtimeName, payload string) reply {
	t.Helper()
	front := ask(t, home, payload, program(t, "guardhook"), runtimeName)
	if full := ask(t, home, payload, program(t, "guardctl"), "hook", runtimeName); front != full {
		t.Errorf("%s, %.200s\nguardhook: %v\nguardctl:  %v", runtimeName, payload, front, full)
	}
	return front
}

func toolCall(tool, command string) string {
	payload, _ := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": map[string]string{"command": command}})
	return string(payload)
}

func selfKill() string {
	if runtime.GOOS == "windows" {
		return fmt.Sprint("taskkill //F //PID ", os.Getpid())
	}
	return fmt.Sprint("kill ", os.Getpid())
}

// TestAgreesOnTheCases takes a sample, since each row costs two hooks.
func TestAgreesOnTheCases(t *testing.T) {
	const every = 9
	rows := 0
	program(t, "guardhook")
	if !testenv.InNamespaces(t) { // for a process table that stands still
		return
	}
	task := exec.CommandContext(t.Context(), "sleep", "600")
	must(t, task.Start())
	tables, _ := filepath.Glob("../../testdata/cases/*.cases")
	placeholder, home, statuses := regexp.MustCompile(`@[a-z]+@`), t.TempDir(), map[int]int{}
	for _, table := range tables {
		text, err := os.ReadFile(table)
		must(t, err)
		tool := "Bash"
		for line := range strings.Lines(string(text)) {
			switch word, rest, _ := strings.Cut(strings.TrimSpace(line), " "); word {
			case "##":
				tool = "Bash"
			case "tool":
				tool = rest
			case "allow", "deny":
				rows++
				if rows%every != 0 {
					continue
				}
				command := strings.ReplaceAll(rest, "@host@", strconv.Itoa(os.Getpid()))
				command = placeholder.ReplaceAllString(command, strconv.Itoa(task.Process.Pid))
				// The hooks' own PIDs differ, so keep them out of the ranges that cases name.
				_ = os.WriteFile("/proc/sys/kernel/ns_last_pid", []byte("32100"), 0)
				statuses[agree(t, home, "claude-code", toolCall(tool, command)).status]++
			}
		}
	}
	if len(statuses) != 2 || statuses[0] < 50 || statuses[2] < 50 {
		t.Errorf("exit statuses: %v, want many of 0 and of 2", statuses)
	}
}

func TestAgreesInEveryProtocol(t *testing.T) {
	home := t.TempDir()
	for _, name := range append(hooks.Runtimes(), hooks.Generic) {
		for _, command := range []string{"git status", selfKill()} {
			payload := toolCall("Bash", command)
			if name == hooks.Generic {
				payload = fmt.Sprintf(`{"text":%q}`, command)
			}
			if r := agree(t, home, name, payload); strings.Contains(r.stdout, "Blocked") != (command == selfKill()) {
				t.Errorf("%s, %s: %v", name, command, r)
			}
		}
	}
}

func TestAgreesOnOddPayloads(t *testing.T) {
	home, padding := t.TempDir(), strings.Repeat("x", 500_000)
	for _, test := range []struct {
		payload string
		status  int
	}{
		{"", 2},
		{"not JSON", 2},
		{`{"tool_name":"Bash","tool_input":`, 2},
		{"\ufeff" + toolCall("Bash", selfKill()) + "\r\n", 2},
		{toolCall("Bash", "echo 'unclosed"), 0},
		{toolCall("Bash", "kill 'unclosed"), 2},
		{toolCall("Bash", "echo "+padding), 0},
		{toolCall("Bash", selfKill()+" #"+padding), 2}, // too large for a pipe
		{toolCall("Bash", strings.Repeat(padding, 3)), 2},
		{toolCall("Bash", strings.Repeat(padding, 34)), 2},
	} {
		if r := agree(t, home, "claude-code", test.payload); r.status != test.status {
			t.Errorf("%.80s: got %v, want status %d", test.payload, r, test.status)
		}
	}
}

func TestWithoutGuardctl(t *testing.T) {
	home := t.TempDir()
	alone := filepath.Join(home, filepath.Base(program(t, "guardhook")))
	content, err := os.ReadFile(program(t, "guardhook"))
	must(t, err)
	must(t, os.WriteFile(alone, content, 0o755))
	check := func() {
		t.Helper()
		for command, denied := range map[string]bool{
			"git status && go test ./... | tail": false,
			"git commit -m 'drop pkill'":         false,
			"pgrep kill":                         false,
			"echo 'unclosed":                     false,
			"kill 'unclosed":                     true,
			"pkill -f no-such-process":           true,
			selfKill():                           true,
		} {
			r := ask(t, home, toolCall("Bash", command), alone, "claude-code")
			if denied && (r.status != 2 || !strings.Contains(r.stderr, "same directory as guardhook")) || !denied && r != (reply{}) {
				t.Errorf("%s: %v", command, r)
			}
		}
	}
	check()
	// One that cannot be run is as good as none.
	must(t, os.WriteFile(filepath.Join(home, filepath.Base(program(t, "guardctl"))), []byte("cut short"), 0o755))
	check()
	if log := ask(t, home, "", program(t, "guardctl"), "log", "--json", "--denied"); strings.Count(log.stdout, ruleNoPolicy) != 6 {
		t.Errorf("the log lacks some of the denials: %v", log)
	}
}

func TestUsage(t *testing.T) {
	for _, args := range [][]string{{}, {"no-such-runtime"}, {"hook", "claude-code"}} {
		if r := ask(t, t.TempDir(), "", append([]string{program(t, "guardhook")}, args...)...); r.status != 2 || !strings.Contains(r.stderr, "claude-code") {
			t.Errorf("%q: %v", args, r)
		}
	}
}

func TestLinksNothingSlow(t *testing.T) {
	out, err := exec.Command(testenv.Need(t, "go"), "list", "-deps", ".").Output()
	must(t, err)
	for _, slow := range []string{"open-policy-agent", "spf13", "net/http", "cilium"} {
		if strings.Contains(string(out), slow) {
			t.Errorf("guardhook links %s", slow)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
