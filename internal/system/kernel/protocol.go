// Package kernel is the client of the kernel service, and the protocol between the two. It links no eBPF.
//
// A connection carries one Request and one Reply, each a JSON object that ends with the stream.
// The service answers for the caller's user and PID namespace only, and all PIDs are that namespace's.
package kernel

import (
	"time"

	"github.com/guardctl/guardctl/internal/model"
)

// Where the service listens, and where `install --kernel` puts its unit.
const (
	SocketDir  = "/run/guardctl"
	SocketPath = SocketDir + "/service.sock"
	UnitPath   = "/etc/systemd/system/guardctl.service"
)

// The program that the unit runs. Root must not run a file that a user can replace, such as one in ~/go/bin
// or under npm, so `install --kernel` makes a copy of any but the deb's or the rpm's. Those bring a unit of their own.
const (
	CopiedProgram   = "/usr/local/libexec/guardctl/guardctl"
	PackagedProgram = "/usr/bin/guardctl"
	PackagedUnit    = "/usr/lib/systemd/system/guardctl.service"

	// EnablingLink is what systemd makes when either unit is enabled.
	EnablingLink = "/etc/systemd/system/multi-user.target.wants/guardctl.service"
)

// Version is the protocol's. The service refuses any other.
const Version = 1

// The bounds on messages.
const (
	MaxRequestBytes = 16 << 10
	MaxProtected    = 256 // processes in one request
	maxReplyBytes   = 1 << 20
)

// An Operation is what a request asks for.
type Operation string

// The operations.
const (
	OpStatus   Operation = "status"   // the mechanism, and the runtimes that are covered
	OpCheck    Operation = "check"    // whether Runtime should be enrolled, or enrolled again
	OpEnrol    Operation = "enrol"    // cover Runtime, which is the caller or above it
	OpRefusals Operation = "refusals" // take the refusals that nobody has fetched
	OpSignals  Operation = "signals"  // the harmful signals that reached Runtime
)

// A Request is one question to the service.
type Request struct {
	Version   int       `json:"version"`
	Operation Operation `json:"operation"`
	Runtime   Process   `json:"runtime,omitzero"`

	// Protected adds to the runtime and its ancestors, which the service finds by itself.
	// Another user's process is passed over.
	Protected []Process `json:"protected,omitempty"`
}

// A Reply has Error, or the fields that its operation fills.
type Reply struct {
	Error     string    `json:"error,omitempty"`
	Mechanism string    `json:"mechanism,omitempty"`
	Runtimes  []Process `json:"runtimes,omitempty"`
	IsCurrent bool      `json:"current,omitempty"`
	Events    []Event   `json:"events,omitempty"`
}

// A Process is named in a request by its PID. In a reply the PID is zero if the caller's namespace has none for it.
type Process struct {
	PID   int    `json:"pid,omitempty"`
	Birth int64  `json:"birth,omitempty"` // as in model.Session
	Name  string `json:"name,omitempty"`

	// Role is model.RoleShell for a shell that persists. It runs the agent's commands, so it is protected but not trusted.
	Role model.Role `json:"role,omitempty"`
}

// An Event is something harmful that was aimed at a protected process.
type Event struct {
	Time    time.Time    `json:"time"`
	Action  model.Action `json:"action"`
	Signal  string       `json:"signal,omitempty"` // a name without "SIG"
	Runtime Process      `json:"runtime"`
	Target  Process      `json:"target"`
	Sender  Process      `json:"sender"`

	// SenderUID is the real one, as the machine's first user namespace has it.
	SenderUID int `json:"sender_uid"`

	// FromSession says that the sender descends from the runtime.
	FromSession bool `json:"from_session,omitempty"`
}
