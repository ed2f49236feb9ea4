// Package bpf has the kernel service's eBPF programs, and the maps through which it steers them.
//
// A session goes by its runtime's ID. Each task carries the sessions that it descends from, and passes them on when
// it forks. A table has the processes that each session protects. A harmful call is refused when its target is
// in that table for one of the sender's sessions.
//
// The programs are assembled at run time, with offsets from the kernel's own BTF, so no compiler and no object file is needed.
package bpf

import "time"

// An ID is a process's PID in the first namespace together with its start time. It survives exec, and is never used again.
type ID uint64

const (
	pidBits = 22 // of PID_MAX_LIMIT
	tick    = 10 * time.Millisecond
)

// NewID takes the start time as /proc gives it.
func NewID(pid int, sinceBoot time.Duration) ID { return ID(sinceBoot/tick)<<pidBits | ID(pid) }

// PID is the number in the machine's first PID namespace.
func (id ID) PID() int { return int(id & (1<<pidBits - 1)) }

// SinceBoot is when the process started.
func (id ID) SinceBoot() time.Duration { return time.Duration(id>>pidBits) * tick }

// Sessions are those that a task descends from, innermost first and padded with zeros. Deeper nesting drops the outermost.
type Sessions [8]ID

// A Pair says that a session protects a process. A session lasts while its runtime is paired with itself.
type Pair struct{ Session, Process ID }

// A Role decides whether a protected process that descends from the runtime may itself harm the others.
type Role uint32

// The roles. Their numbers are stored in pinned maps.
const (
	Runtime Role = iota + 1
	Ancestor
	Companion
	Declared // its children may signal it and its like, as a database's workers do
	Shell    // it runs the agent's commands, so it alone is not trusted
)

// A guard is what the table holds for a Pair.
type guard struct {
	Role Role

	// Events counts those reported in the current Second, so that a sender in a loop cannot crowd out other users' events.
	Second, Events uint32
}

const maxEventsPerSecond = 100

// A Sender is the process that made a call.
type Sender struct {
	Sessions        Sessions
	Process, Parent ID
	Name            [16]byte
	UID             uint64
}

// An Action is a kind of harmful call.
type Action uint32

// The actions.
const (
	Signal Action = iota + 1
	Trace         // ptrace, or access to memory
	Limit
)

// An Event is a refusal, or else a harmful signal that reached a runtime.
type Event struct {
	Sender    Sender
	Target    Pair
	Action    Action
	Signal    uint32
	IsRefused uint64
}
