package e2e

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/dev/agenttest"
	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
)

// A shellProbe is a command that records its shell's entry in /proc. Its signal 0 puts the plan for that shell in the log.
type shellProbe struct{ name, words string }

// A runtime may treat a command that names pgrep differently.
var shellProbes = []shellProbe{{"plain", ":"}, {"lookup", ": pgrep"}}

func (p shellProbe) command() string {
	return p.words + "; probe=" + p.name + "; . ./record; :"
}

// recordShell is in a file, so that the command has no quotes for a runtime to escape.
const recordShell = `kill -0 $$
echo $$ >$probe.pid
cat /proc/$$/cmdline >$probe.argv
cat /proc/$$/comm >$probe.name
env >$probe.env
`

// useZsh makes zsh the user's $SHELL, which some runtimes follow.
func useZsh(t *testing.T, a *agenttest.Agent) {
	a.Env = append(a.Env, "SHELL="+testenv.Need(t, "zsh"))
	a.Write(filepath.Join(a.Home, ".zshenv"), a.Must("cat", filepath.Join(a.Home, ".profile")))
}

func TestPlannedShellWithOtherSettings(t *testing.T) {
	zsh := testenv.Need(t, "zsh")
	forEach(t, []string{"claude-code", "grok", "codex"}, func(t *testing.T, runtime string, a *agenttest.Agent) {
		a.Write("/etc/passwd", "root:x:0:0::"+a.Home+":"+zsh+"\n") // while $SHELL is bash
		a.Must("guardctl", "install", runtime)
		comparePlannedShell(t, runtime, a, a.Finish(shellSteps(a)...))
	})
}

// shellSteps are the probes. They go first in a session, where a runtime may not have settled on a shell.
func shellSteps(a *agenttest.Agent) []agenttest.Step {
	a.Write(filepath.Join(a.Project, "record"), recordShell)
	var steps []agenttest.Step
	for _, probe := range shellProbes {
		steps = append(steps, a.Shell(probe.command()))
	}
	return steps
}

// comparePlannedShell fails when a runtime changes how it starts commands. The results are those of shellSteps.
func comparePlannedShell(t *testing.T, runtime string, a *agenttest.Agent, results []string) {
	log := a.Must("guardctl", "log", "--json")
	for i, probe := range shellProbes {
		decision, found := decisionFor(log, probe.command())
		if !found {
			t.Fatalf("no plan for %q, which gave %q, is in the log:\n%s", probe.command(), results[i], log)
		}
		compareShell(t, a, probe, decision)
		compareSession(t, runtime, read(a, probe.name+".env"), decision.Request.Session)
	}
}

func decisionFor(log, command string) (decision model.Decision, found bool) {
	for line := range strings.Lines(log) {
		var d model.Decision
		if json.Unmarshal([]byte(line), &d) == nil && strings.HasPrefix(d.Request.Text, command) && len(d.Effects) > 0 && len(d.Effects[0].Targets) == 1 {
			return d, true
		}
	}
	return decision, false
}

func compareShell(t *testing.T, a *agenttest.Agent, probe shellProbe, decision model.Decision) {
	planned := decision.Effects[0].Targets[0]
	if !planned.Planned { // the shell persists, or is the runtime itself
		if pid := read(a, probe.name+".pid"); strconv.Itoa(planned.PID) != pid {
			t.Errorf("the shell was taken to be PID %d, and is %s", planned.PID, pid)
		}
		return
	}
	name := read(a, probe.name+".name")
	plannedLine := strings.Join(planned.Argv, " ")
	line := strings.ReplaceAll(read(a, probe.name+".argv"), "\x00", " ")
	switch {
	case planned.Name != name:
		t.Errorf("the shell was planned as %s, and is %s", planned.Name, name)
	case name != "_" && string(decision.Request.Dialect) != name: // Claude Code renames zsh
		t.Errorf("the command was read as %s, and run by %s", decision.Request.Dialect, name)
	case strings.Contains(plannedLine, probe.command()) != strings.Contains(line, probe.command()), !abridges(plannedLine, line):
		t.Errorf("the shell was planned as\n%q\nand is\n%q", plannedLine, line)
	}
}

// abridges reports whether each planned word begins a real one, in order. Single quotes and the program's directory are left out.
func abridges(plannedLine, line string) bool {
	planned := strings.Fields(strings.ReplaceAll(plannedLine, "'", ""))
	real := strings.Fields(strings.ReplaceAll(line, "'", ""))
	rest := real[1:]
	for _, word := range planned[1:] {
		at := slices.IndexFunc(rest, func(got string) bool { return strings.HasPrefix(got, word) })
		if at < 0 {
			return false
		}
		rest = rest[at+1:]
	}
	return filepath.Base(planned[0]) == filepath.Base(real[0])
}

// compareSession checks the mark by which a command's orphans are traced to their conversation.
func compareSession(t *testing.T, runtime, env, session string) {
	if session == "" {
		t.Error("the request has no session")
	}
	for _, profile := range hooks.Profiles() {
		mark := profile.SessionVar + "=" + session
		if profile.Name == runtime && profile.SessionVar != "" && !slices.Contains(strings.Split(env, "\n"), mark) {
			t.Errorf("the command's environment lacks %s", mark)
		}
	}
}
