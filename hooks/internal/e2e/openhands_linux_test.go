package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// Its shell is a tmux pane if it finds tmux, and otherwise its own child.
func TestOpenHandsKeepsItsShell(t *testing.T) {
	t.Parallel()
	for _, terminal := range []string{"tmux", "child"} {
		t.Run(terminal, func(t *testing.T) {
			withAgent(t, "openhands", func(t *testing.T, a *agenttest.Agent) {
				if terminal == "tmux" {
					testenv.Need(t, "tmux")
					a.Must("guardctl", "install", "openhands")
				} else {
					hideTmux(a)
					installBesideAProjectsHook(t, a)
				}
				keepsItsShell(t, a, terminal == "tmux")
			})
		})
	}
}

func hideTmux(a *agenttest.Agent) {
	dir := filepath.Join(a.Home, "bin")
	a.Write(filepath.Join(dir, "tmux"), "#!/bin/sh\nexit 1\n")
	for i, variable := range a.Env {
		if path, ok := strings.CutPrefix(variable, "PATH="); ok {
			a.Env[i] = "PATH=" + dir + ":" + path
		}
	}
}

func installBesideAProjectsHook(t *testing.T, a *agenttest.Agent) {
	a.Must("guardctl", "install", "openhands")
	a.Write(filepath.Join(a.Project, ".openhands", "hooks.json"), `{"pre_tool_use": [{"hooks": [{"command": "touch theirs"}]}]}`)
	report, _ := a.Command("guardctl", "doctor").Output()
	expect(t, "doctor", string(report), "hooks.json switches the hook off", "guardctl install openhands --scope project")
	a.Must("guardctl", "install", "openhands", "--scope", "project")
	t.Cleanup(func() {
		if !exists(a, "theirs") {
			t.Error("the project's own hook did not run")
		}
	})
}

func keepsItsShell(t *testing.T, a *agenttest.Agent, inTmux bool) {
	steps := []agenttest.Step{
		a.Shell("touch ran; kill -9 $$"), // under tmux, the pane is yet to open
		a.Shell("P=$PPID; S=$$; echo $$ > shell.pid; echo $TMUX > tmux; echo " + a.RuntimePID() + " > runtime.pid"),
		a.Shell("touch ran; kill $P"),
		a.Shell("touch ran; kill -9 $S"),
		a.Shell("touch ran; exit"),
		a.Shell("C-d"),
		a.Shell("(exit 3); sh -c exit; touch harmless; bash --norc"),
		a.Shell("touch ran; kill -9 $PPID"),
		a.Shell("exit"), // which ends only the nested shell
		a.Shell("echo $$ > last.pid"),
	}
	refused := []int{0, 2, 3, 4, 5, 7}
	if !inTmux { // there, every call first interrupts what is running
		python := a.ShellCall("python3 -qi -c 'import os'")
		python.Args["timeout"] = 1
		steps = append(steps, agenttest.Fixed(python), func([]string) agenttest.Call {
			input := a.ShellCall("os.kill(" + read(a, "runtime.pid") + ", 9)")
			input.Args["is_input"] = true
			return input
		})
		refused = append(refused, len(steps)-1)
	}
	results := a.Finish(steps...)
	for i, result := range results {
		if strings.Contains(result, "Blocked: ") != slices.Contains(refused, i) {
			t.Errorf("call %d gave: %s", i, result)
		}
	}
	expect(t, "the first refusal", results[0], "the shell that this agent keeps")
	expect(t, "the refusal of exit", results[4], " "+read(a, "shell.pid")+" ")
	if exists(a, "ran") || !exists(a, "harmless") || read(a, "last.pid") != read(a, "shell.pid") || (read(a, "tmux") != "") != inTmux {
		t.Errorf("the shell was %s and is %s, in tmux %q", read(a, "shell.pid"), read(a, "last.pid"), read(a, "tmux"))
	}
}
