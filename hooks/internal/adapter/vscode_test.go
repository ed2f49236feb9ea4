package adapter

import (
	"fmt"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

func TestVSCodeFindsItsTerminal(t *testing.T) {
	// A higher PID is a newer process. The extension host is 20, and the terminals' host 30.
	process := func(pid, ppid int, program, cwd, mark string) string {
		return fmt.Sprintf(`{"pid":%d,"ppid":%d,"name":%q,"argv":[%[3]q],"user":"dev","cwd":%q,"env":{"COPILOT_AGENT":%q},`+
			`"started":"2026-12-01T09:00:%[1]dZ"}`, pid, ppid, program, cwd, mark)
	}
	editor := []string{process(10, 0, "code", "/", ""), process(20, 10, "code", "/", ""), process(30, 10, "code", "/", "")}
	terminal := process(40, 30, "bash", "/project/src", "1")
	for _, c := range []struct {
		what      string
		processes []string
		want      int
	}{
		{"the user's own", []string{process(40, 30, "bash", "/project", "")}, 0},
		{"another workspace's", []string{process(40, 30, "bash", "/project2", "1")}, 0},
		{"one", []string{terminal}, 40},
		{"one with a job", []string{terminal, process(41, 40, "bash", "/project", "1")}, 40},
		{"a newer chat's", []string{terminal, process(50, 30, "zsh", "/project", "1")}, 50},
		{"a server's", []string{terminal, process(50, 30, "bash", "/project", "1"), process(51, 50, "node", "/project", "1")}, 40},
	} {
		snapshot := `{"version":1,"os":"linux","host":20,"processes":[` + strings.Join(append(c.processes, editor...), ",") + "]}"
		table, err := topology.Load(strings.NewReader(snapshot), topology.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := vsCodeShell(table, "/project"); got != c.want {
			t.Errorf("%s: got PID %d, want %d", c.what, got, c.want)
		}
	}
}

func TestTypedCommandsAreInNoArguments(t *testing.T) {
	for system, want := range map[string]string{"darwin": "zsh [/bin/zsh] ", "windows": "powershell [powershell.exe] bash [bash.exe] "} {
		got := ""
		for _, shell := range terminalShells(model.ShellCall{Text: "pkill -f a", OS: system, Getenv: func(string) string { return "/bin/zsh" }}) {
			got += fmt.Sprintf("%s %s ", shell.Dialect, shell.Argv)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", system, got, want)
		}
	}
}
