package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/ledger"
)

// A watched runtime is started plainly after `install`. The fields are where it departs from the rest.
type watched struct {
	lateNotes bool // a note comes only with the result of the next command
	noStart   bool // it raises no start event
	endsTasks bool // its background commands die with it, watcher or none
	atTurnEnd bool // a note comes only when the model stops
	timeoutMs int  // for a runtime that waits out the timeout of a command whose shell was killed
}

var watchedRuntimes = map[string]watched{
	"claude-code": {}, "gemini": {}, "copilot": {}, "qwen": {}, "grok": {},
	"codex": {endsTasks: true},
	"droid": {lateNotes: true},

	"pi": {}, "cline": {}, "code-puppy": {}, "hermes": {}, "opencode@2": {}, "kilo": {},
	"opencode":  {lateNotes: true, timeoutMs: 15_000},
	"openhands": {atTurnEnd: true},
}

const (
	// pastTheLimit takes 96 MiB, and ends by itself if nothing stops it.
	pastTheLimit = `python3 -c 'import time; held = b"x" * (96 << 20); time.sleep(60)' && touch outlasted`
	smallLimit   = "[limits]\nmemory = \"64MiB\"\n"
	stopNote     = "guardctl stopped"
	earlierDeath = "guardctl why earlier"
)

// TestWatched does all in one session, since runtimes are slow to start.
func TestWatched(t *testing.T) {
	forEach(t, slices.Sorted(maps.Keys(watchedRuntimes)), func(t *testing.T, runtime string, a *agenttest.Agent) {
		traits := watchedRuntimes[a.Name]
		book := ledger.Ledger{Dir: filepath.Join(a.Home, ".local", "state", "guardctl")}
		recordEarlierDeath(t, book, a.Project)
		addLingeringMCPServer(t, a)
		a.Write(filepath.Join(a.Home, ".config", "guardctl", "config.toml"), smallLimit)
		a.Must("guardctl", "install", runtime)

		greedy := a.ShellCall(pastTheLimit)
		if traits.timeoutMs != 0 {
			greedy.Args["timeout"] = traits.timeoutMs
		}
		var heardAtOnce string
		var killed time.Time
		steps := []agenttest.Step{
			startTask(a, traits),
			a.Shell("echo " + a.RuntimePID() + " > runtime.pid; until [ -s helper.pid ] && [ -s task.pid ]; do sleep 0.1; done"),
			agenttest.Fixed(greedy),
			func([]string) agenttest.Call {
				heardAtOnce = a.Heard()
				return a.ShellCall("echo the last command")
			},
			func([]string) agenttest.Call {
				killed = killRuntime(t, a)
				return a.ShellCall("true")
			},
		}
		if traits.atTurnEnd {
			steps = slices.Insert(steps, 3, agenttest.EndTurn)
		}
		session := a.Run(steps...)
		if killed.IsZero() {
			t.Fatalf("the session ended early: %q\n%s", session.Results, session.Output)
		}
		if exists(a, "outlasted") || strings.Count(a.Heard(), stopNote) != 1 || !traits.lateNotes && !strings.Contains(heardAtOnce, stopNote) {
			t.Errorf("the job was not stopped, or the model was not told once and in time: %q\n%s", session.Results, a.Must("guardctl", "log"))
		}
		if !traits.noStart && strings.Count(a.Heard(), earlierDeath) != 1 {
			t.Errorf("the model was told of the earlier death %d times", strings.Count(a.Heard(), earlierDeath))
		}
		expectAftermath(t, a, killed)
		ended := book.Reader()(model.SessionQuery{PID: pidIn(a, "runtime.pid")})
		if len(ended) != 1 || !traits.noStart && ended[0].Announced == "" {
			t.Fatalf("the ledger has %+v", ended)
		}
		expect(t, "why", a.Must("guardctl", "why"), ended[0].ResumeID(), "echo the last command")
	})
}

// startTask prefers the runtime's own background command, which is a child of the runtime like the MCP server.
func startTask(a *agenttest.Agent, traits watched) agenttest.Step {
	const task = "sh -c 'echo $$ > task.pid; exec sleep 300'"
	background := extras[a.Name].background
	if background == nil || traits.endsTasks {
		return a.Shell("setsid -f " + task + " >/dev/null 2>&1; until [ -s task.pid ]; do sleep 0.1; done")
	}
	call := a.ShellCall(task)
	maps.Copy(call.Args, background)
	return agenttest.Fixed(call)
}

func recordEarlierDeath(t *testing.T, book ledger.Ledger, dir string) {
	earlier := model.Session{Runtime: "claude-code", PID: 4_000_000, Birth: 1, Dir: dir, Conversations: []string{"earlier"}}
	key := ledger.Key{PID: earlier.PID, Birth: earlier.Birth, Conversation: earlier.ID()}
	testenv.Must(t, book.Note(ledger.Call{Key: key, Describe: func() model.Session { return earlier }}))
	book.NoteDeath(earlier, model.Death{Time: time.Now(), Signal: "KILL"})
}

// addLingeringMCPServer adds one that stays when its input ends, as many do.
func addLingeringMCPServer(t *testing.T, a *agenttest.Agent) {
	addMCPServer(a, a.Name)
	server, _ := filepath.Abs("testdata/mcp_server.mjs")
	lingering := filepath.Join(a.Home, "lingering.mjs")
	a.Write(lingering, "setInterval(() => {}, 1000);\nawait import("+strconv.Quote(server)+");\n")
	path := filepath.Join(a.Home, extras[a.Name].file)
	settings, err := os.ReadFile(path)
	testenv.Must(t, err)
	a.Write(path, strings.Replace(string(settings), server, lingering, 1))
}

func pidIn(a *agenttest.Agent, file string) int {
	pid, _ := strconv.Atoi(read(a, file))
	return pid
}

// killRuntime returns the time of the kill, or zero if there was none.
func killRuntime(t *testing.T, a *agenttest.Agent) time.Time {
	if !isRunning(read(a, "helper.pid")) {
		t.Error("the MCP server ended before its runtime")
	}
	if pid := pidIn(a, "runtime.pid"); pid <= 1 || syscall.Kill(pid, syscall.SIGKILL) != nil {
		return time.Time{}
	}
	return time.Now()
}

// expectAftermath only logs how long each part took, since the machine may be busy.
func expectAftermath(t *testing.T, a *agenttest.Agent, killed time.Time) {
	await := func(what string, isGone func() bool) {
		for !isGone() {
			if time.Since(killed) > time.Minute {
				t.Fatalf("%s still runs:\n%s", what, a.Must("ps", "-ef"))
			}
			time.Sleep(50 * time.Millisecond)
		}
		t.Logf("%s was gone after %v", what, time.Since(killed))
	}
	await("the MCP server", func() bool { return !isRunning(read(a, "helper.pid")) })
	await("guardctl", func() bool {
		pids, _ := a.Command("pgrep", "-x", "guardctl|guardhook").Output()
		return !slices.ContainsFunc(strings.Fields(string(pids)), isRunning)
	})
	if !isRunning(read(a, "task.pid")) {
		t.Error("the task was ended too")
	}
}
