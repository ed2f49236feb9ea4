//go:build linux || windows

package retry_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/guard"
	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// A cleanUp is a command that is refused, and that is only ever a string for the guard.
type cleanUp struct {
	kind    string
	dialect guard.Dialect
	command string
}

// A desk is an agent with a project, beside the processes of others.
type desk struct {
	root    string
	project string
	env     []string
	agent   *agent
	spared  []int
	guard   *guard.Guard
}

// An agent is a stand-in for Claude Code.
type agent struct {
	pid     int
	orders  *json.Encoder
	replies *json.Decoder
}

func newDesk(t *testing.T, env []string, files map[string]string) *desk {
	d := &desk{root: t.TempDir()}
	d.project = filepath.Join(d.root, "shop")
	for _, dir := range []string{"home", "bin", "shop/.git", "blog/.git", "thesis"} {
		testenv.Must(t, os.MkdirAll(filepath.Join(d.root, dir), 0o700))
	}
	for name, text := range files {
		file := filepath.Join(d.root, name)
		testenv.Must(t, os.MkdirAll(filepath.Dir(file), 0o700))
		testenv.Must(t, os.WriteFile(file, []byte(text), 0o700))
	}
	home := filepath.Join(d.root, "home")
	d.env = slices.Concat(env, []string{"HOME=" + home, "USERPROFILE=" + home, portVar + "=3000"})
	d.guard = guard.New(guard.Options{Profiles: hooks.Profiles(), ConfigDir: home, LogDir: home})
	return d
}

// command prepares a process of the test's own, which is a stand-in if it has a part.
func (d *desk) command(dir, part string, argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = filepath.Join(d.root, dir)
	cmd.Env = slices.Concat(d.env, []string{partVar + "=" + part})
	setApart(cmd)
	return cmd
}

func start(t *testing.T, cmd *exec.Cmd) {
	testenv.Must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
}

func (d *desk) startAgent(t *testing.T, dir, node, prompt string) *agent {
	cmd := d.command(dir, "runtime", node, "/opt/@anthropic-ai/claude-code/cli.js", prompt)
	input, err := cmd.StdinPipe()
	testenv.Must(t, err)
	output, err := cmd.StdoutPipe()
	testenv.Must(t, err)
	start(t, cmd)
	d.spared = append(d.spared, cmd.Process.Pid)
	return &agent{cmd.Process.Pid, json.NewEncoder(input), json.NewDecoder(output)}
}

// run has the agent run a command, and returns its output.
func (a *agent) run(t *testing.T, cmd *exec.Cmd) (output string) {
	testenv.Must(t, a.orders.Encode(order{Argv: cmd.Args, Env: cmd.Env, Dir: cmd.Dir}))
	testenv.Must(t, a.replies.Decode(&output))
	return output
}

// awaitPID returns the PID that a stand-in announces, or zero.
func (d *desk) awaitPID(file string) (pid int) {
	eventually(func() bool {
		text, _ := os.ReadFile(filepath.Join(d.root, file))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid != 0
	})
	return pid
}

func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func isAlive(pid int) bool {
	p := topology.Live(topology.Options{RuntimePID: os.Getpid()}).Get(pid)
	return p != nil && !p.IsDead()
}

// awaitServer returns the PID of the server that a clean-up is for, and sees to it that it ends with the test.
func (d *desk) awaitServer(t *testing.T) int {
	pid := d.awaitPID("shop/server.pid")
	if pid == 0 {
		t.Fatal("the server did not start")
	}
	server, err := os.FindProcess(pid)
	testenv.Must(t, err)
	t.Cleanup(func() {
		_ = server.Kill()
		_ = server.Release()
		eventually(func() bool { return !isAlive(pid) })
		for _, file := range []string{"server.pid", "restarted.pid", "client.pid"} {
			os.Remove(filepath.Join(d.project, file))
		}
	})
	return pid
}

// retryOf returns the retry for a clean-up, once it is sure that it kills by PID alone, and nothing that is spared.
func (d *desk) retryOf(t *testing.T, c cleanUp) string {
	request := guard.Request{Text: c.command, Dialect: c.dialect, Dir: d.project, Runtime: "claude-code", RuntimePID: d.agent.pid, OwnGroup: true}
	request.Env = map[string]string{}
	for _, variable := range d.env {
		name, value, _ := strings.Cut(variable, "=")
		request.Env[name] = value
	}
	refused := d.guard.Check(t.Context(), request)
	if !refused.Denied() || refused.Retry == "" || !strings.Contains(refused.Reason, refused.Retry) {
		t.Fatalf("%s, with the retry %q:\n%s", refused.Verdict, refused.Retry, refused.Reason)
	}
	if regexp.MustCompile(`(?i)pkill|killall|fuser|xargs|-Name|/IM|kill[^;&|\n]* (-1|0|\$[^!])`).MatchString(refused.Retry) {
		t.Fatalf("%q may kill by other means than a PID", refused.Retry)
	}
	request.Text = refused.Retry
	checked := d.guard.Check(t.Context(), request)
	for _, effect := range checked.Effects {
		mayStray := func(target guard.Target) bool { return target.Swept || slices.Contains(d.spared, target.PID) }
		if checked.Denied() || effect.Selector.Kind != model.ByPID || !effect.Resolved || slices.ContainsFunc(effect.Targets, mayStray) {
			t.Fatalf("%q is not safe to run: %+v", refused.Retry, effect)
		}
	}
	t.Logf("%s  =>  %s", c.command, refused.Retry)
	return refused.Retry
}

// finishes runs a retry, and expects the server to be gone, its successor to have had the port, and all others to live.
func (d *desk) finishes(t *testing.T, server int, retry *exec.Cmd, others ...int) {
	output := d.agent.run(t, retry)
	if !eventually(func() bool { return !isAlive(server) }) {
		t.Fatalf("the server lives: %s", output)
	}
	successor := d.awaitPID("shop/restarted.pid")
	if successor == 0 {
		t.Errorf("the rest of the command did not run: %s", output)
	}
	eventually(func() bool { return !isAlive(successor) })
	for _, pid := range slices.Concat(d.spared, others) {
		if !isAlive(pid) {
			t.Errorf("process %d has ended", pid)
		}
	}
}
