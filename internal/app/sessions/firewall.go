package sessions

import (
	"slices"

	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/topology"
)

// firewallCovers reports whether the rootless firewall of a watchdog protects a runtime, which takes more than being inside it.
func firewallCovers(table *topology.Table, watchdog, runtime *topology.Process) bool {
	if filters(runtime.PID()) <= filters(watchdog.PID()) {
		return false
	}
	// An agent that another agent's command started is only a task to the firewall.
	isOuterAgent := func(p *topology.Process) bool {
		return p.Under(watchdog.PID()) && p.Session() != runtime.Session() && table.ProfileOf(p) != nil
	}
	if !table.IsSharedDaemon(runtime) && slices.ContainsFunc(runtime.Ancestors(), isOuterAgent) {
		return false
	}
	missed, _, _ := decisionlog.Log{}.Read(decisionlog.Query{Keep: func(r decisionlog.Record) bool {
		return r.Event == "not_covered" && r.Process != nil && r.Process.PID == runtime.PID() && r.Time.After(runtime.Started())
	}})
	return len(missed) == 0
}
