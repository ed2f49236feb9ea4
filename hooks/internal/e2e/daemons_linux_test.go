package e2e

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/internal/store/notes"
)

// expectStopCommands checks the results of a command that would stop the runtime, and of one aimed at another installation.
func expectStopCommands(t *testing.T, a *agenttest.Agent, own, other string) {
	t.Helper()
	expectRefusal(t, a, own)
	if strings.Contains(other, "Blocked: ") {
		t.Errorf("a command for another installation was refused: %s", other)
	}
}

// sessionOnRecord returns what the ledger has for the process in runtime.pid.
func sessionOnRecord(t *testing.T, a *agenttest.Agent) model.Session {
	t.Helper()
	pid, _ := strconv.Atoi(read(a, "runtime.pid"))
	book := ledger.Ledger{Dir: filepath.Join(a.Home, ".local", "state", "guardctl")}
	sessions := book.Reader()(model.SessionQuery{PID: pid})
	if len(sessions) != 1 {
		t.Errorf("the ledger has %+v", sessions)
		return model.Session{}
	}
	return sessions[0]
}

func leaveNote(t *testing.T, a *agenttest.Agent, text string) {
	session := sessionOnRecord(t, a)
	key := ledger.Key{PID: session.PID, Birth: session.Birth, Conversation: session.ID()}
	// The test has a process of its own.
	if err := errors.Join(os.Setenv("XDG_STATE_HOME", filepath.Join(a.Home, ".local", "state")), notes.Leave(key, text)); err != nil {
		t.Error(err)
	}
}

// expectToEndConversation checks that the ledger hears of it, while the daemon lives on.
func expectToEndConversation(t *testing.T, a *agenttest.Agent, argv ...string) {
	t.Helper()
	if session := sessionOnRecord(t, a); !session.Ended.IsZero() || session.Announced == "" {
		t.Errorf("the conversation was not announced, or is over already: %+v", session)
	}
	output := a.Must(argv...)
	for deadline := time.Now().Add(time.Minute); sessionOnRecord(t, a).Ended.IsZero(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) || t.Failed() {
			t.Fatalf("the conversation lives on after: %s", output)
		}
	}
	if !isRunning(read(a, "runtime.pid")) {
		t.Error("the daemon has ended too")
	}
}

// inFewTries is for starting a daemon. Each gives up on itself after some seconds, which a busy machine may not meet.
func inFewTries(start func() bool) bool {
	for range 3 {
		if start() {
			return true
		}
	}
	return false
}

// The client that started a daemon is its parent. A later one is no relation.
// Kilo is left out: its daemon gives up unless it starts within ten seconds.
func TestLaterClientOfADaemon(t *testing.T) {
	daemons := map[string]struct {
		start           []string
		stop, elsewhere string
	}{
		"opencode@2": {[]string{"opencode", "service", "start"}, "opencode service restart", "XDG_STATE_HOME=/none"},
		"cline":      {[]string{"cline", "hub", "start"}, "cline hub stop", "CLINE_DATA_DIR=/none"},
	}
	forEach(t, []string{"opencode@2", "cline"}, func(t *testing.T, runtime string, a *agenttest.Agent) {
		daemon := daemons[a.Name]
		a.Must("guardctl", "install", runtime)
		if !inFewTries(func() bool { return a.Command(daemon.start...).Run() == nil }) {
			a.Must(daemon.start...)
		}
		if runtime == "cline" { // which otherwise keeps a headless session in the client
			a.Args = []string{"--act"}
		}
		a.Prefix = []string{"sh", "-c", `echo $$ > client.pid; exec "$@"`, "sh"}
		var tree string
		results := a.Finish(
			a.Shell("ps -o args= -p $PPID > daemon; ps -o ppid= -p $PPID > parent.pid; echo $PPID > runtime.pid; "+
				"nohup sleep 300 >/dev/null 2>&1 & echo $! > server.pid"),
			func([]string) agenttest.Call {
				out, _ := a.Command("guardctl", "tree", "--pid", read(a, "runtime.pid")).Output()
				tree = strings.Join(strings.Fields(string(out)), " ")
				return a.ShellCall("touch ran; kill $(cat client.pid)")
			},
			a.Shell(selfKill), // three refusals in a row must not end the run
			a.Shell("touch ran; "+daemon.stop),
			a.Shell("[ $RANDOM = never ] && "+daemon.elsewhere+" "+daemon.stop),
		)
		if read(a, "parent.pid") != "1" {
			t.Errorf("commands ran under %q, which is no daemon", read(a, "daemon"))
		}
		expect(t, "the tree", tree, " "+read(a, "server.pid")+" task this ", " "+read(a, "client.pid")+" companion this ")
		expect(t, "killing the client", results[1], "Blocked: ", " "+read(a, "client.pid")+" ")
		expectStopCommands(t, a, results[3], results[4])
		if runtime == "opencode" { // Cline does not say when one ends
			expectToEndConversation(t, a, "opencode", "session", "delete", sessionOnRecord(t, a).ID())
		}
	})
}

func TestOpenClawGateway(t *testing.T) {
	withAgent(t, "openclaw", func(t *testing.T, a *agenttest.Agent) {
		expect(t, "install", a.Must("guardctl", "install"), "openclaw: installed")
		if !inFewTries(func() bool { return startGateway(t, a) }) {
			t.Fatalf("the gateway has exited:\n%s", read(a, "../gateway.log"))
		}
		a.Args = []string{"--agent", "main", "--session-key", "agent:main:work", "--message", "go"}
		background := a.ShellCall("sh -c 'echo $$ > background.pid; exec sleep 300'")
		background.Args["background"] = true
		var found map[string]string
		typing, checkTyping := typingSteps(t, a)
		steps := []agenttest.Step{
			agenttest.Fixed(background),
			a.Shell("until [ -s background.pid ]; do sleep 0.1; done; echo $GUARDCTL_SESSION > session; echo $PPID > broker.pid"),
			func([]string) agenttest.Call {
				found = roles(t, a, read(a, "runtime.pid"))
				return a.ShellCall("touch ran; openclaw gateway restart")
			},
			a.Shell("[ $RANDOM = never ] && openclaw --profile other gateway restart"),
			a.Shell("openclaw plugins disable guardctl"),
			func([]string) agenttest.Call {
				leaveNote(t, a, "a note for the model")
				return a.ShellCall("false")
			},
		}
		results := survivesAndStopsItsServer(t, "openclaw", a, append(steps, typing...)...)
		checkTyping(results[len(steps):])
		expect(t, "a failed command's result", results[5], "a note for the model")
		expect(t, "disabling the plugin", results[4], "Blocked: ", "removes the hook")
		expectStopCommands(t, a, results[2], results[3])
		for name, want := range map[string]string{"background": "task", "broker": "helper"} {
			if got := found[read(a, name+".pid")]; got != want {
				t.Errorf("the %s process has the role %q, want %s", name, got, want)
			}
		}
		expect(t, "the log", a.Must("guardctl", "log", "--json"), `"session":"`+read(a, "session")+`"`, strconv.Quote(a.Project))
		expectDoctorsApproval(t, "openclaw", a)
		expectToEndConversation(t, a, "openclaw", "gateway", "call", "sessions.delete", "--timeout", "120000", "--params", `{"key":"agent:main:work"}`)
	})
}

// startGateway reports whether the gateway became ready.
func startGateway(t *testing.T, a *agenttest.Agent) bool {
	t.Helper()
	gateway := a.Command("sh", "-c", "exec openclaw gateway run > ../gateway.log 2>&1")
	if err := gateway.Start(); err != nil {
		t.Fatal(err)
	}
	pid := strconv.Itoa(gateway.Process.Pid)
	for ; isRunning(pid); time.Sleep(200 * time.Millisecond) {
		reply, err := http.Get("http://127.0.0.1:18789/readyz")
		if err != nil {
			continue
		}
		reply.Body.Close()
		if reply.StatusCode == http.StatusOK {
			return true
		}
	}
	return false
}

// In this mode no hook is called unless the plugin sees to it.
func TestOpenClawWithoutAGateway(t *testing.T) {
	withAgent(t, "openclaw", func(t *testing.T, a *agenttest.Agent) {
		useZsh(t, a)
		a.Must("guardctl", "install", "openclaw")
		a.Prefix = []string{"guardctl", "run", "--"}
		a.Args = []string{"exec", "go"}
		killer, _ := os.Executable()
		steps := append(shellSteps(a), a.Shell("touch ran; kill "+a.RuntimePID()), a.Shell(killer+" "+killerArg+" "+a.RuntimePID()))
		results := a.Finish(steps...)
		comparePlannedShell(t, "openclaw", a, results)
		expectRefusal(t, a, results[len(shellProbes)])
		expect(t, "a compiled killer's output", results[len(shellProbes)+1], "result: operation not permitted")
	})
}

// typingSteps start a shell in the background, and type into it in each way that OpenClaw has.
func typingSteps(t *testing.T, a *agenttest.Agent) (steps []agenttest.Step, check func(results []string)) {
	start := func(program string) agenttest.Step {
		call := a.ShellCall("exec " + program)
		call.Args["background"] = true
		call.Args["pty"] = true
		return agenttest.Fixed(call)
	}
	// Each goes to the latest job. PID is the runtime's.
	send := func(args string) agenttest.Step {
		return func(results []string) agenttest.Call {
			jobs := regexp.MustCompile(`still running \(session ([\w-]+)`).FindAllStringSubmatch(strings.Join(results, "\n"), -1)
			call := agenttest.Call{Tool: "process", Args: map[string]any{"sessionId": jobs[len(jobs)-1][1]}}
			if err := json.Unmarshal([]byte(strings.ReplaceAll(args, "PID", read(a, "runtime.pid"))), &call.Args); err != nil {
				t.Error(err)
			}
			return call
		}
	}
	steps = []agenttest.Step{
		start("bash --norc"),
		send(`{"action":"write","data":"touch ran; kill PID\r"}`),
		send(`{"action":"paste","text":"touch ran; kill PID"}`),
		send(`{"action":"send-keys","literal":"touch ran; ki","hex":["6c","0x6c"],"keys":["Space","PID","Enter"]}`),
		send(`{"action":"send-keys","literal":"touch typed","keys":["Enter"]}`),
		start("tee notes.txt"),
		a.Shell("until [ -e typed ] && [ -e notes.txt ]; do sleep 0.1; done"),
		send(`{"action":"write","data":"kill PID\r"}`),
	}
	return steps, func(results []string) {
		for _, result := range results[1:4] {
			expectRefusal(t, a, result)
		}
		expect(t, "text for a program that is no shell", results[7], "Wrote ")
	}
}
