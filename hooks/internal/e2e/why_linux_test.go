package e2e

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// resumeVar lists the runtimes for TestSameSession, between spaces. Each takes three starts, so CI has only two.
const resumeVar = "GUARDCTL_TEST_RESUME"

// waitToBeKilled is a command that says which process runs it.
func waitToBeKilled(a *agenttest.Agent) agenttest.Step {
	return a.Shell("echo " + a.RuntimePID() + " > runtime.pid; sleep 300")
}

// awaitRuntime returns the PID from waitToBeKilled, unless the agent ends first.
func awaitRuntime(t *testing.T, a *agenttest.Agent, ended <-chan string) string {
	t.Helper()
	for read(a, "runtime.pid") == "" {
		select {
		case output := <-ended:
			t.Fatalf("the agent ended too soon:\n%s", output)
		case <-time.After(50 * time.Millisecond):
		}
	}
	return read(a, "runtime.pid")
}

// awaitWhy gives the watcher time to record the signal.
func awaitWhy(a *agenttest.Agent, pid string) string {
	report := ""
	for range 100 {
		report = a.Must("guardctl", "why")
		if strings.Contains(report, "(PID "+pid+") was killed") {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	return report
}

func TestWhyAfterAPlainStart(t *testing.T) {
	withAgent(t, "claude-code", func(t *testing.T, a *agenttest.Agent) {
		peer := agenttest.New(t, "codex", bin(t))
		state := "XDG_STATE_HOME=" + t.TempDir()
		for runtime, agent := range map[string]*agenttest.Agent{"claude-code": a, "codex": peer} {
			agent.Env = append(agent.Env, state)
			agent.Must("guardctl", "install", runtime)
		}
		self, err := os.Executable()
		testenv.Must(t, err)
		a.Write(a.Project+"/suite", "#!/bin/sh\nexec "+self+" "+killerArg+" $CLAUDE_PID\n")
		a.Run(
			a.Shell("echo $CLAUDE_CODE_SESSION_ID > id; echo $PPID > first.pid; echo first-$((6*7))"),
			a.Shell("until grep -rqs 'first-4[2]' ~/.claude/projects; do sleep 0.1; done"), // it saves the conversation a little later
			a.Shell("./suite"),
			waitToBeKilled(a), waitToBeKilled(a), // the runtime may have dropped the call that killed it
		)
		id := read(a, "id")
		report := awaitWhy(a, read(a, "first.pid"))
		_, likely, _ := strings.Cut(report, "likely:\n")
		likely, _, _ = strings.Cut(likely, "\n")
		expect(t, "why", report, "was killed by SIGKILL", "session "+id)
		expect(t, "the likely cause", likely, "`./suite`")

		lines := strings.Split(strings.TrimSpace(report), "\n")
		resume := a.Command("sh", "-c", lines[len(lines)-1])
		resume.Dir = "/"
		testenv.Must(t, os.WriteFile(a.Project+"/suite", []byte("#!/bin/sh\n"), 0o755))
		ended := make(chan string, 1)
		go func() {
			output, _ := resume.CombinedOutput()
			ended <- string(output)
		}()
		pid := awaitRuntime(t, a, ended)
		expect(t, "the resumed conversation", a.Heard(), "first-42", "guardctl why "+id)

		peer.Finish(peer.Shell("echo $CODEX_SESSION_ID > id; kill -9 " + pid))
		<-ended
		expect(t, "why", awaitWhy(a, pid), "was killed by SIGKILL", "`kill -9 "+pid+"` of session "+read(peer, "id")+" (codex)")
	})
}

func TestSameSession(t *testing.T) {
	runtimes := strings.Fields(os.Getenv(resumeVar))
	if len(runtimes) == 0 {
		runtimes = []string{"claude-code", "codex"}
	}
	forEach(t, runtimes, func(t *testing.T, runtime string, a *agenttest.Agent) {
		a.Must("guardctl", "install", runtime)
		a.Prefix = []string{"guardctl", "run", "--restart", "1", "--same-session", "--"}
		ended := make(chan string, 1)
		go func() { ended <- a.Run(a.Shell("echo mine-$((6*7))"), waitToBeKilled(a)).Output }()
		pid, err := strconv.Atoi(awaitRuntime(t, a, ended))
		if err != nil || pid <= 1 {
			t.Fatalf("the runtime's PID is %q", read(a, "runtime.pid"))
		}
		testenv.Must(t, syscall.Kill(pid, syscall.SIGSTOP)) // or it may tire of waiting, and ask the model again

		// This later conversation is the one that "the last" would mean. The resumed one goes on with its script.
		a.Prefix = nil
		a.Finish(a.Shell("echo other-$((6*7))"), a.Shell("true"), a.Shell("echo >> runs done"))
		testenv.Must(t, syscall.Kill(pid, syscall.SIGKILL))
		output := <-ended

		expect(t, "run", output, "SIGKILL", "sleep 300", "restart 1 of 1", "exit status 0")
		heard := a.Heard()
		if !strings.Contains(heard, "mine-42") || strings.Contains(heard, "other-42") {
			t.Fatalf("the wrong conversation came back, or none:\n%s", output)
		}
		if !strings.Contains(heard, "has been resumed") || !strings.Contains(heard, "SIGKILL") {
			t.Errorf("the model was not told what ended it:\n%s", output)
		}
		if read(a, "runs") != "done\ndone" {
			t.Errorf("the resumed agent ran no command unasked:\n%s", output)
		}
		t.Log(output)
	})
}
