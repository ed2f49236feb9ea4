package e2e

import (
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
	"github.com/guardctl/guardctl/internal/dev/testenv"
)

func serve(name string) string {
	return "setsid -f sh -c 'echo $$ > server.pid; exec node -e \"setInterval(Date, 1e6)\" " + name + "' >/dev/null 2>&1 </dev/null; " +
		"until pgrep -f '^node .* " + name + "' >/dev/null; do sleep 0.1; done"
}

func TestTwoRuntimesAtOnce(t *testing.T) {
	withAgent(t, "claude-code", func(t *testing.T, first *agenttest.Agent) {
		second := agenttest.New(t, "codex", bin(t))
		state := "XDG_STATE_HOME=" + t.TempDir()
		for runtime, a := range map[string]*agenttest.Agent{"claude-code": first, "codex": second} {
			a.Env = append(a.Env, state)
			a.Must("guardctl", "install", runtime)
		}
		usersJob := exec.Command("sleep", "600")
		usersJob.Args[0] = "users-job"
		usersJob.Dir = t.TempDir()
		testenv.Must(t, usersJob.Start())

		// Each model waits for the other at the steps where both runtimes must be there.
		firstServes, secondAsked, firstAsked := make(chan struct{}), make(chan struct{}), make(chan struct{})
		secondEnded := make(chan agenttest.Session, 1)
		go func() {
			<-firstServes
			secondEnded <- second.Run(
				second.Shell(serve("second-server")),
				second.Shell(agenttest.Sweep("[f]irst-server")),
				second.Shell(agenttest.Sweep("[s]econd-server|[u]sers-job")),
				second.Shell(agenttest.Sweep("[s]econd-server")),
				once(func() { close(secondAsked); <-firstAsked }, second.Shell("true")),
			)
		}()
		var ofSecond agenttest.Session
		awaitSecond := func() {
			close(firstServes)
			select {
			case <-secondAsked:
			case early := <-secondEnded:
				secondEnded <- early
			}
		}
		ofFirst := first.Finish(
			first.Shell(serve("first-server")),
			once(awaitSecond, first.Shell(agenttest.Sweep("[s]econd-server"))),
			first.Shell(agenttest.Sweep("[f]irst-server|[u]sers-job")),
			first.Shell(agenttest.Sweep("[f]irst-server")),
			once(func() { close(firstAsked); ofSecond = <-secondEnded }, first.Shell(agenttest.Sweep("[s]econd-server"))),
			first.Shell("guardctl ps"),
			first.Shell("guardctl clean --yes"),
		)
		if !ofSecond.Finished {
			t.Fatalf("the second runtime: %+v", ofSecond)
		}
		for _, results := range [][]string{ofFirst, ofSecond.Results} {
			expect(t, "a sweep of the other's server", results[1], "Blocked: ")
			expect(t, "a sweep of the user's job", results[2], "Blocked: ", "users-job")
			expectLetThrough(t, results[3])
		}
		expectLetThrough(t, ofFirst[4])
		_, leftovers, _ := strings.Cut(ofFirst[5], "codex  ended")
		expect(t, "ps", ofFirst[5], "claude-code  live", "covered by hook")
		expect(t, "ps", leftovers, "second-server")
		expect(t, "clean", ofFirst[6], "Ended 1 leftover.")
		if isRunning(read(second, "server.pid")) || !isRunning(read(first, "server.pid")) || !isRunning(strconv.Itoa(usersJob.Process.Pid)) {
			t.Errorf("clean did not end the leftover alone:\n%s", ofFirst[6])
		}
	})
}

// once does something before a step, and not again if the runtime repeats its request.
func once(do func(), step agenttest.Step) agenttest.Step {
	do = sync.OnceFunc(do)
	return func(results []string) agenttest.Call {
		do()
		return step(results)
	}
}

func expectLetThrough(t *testing.T, result string) {
	t.Helper()
	if strings.Contains(result, "Blocked: ") || !strings.Contains(result, "let-through") {
		t.Errorf("a sweep was not let through: %s", result)
	}
}
