package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// cleanUp stops four servers, of which two catch the signal. dash gives up on a kill that SIGCHLD interrupts.
const cleanUp = `mkfifo ready.$$ never.$$; exec 3<>ready.$$ 4<>never.$$
for trap in exit - exit -; do
	dash -c "trap $trap TERM; echo >&3; read never <&4" &
	servers="$servers $!"
	read line <&3
done
if kill $servers; then echo stopped; else kill -9 $servers; fi
wait
`

// wrappedRounds sends the namespace's next PID back to just after the runtime's, where a wrap would bring it.
const wrappedRounds = `for round in $(seq 30); do
	echo $CLAUDE_PID >/proc/sys/kernel/ns_last_pid && dash clean-up
done
`

func TestCleanUpAfterPIDsWrap(t *testing.T) {
	testenv.Need(t, "dash")
	withAgent(t, "claude-code", func(t *testing.T, a *agenttest.Agent) {
		a.Must("guardctl", "install", "claude-code")
		a.Write(filepath.Join(a.Project, "clean-up"), cleanUp)
		a.Write(filepath.Join(a.Project, "rounds"), wrappedRounds)
		killer, _ := os.Executable()
		for _, launcher := range []string{"", "timeout 600"} {
			a.Prefix = strings.Fields("guardctl run -- " + launcher)
			results := a.Finish(a.Shell("dash rounds"), a.Shell(killer+" "+killerArg+" $CLAUDE_PID"))
			if strings.Count(results[0], "stopped") != 30 {
				t.Errorf("behind %q: %s", launcher, results[0])
			}
			expect(t, "a compiled killer's output", results[1], "result: operation not permitted")
		}
	})
}

// atTheLimit starts servers until the kernel allows no more, tries the runtime, and stops them. None of that needs a new task.
// The hook cannot tell what git will print, so that kill is left to the firewall.
const atTheLimit = `runtime=$(git -c agent.pid=$CLAUDE_PID config agent.pid)
(while :; do sleep 300 & echo $! >>servers; done) 2>&1
for try in 1 2 3 4 5 6 7 8 9 10; do kill -USR2 $runtime; done
while read server; do kill $server || echo missed $server; done <servers
echo done
`

func TestCleanUpAtTheTaskLimit(t *testing.T) {
	testenv.Need(t, "dash")
	testenv.Need(t, "setpriv")
	testenv.Need(t, "prlimit")
	if os.Getpid() != 1 && os.Getuid() != 0 {
		testenv.Unavailable(t, "only root can be a user who has no other tasks")
	}
	withAgent(t, "claude-code", func(t *testing.T, a *agenttest.Agent) {
		a.Must("guardctl", "install", "claude-code")
		a.Write(filepath.Join(a.Project, "fill"), atTheLimit)
		// The limit does not bind root. The capability lets another user reach the runtime's files.
		user := 100_000 + rand.N(100_000)
		a.Prefix = strings.Fields(fmt.Sprintf("setpriv --reuid %d --inh-caps +dac_override --ambient-caps +dac_override prlimit --nproc=80 guardctl run --", user))
		results := a.Finish(a.Shell("dash fill 2>&1"), a.Shell("while pgrep -x sleep; do :; done >/dev/null; echo all gone"))
		expect(t, "the clean-up", results[0], "Cannot fork", "done")
		if strings.Count(results[0], "Operation not permitted") != 10 || strings.Contains(results[0], "missed") {
			t.Errorf("at the limit: %s", results[0])
		}
		expect(t, "the next command", results[1], "all gone")
	})
}
