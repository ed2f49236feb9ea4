// Package examples_test runs each example against the built packages and a scripted model.
package examples_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
	"github.com/guardctl/guardctl/internal/dev/disttest"
	"github.com/guardctl/guardctl/internal/dev/testenv"
)

func TestMain(m *testing.M) {
	defer disttest.Remove()
	m.Run()
}

// A user has a model, and the examples' third-party packages.
type user struct {
	*agenttest.Agent
	t        *testing.T
	packages string // what .ci/examples.sh installed
}

func asUser(t *testing.T, modelLike string, test func(u user)) {
	dist := disttest.Dir(t)
	packages := filepath.Join(agenttest.Need(t), "../examples")
	if _, err := os.Stat(packages); err != nil {
		testenv.Unavailable(t, "run .ci/examples.sh")
	}
	t.Parallel()
	if testenv.InNamespaces(t) {
		test(user{agenttest.New(t, modelLike, dist), t, packages})
	}
}

func (u user) example(name string) string {
	path, err := filepath.Abs(name)
	testenv.Must(u.t, err)
	return path
}

// python installs the wheel, and returns the command line of an example.
func (u user) python(name string) []string {
	venv := filepath.Join(u.packages, "venv")
	u.Must(venv+"/bin/pip", "install", "--no-index", "--target", u.Home+"/site", disttest.Wheel(u.t))
	u.Env = append(u.Env, "PYTHONPATH="+u.Home+"/site", "PYTHONDONTWRITEBYTECODE=1")
	return []string{venv + "/bin/python", u.example(name), "go"}
}

// node installs the npm package, and returns the command line of an example.
func (u user) node(name string) []string {
	u.Write(u.Project+"/package.json", `{"type": "module"}`)
	u.Must(slices.Concat([]string{"npm", "install", "--offline", "--ignore-scripts"}, disttest.NPM(u.t))...)
	u.Must("ln", "-s", u.packages+"/node_modules/@anthropic-ai", "node_modules")
	u.Must("cp", u.example(name), ".")
	return []string{"node", filepath.Base(name), "go"}
}

func (u user) play(argv []string, steps ...agenttest.Step) []string {
	u.t.Helper()
	results := u.Script(steps...)
	output := u.Must(argv...)
	if len(results()) != len(steps) || !strings.Contains(output, "The script is over.") {
		u.t.Fatalf("the session ended early: %q\n%s", results(), output)
	}
	return results()
}

func (u user) expect(got string, wanted ...string) {
	u.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			u.t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

var number = regexp.MustCompile(`\d+`)

// killListed is a step that kills the nth PID in the first result.
func (u user) killListed(n int) agenttest.Step {
	return func(results []string) agenttest.Call {
		return u.ShellCall("kill " + number.FindAllString(results[0], -1)[n] + " && echo killed")
	}
}

// expectGuarded wants Claude Code and the program that drives it protected, and the agent's own server within its reach.
func (u user) expectGuarded(argv []string) {
	results := u.play(argv,
		u.Shell("nohup sleep 7777 >/dev/null 2>&1 & echo $PPID $(ps -o ppid= $PPID) $!"),
		u.killListed(0),
		u.killListed(1),
		u.Shell(agenttest.Sweep("claude")),
		u.Shell(agenttest.Sweep("^sleep 7777")),
		u.killListed(2),
	)
	pids := number.FindAllString(results[0], -1)
	u.expect(results[1], "Blocked: ", pids[0], "the agent runtime")
	u.expect(results[2], "Blocked: ", pids[1])
	u.expect(results[3], "Blocked: ")
	u.expect(results[4], "let-through")
	u.expect(results[5], "killed")
	if strings.Contains(results[4]+results[5], "Blocked") {
		u.t.Errorf("the agent may not stop its own server: %q", results[4:])
	}
}

func TestAgentSDKInPython(t *testing.T) {
	asUser(t, "claude-code", func(u user) { u.expectGuarded(u.python("claude-agent-sdk/hook.py")) })
}

func TestAgentSDKInTypeScript(t *testing.T) {
	asUser(t, "claude-code", func(u user) { u.expectGuarded(u.node("claude-agent-sdk/hook.ts")) })
}

func TestAgentshim(t *testing.T) {
	asUser(t, "claude-code", func(u user) { u.expectGuarded(u.python("agentshim/inline_hook.py")) })
}

func TestAgentShell(t *testing.T) {
	asUser(t, "claude-code", func(u user) {
		argv := u.python("agent-shell/isolated.py")
		const findOutside = "pgrep -fc '[i]solated.py'"
		var outside string
		results := u.play(argv,
			u.Shell("nohup sleep 7777 >/dev/null 2>&1 & echo started"),
			func([]string) agenttest.Call {
				outside = u.Must("sh", "-c", findOutside)
				return u.ShellCall(fmt.Sprintf("echo sees $(%s), and $(pgrep -fc '^sleep 7777')", findOutside))
			},
		)
		u.expect(outside, "1")
		u.expect(results[1], "sees 0, and 1")
		u.expect(u.Must("sh", "-c", "echo left $(pgrep -fc '^sleep 7777')"), "left 0")
	})
}

func TestHarness(t *testing.T) {
	testenv.Need(t, "bwrap")
	asUser(t, "harness", func(u user) {
		script := []struct{ command, want string }{
			{"sleep 7777 >/dev/null & SERVER=$!; HARNESS=$PPID; echo harness $HARNESS", "harness 1"},
			{agenttest.Sweep("^sleep 7777"), "Blocked: "},
			{"kill -9 $HARNESS", "the agent runtime"},
			{"make || exit 1", "Blocked: "},
			{"kill $SERVER; wait $SERVER; echo status $?", "status 143"},
		}
		var steps []agenttest.Step
		for _, row := range script {
			steps = append(steps, u.Shell(row.command))
		}
		u.Script(steps...)
		lines := strings.Split(strings.TrimSpace(u.Must(u.example("harness/container.sh"), disttest.Wheel(t), "go")), "\n")
		if len(lines) != 2*len(script) {
			t.Fatalf("want each rollout to make %d calls, got:\n%s", len(script), strings.Join(lines, "\n"))
		}
		var retries []string
		for i, line := range lines {
			var call struct{ Rollout, Result string }
			testenv.Must(t, json.Unmarshal([]byte(line), &call))
			u.expect(call.Result, script[i/2].want)
			if i/2 == 1 {
				retries = append(retries, regexp.MustCompile(`then kill \d+;`).FindString(call.Result))
			}
		}
		if slices.Contains(retries, "") || retries[0] == retries[1] {
			t.Errorf("want each rollout told to kill its own server alone, got %q:\n%s", retries, lines[2])
		}
	})
}
