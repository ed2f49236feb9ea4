package sessions

import (
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/app/shield"
	"github.com/guardctl/guardctl/internal/app/summon"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/boundary"
	"github.com/guardctl/guardctl/topology"
)

// layers names what is seen to cover a session. Of one that has ended, only the hook leaves a trace.
func layers(table *topology.Table, session model.Session) []string {
	found := []string{}
	if !session.Noted.IsZero() {
		found = append(found, "hook")
	}
	if !session.Live {
		return found
	}
	if session.Watched && summon.WatcherPID() != 0 {
		found = append(found, "watcher")
	}
	if shield.Covers(session) {
		found = append(found, "kernel")
	}
	runtime := table.Get(session.PID)
	if watchdog := watchdogOf(table, runtime); watchdog != nil {
		found = append(found, "watchdog")
		if firewallCovers(table, watchdog, runtime) {
			found = append(found, "firewall")
		}
	}
	if boundary.InUse(runtime.PID()) {
		found = append(found, "isolation")
	}
	return found
}

func watchdogOf(table *topology.Table, runtime *topology.Process) *topology.Process {
	for field := range strings.SplitSeq(runtime.Env()[model.SupervisorVar], ",") {
		pid, _ := strconv.Atoi(field)
		if p := table.Get(pid); p != nil && p.Birth() <= runtime.Birth() {
			return p
		}
	}
	return nil
}
