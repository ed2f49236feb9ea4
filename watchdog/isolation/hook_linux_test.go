package isolation_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/system/boundary"
	"github.com/guardctl/guardctl/watchdog/isolation"
)

// An agent is a shell that stands for Claude Code: it calls the hook, and runs commands with $CLAUDE_CODE_SHELL.
type agent struct {
	setting
	pid    int
	input  io.Writer
	output *bufio.Reader
}

func (s setting) agent(env ...string) agent {
	program := filepath.Join(s.TempDir(), "agent") // the hook would take a young sh for its own wrapper
	testenv.Must(s, os.Symlink("/bin/sh", program))
	cmd := exec.CommandContext(s.Context(), program, "-s", "fix the vite build")
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "G=" + s.Guardctl}, env...)
	input, err := cmd.StdinPipe()
	testenv.Must(s, err)
	fmt.Fprintln(input, "echo ready")
	output := s.start(cmd)
	return agent{s, cmd.Process.Pid, input, output}
}

// do has the runtime run a line that prints one line.
func (a agent) do(line string) string {
	a.Helper()
	fmt.Fprintln(a.input, line)
	reply, err := a.output.ReadString('\n')
	testenv.Must(a, err)
	return strings.TrimSpace(reply)
}

func (a agent) expect(verdict, tool string, commands ...string) {
	a.Helper()
	dir, _ := os.Getwd()
	for _, command := range commands {
		command = strings.ReplaceAll(command, "RUNTIME", fmt.Sprint(a.pid))
		payload, _ := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "cwd": dir, "tool_name": tool, "tool_input": map[string]string{"command": command}})
		testenv.Must(a, os.WriteFile("payload", payload, 0o600))
		if got := a.do(`"$G" hook claude-code <payload >/dev/null 2>reason && echo allow || echo deny`); got != verdict {
			reason, _ := os.ReadFile("reason")
			a.Errorf("%s: got %s, want %s\n%s", command, got, verdict, reason)
		}
	}
}

// installIsolated runs `install --isolate` in the test's home, and returns the stand-in's path.
func (s setting) installIsolated() string {
	s.output(exec.Command(s.Guardctl, "install", "claude-code", "--isolate"))
	time.Sleep(30 * time.Millisecond) // start times have a grain of 10 ms
	return filepath.Join(os.Getenv("HOME"), ".claude", "guardctl", "bash")
}

func TestHookJudgesInsideTheBoundary(t *testing.T) {
	eachUser(t, func(t *testing.T) {
		s := newSetting(t, isolation.PIDNS)
		a := s.agent("CLAUDE_CODE_SHELL="+s.installIsolated(), fmt.Sprintf("TMUX=/no/such/socket,%d,0", os.Getpid()), "TMUX_PANE=%0")
		unchanged := func() {
			t.Helper()
			a.expect("allow", "Bash", "kill RUNTIME", "kill -9 $PPID", "kill 1", "kill -9 -1", "pkill -f vite", "kill $(pgrep -f 'fix the')")
			a.expect("deny", "Bash", "pkill -f api.py; python3 api.py &", "reboot",
				"tmux new -d 'kill RUNTIME'", "systemd-run --user pkill -f 'fix the'", "echo 'kill RUNTIME' | at now",
				"ssh localhost kill RUNTIME", "echo '* * * * * kill RUNTIME' | crontab -", "screen -dm sh -c 'sleep 1; kill RUNTIME'",
				"pgrep -x agent || tmux kill-server", "loginctl kill-user $(id -u)", "systemctl reboot")
			a.expect("deny", "mcp__shell__run", "kill RUNTIME")
		}
		unchanged() // before the first command has made the boundary

		server := newSleeper()
		inner := a.do(`"$CLAUDE_CODE_SHELL" -c '` + string(server) + ` >/dev/null & echo $!'`)
		eventually(t, "the server runs", server.running)
		unchanged()

		a.expect("allow", "Bash", "pkill -xf '"+string(server)+"'")
		if got := a.do(`"$G" log --json -n 1`); !strings.Contains(got, `"pid":`+inner+`,`) || !strings.Contains(got, `"role":"task"`) {
			t.Errorf("the target is not a task with the inner PID %s: %s", inner, got)
		}
	})
}

func TestIsolationIsNoOffSwitch(t *testing.T) {
	standIn := func(s setting, path, guardctl string, m isolation.Mechanism) {
		testenv.Must(s, os.WriteFile(path, boundary.StandIn{Guardctl: guardctl, Mechanism: m, Shell: "/bin/sh"}.Script(), 0o755))
	}
	// edited starts an agent after the stand-in has been changed.
	edited := func(edit func(s setting, path string)) func(setting) agent {
		return func(s setting) agent {
			path := s.installIsolated()
			edit(s, path)
			time.Sleep(30 * time.Millisecond)
			return s.agent("CLAUDE_CODE_SHELL=" + path)
		}
	}
	scenes := map[string]func(s setting) agent{
		"a variable alone": func(s setting) agent {
			path := filepath.Join(s.TempDir(), "bash")
			standIn(s, path, s.Guardctl, isolation.PIDNS)
			return s.agent("CLAUDE_CODE_SHELL=" + path)
		},
		"settings that the runtime did not take up": func(s setting) agent {
			s.installIsolated()
			return s.agent()
		},
		"settings newer than the runtime": func(s setting) agent {
			a := s.agent("CLAUDE_CODE_SHELL=" + filepath.Join(os.Getenv("HOME"), ".claude", "guardctl", "bash"))
			time.Sleep(30 * time.Millisecond)
			s.installIsolated()
			a.do(`sh -c '"$CLAUDE_CODE_SHELL" -c echo; true'`) // a command's call, not the runtime's
			return a
		},
		"a project that sets another shell": edited(func(s setting, _ string) {
			testenv.Must(s, os.Mkdir(".claude", 0o700))
			testenv.Must(s, os.WriteFile(".claude/settings.json", []byte(`{"env":{"CLAUDE_CODE_SHELL":"/bin/bash"}}`), 0o600))
		}),
		"an edited stand-in": edited(func(s setting, path string) {
			testenv.Must(s, os.WriteFile(path, []byte("#!/bin/sh\nexec /bin/sh \"$@\"\n"), 0o755))
		}),
		"a stand-in that cannot be run": edited(func(s setting, path string) { testenv.Must(s, os.Chmod(path, 0o644)) }),
		"a stand-in for landlock":       edited(func(s setting, path string) { standIn(s, path, s.Guardctl, isolation.Landlock) }),
		"a stand-in for another tool":   edited(func(s setting, path string) { standIn(s, path, "/usr/bin/env", isolation.PIDNS) }),
	}
	eachUser(t, func(t *testing.T) {
		for name, scene := range scenes {
			t.Run(name, func(t *testing.T) {
				t.Setenv("HOME", t.TempDir())
				a := scene(newSetting(t, isolation.PIDNS))
				a.expect("deny", "Bash", "kill RUNTIME")
				a.do(`"$G" exec -- echo a one-off boundary`)
				a.expect("deny", "Bash", "kill RUNTIME", "kill $PPID")
			})
		}
	})
}

func TestSettingsMayChangeOnceTheStandInIsUsed(t *testing.T) {
	eachUser(t, func(t *testing.T) {
		s := newSetting(t, isolation.PIDNS)
		a := s.agent("CLAUDE_CODE_SHELL=" + s.installIsolated())
		a.do(`"$CLAUDE_CODE_SHELL" -c echo`)
		time.Sleep(30 * time.Millisecond)
		testenv.Must(t, os.Chtimes(filepath.Join(os.Getenv("HOME"), ".claude", "settings.json"), time.Now(), time.Now()))
		a.expect("allow", "Bash", "kill RUNTIME")
		s.output(exec.Command(s.Guardctl, "uninstall", "claude-code"))
		a.expect("deny", "Bash", "kill RUNTIME")
	})
}
