package sessions

import (
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/boundary"
	"github.com/guardctl/guardctl/topology"
)

// layers names what is seen to cover a session. Of one that has ended, only the hook leaves a trace.
func (v *survey) layers(session model.Session) []string {
	found := []string{}
	if !session.Noted.IsZero() {
		found = append(found, "hook")
	}
	if !session.Live {
		return found
	}
	if session.Watched && v.watcherPID() != 0 {
		found = append(found, "watcher")
	}
	if status, err := v.service(); err == nil && status.Covers(session.PID, session.Birth) {
		found = append(found, "kernel")
	}
	runtime := v.table.Get(session.PID)
	if watchdog := watchdogOf(v.table, runtime); watchdog != nil {
		found = append(found, "watchdog")
		if firewallCovers(v.table, watchdog, runtime) {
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
