package model

import "time"

// An Effect is one thing a request could do to processes.
type Effect struct {
	Action Action `json:"action"`

	// Signal is a name without "SIG", "0" for a probe, or UnknownSignal. It is set for ActionSignal.
	Signal string `json:"signal,omitempty"`

	// Words is the call that has the effect, after expansion.
	Words    string   `json:"words"`
	Origin   Origin   `json:"origin"`
	Selector Selector `json:"selector"`
	Route    []Step   `json:"route"`

	// Resolved is false when Targets may be incomplete.
	Resolved bool     `json:"resolved"`
	Targets  []Target `json:"targets"`

	// WorkFollows says that the effect hits one of the command's own shells or scripts, which still had real work to do.
	WorkFollows bool `json:"work_follows"`
}

// UnknownSignal stands for a signal that could not be worked out.
const UnknownSignal = "unknown"

// Action is what an effect does to its targets.
type Action string

// The actions.
const (
	ActionSignal    Action = "signal"    // a POSIX signal
	ActionTerminate Action = "terminate" // an end without a signal: Windows, or exit inside the runtime
	ActionStop      Action = "stop"      // a request that tmux, systemd, Docker or the like end them
	ActionTrace     Action = "trace"     // a debugger attaches, or memory is written
	ActionStarve    Action = "starve"    // limits, OOM rank or freezing
	ActionPower     Action = "power"     // shutdown, reboot or log-off
	ActionForkBomb  Action = "fork_bomb" // unbounded forking; it has no targets
	ActionTamper    Action = "tamper"    // the guard is removed or disabled; it has no targets
)

// Origin says who wrote an effect.
type Origin string

// The origins.
const (
	Typed  Origin = "typed"   // the call, or its unknown operand, comes from this request
	OnDisk Origin = "on_disk" // it is in a file that was there before
)

// A Selector is how an effect chooses its targets.
type Selector struct {
	Kind  SelectorKind `json:"kind"`
	Value string       `json:"value"`
}

// SelectorKind is the kind of thing a selector names.
type SelectorKind string

// The selector kinds.
const (
	ByPID       SelectorKind = "pid"
	ByGroup     SelectorKind = "group"
	ByAll       SelectorKind = "all"
	ByName      SelectorKind = "name"
	ByPattern   SelectorKind = "pattern" // also pkill's other criteria, and filters
	ByPort      SelectorKind = "port"
	ByFile      SelectorKind = "file"
	ByUser      SelectorKind = "user"
	BySession   SelectorKind = "session" // of tmux, screen or a login
	ByUnit      SelectorKind = "unit"    // a service, job or cgroup
	ByContainer SelectorKind = "container"
	ByCommand   SelectorKind = "command" // one known to stop the runtime or its guard
)

// A Step is one place that an effect came through, outermost first.
type Step struct {
	Via  string `json:"via"`            // "xargs", "function stop", "python"
	File string `json:"file,omitempty"` // set when the step enters a file
	Line int    `json:"line,omitempty"` // where in the step's own text the route goes on
}

// A Target is a process that an effect would hit.
type Target struct {
	PID     int       `json:"pid"`
	Started time.Time `json:"started,omitzero"`
	Name    string    `json:"name"`
	Argv    []string  `json:"argv"`
	User    string    `json:"user,omitempty"`
	Role    Role      `json:"role"`
	Owner   Owner     `json:"owner,omitempty"`

	// InProject says that it works in the runtime's project, or the command's.
	InProject bool `json:"in_project,omitempty"`

	// Why completes "it is hit because": `its name matches "node"`.
	Why string `json:"why,omitempty"`

	// Swept is true when a name, pattern, port or lookup found it, and false when its PID was given.
	Swept bool `json:"swept"`

	// Sweep is the same number for all the targets that one name, pattern, port or lookup found, in any effect.
	Sweep int `json:"sweep,omitempty"`

	// What the sweep went by, for a process that is not this session's: a port that it only connects to,
	// a port that it listens on, or nothing but the name of an interpreter.
	Client      bool `json:"client,omitempty"`
	Listener    bool `json:"listener,omitempty"`
	Interpreter bool `json:"interpreter,omitempty"`

	// Planned marks a process that the command itself would start. Its PID is made up.
	Planned bool `json:"planned,omitempty"`

	// Ports that it listens on. They are looked up only for a denial, after policy has run.
	Ports []int `json:"ports,omitempty"`
}

// Role is what a process is to the agent.
type Role string

// The roles.
const (
	RoleRuntime   Role = "runtime"
	RoleAncestor  Role = "ancestor"
	RoleCompanion Role = "companion"
	RoleDeclared  Role = "declared"
	RoleHelper    Role = "helper"
	RolePeer      Role = "peer"
	RoleShell     Role = "shell" // the shell that will run the command
	RoleTask      Role = "task"
	RoleOther     Role = "other"
)

// Owner says who started a process.
type Owner string

// The owners.
const (
	OwnerThis  Owner = "this"  // this session
	OwnerPeer  Owner = "peer"  // another session that is alive
	OwnerEnded Owner = "ended" // a session that has ended: the process is a leftover
	OwnerNone  Owner = "none"  // the user or the system
)
