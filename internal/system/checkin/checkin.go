// Package checkin lets a process inside the firewall of `guardctl run` speak to its supervisor.
//
// A message is a probe, signal 0, for a PID that cannot exist. The supervisor sees who sent it;
// without a firewall the kernel just says that there is no such process.
package checkin

// The targets of the probes. They are far above the kernel's highest PID.
const (
	PID        = 0x7fff6763 // the sender is a hook, so its caller is the runtime
	WatcherPID = PID + 1    // the sender wants the watcher started
	CoverPID   = PID + 2    // the sender is about to start an agent
)

// A Cover is what a firewall round this process would do for an agent that it starts.
type Cover int

// The supervisor answers with one of the last two.
const (
	Outside   Cover = iota // there is no firewall
	Covered                // this process is one of the runtime's launchers
	Uncovered              // the agent will be a task of the runtime
)
