package e2e

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
)

// expectStopCommands checks the results of a command that would stop the runtime, and of one aimed at another installation.
func expectStopCommands(t *testing.T, a *agenttest.Agent, own, other string) {
	t.Helper()
	expectRefusal(t, a, own)
	if strings.Contains(other, "Blocked: ") {
		t.Errorf("a command for another installation was refused: %s", other)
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
		results := a.Finish(
			a.Shell("ps -o args= -p $PPID > daemon; ps -o ppid= -p $PPID > parent.pid"),
			a.Shell("touch ran; kill $(cat client.pid)"),
			a.Shell(selfKill), // three refusals in a row must not end the run
			a.Shell("touch ran; "+daemon.stop),
			a.Shell("[ $RANDOM = never ] && "+daemon.elsewhere+" "+daemon.stop),
		)
		if read(a, "parent.pid") != "1" {
			t.Errorf("commands ran under %q, which is no daemon", read(a, "daemon"))
		}
		expect(t, "killing the client", results[1], "Blocked: ", " "+read(a, "client.pid")+" ")
		expectStopCommands(t, a, results[3], results[4])
	})
}

func TestOpenClawGateway(t *testing.T) {
	withAgent(t, "openclaw", func(t *testing.T, a *agenttest.Agent) {
		expect(t, "install", a.Must("guardctl", "install"), "openclaw: installed")
		if !inFewTries(func() bool { return startGateway(t, a) }) {
			t.Fatalf("the gateway has exited:\n%s", read(a, "../gateway.log"))
		}
		a.Args = []string{"--agent", "main", "--message", "go"}
		background := a.ShellCall("sh -c 'echo $$ > background.pid; exec sleep 300'")
		background.Args["background"] = true
		var found map[string]string
		results := survivesAndStopsItsServer(t, "openclaw", a,
			agenttest.Fixed(background),
			a.Shell("until [ -s background.pid ]; do sleep 0.1; done; echo $GUARDCTL_SESSION > session; echo $PPID > broker.pid"),
			func([]string) agenttest.Call {
				found = roles(t, a, read(a, "runtime.pid"))
				return a.ShellCall("touch ran; openclaw gateway restart")
			},
			a.Shell("[ $RANDOM = never ] && openclaw --profile other gateway restart"),
			a.Shell("openclaw plugins disable guardctl"),
		)
		expect(t, "disabling the plugin", results[4], "Blocked: ", "removes the hook")
		expectStopCommands(t, a, results[2], results[3])
		for name, want := range map[string]string{"background": "task", "broker": "helper"} {
			if got := found[read(a, name+".pid")]; got != want {
				t.Errorf("the %s process has the role %q, want %s", name, got, want)
			}
		}
		expect(t, "the log", a.Must("guardctl", "log", "--json"), `"session":"`+read(a, "session")+`"`, strconv.Quote(a.Project))
		expectDoctorsApproval(t, "openclaw", a)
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

// In this mode no hook is called unless the plugin sees to it. The comparison needs the hook's log.
func TestOpenClawWithoutAGateway(t *testing.T) {
	withAgent(t, "openclaw", func(t *testing.T, a *agenttest.Agent) {
		a.Args = []string{"exec", "go"}
		comparePlannedShell(t, "openclaw", a)
	})
}
