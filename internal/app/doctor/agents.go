package doctor

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/app/sessions"
)

// maxClockError is how early the table may put a start: Linux counts from the whole second of the boot, in ticks of 10 ms.
const maxClockError = time.Second + 10*time.Millisecond

// An agent is a running runtime of this user's.
type agent struct {
	runtime string
	pid     int
	started time.Time
	dir     string
	env     map[string]string
}

// silentAgents lists those that have never called the hook. One that has is guarded, however old: some reload their settings.
func silentAgents() []agent {
	now := time.Now()
	table := sessions.Surveyor{Profiles: hooks.Profiles()}.Table()
	self := table.Get(os.Getpid())
	if self == nil {
		return nil
	}
	// This process began just now, which shows how far off the table is.
	clockError := min(max(now.Sub(self.Started()), 0), maxClockError)
	var agents []agent
	for _, session := range table.Sessions() {
		p := table.Get(session.PID)
		if p == nil || !session.Noted.IsZero() || p.User() != self.User() {
			continue
		}
		agents = append(agents, agent{runtime: session.Runtime, pid: p.PID(), started: p.Started().Add(clockError), dir: p.Cwd(), env: p.Env()})
	}
	return agents
}

// noteOlderAgents warns of agents that started before any hook that they read was installed. checks go with status.Hooks.
func noteOlderAgents(checks []Check, status hooks.Status, agents []agent) {
	for _, a := range agents {
		if a.runtime != status.Runtime {
			continue
		}
		var first *Hook
		for i, hook := range status.Hooks {
			found := checks[i].Hook
			if found.works() && hooks.Reads(a.runtime, hook, a.dir, a.env) && (first == nil || found.InstalledAt.Before(first.InstalledAt)) {
				first = found
			}
		}
		if first != nil && a.started.Before(first.InstalledAt) {
			first.OlderAgents = append(first.OlderAgents, a.pid)
		}
	}
	for i := range checks {
		if pids := checks[i].Hook.OlderAgents; len(pids) > 0 {
			cause := fmt.Sprintf("a running %s started before the hook was installed, and has never called it: PID %s", status.Title, joinPIDs(pids))
			checks[i].note(Warning, cause, "restart it")
		}
	}
}

func joinPIDs(pids []int) string {
	texts := make([]string, len(pids))
	for i, pid := range pids {
		texts[i] = strconv.Itoa(pid)
	}
	return strings.Join(texts, ", ")
}
