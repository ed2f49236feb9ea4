package model

import (
	"cmp"
	"slices"
	"time"
)

// The marks that any runtime or harness may put in its commands' environment.
const (
	RuntimePIDVar = "GUARDCTL_RUNTIME_PID" // the runtime's PID
	SessionVar    = "GUARDCTL_SESSION"     // the requests' session
)

// A Session is one runtime process with its subagents, or one conversation of a process that serves several.
type Session struct {
	Runtime string    `json:"runtime,omitempty"`
	PID     int       `json:"pid,omitempty"`
	Started time.Time `json:"started,omitzero"`

	// Birth tells the process from another with its PID. Unlike Started, it does not move when the clock is set.
	Birth int64 `json:"-"`

	// Shared says that the process serves several conversations, each a session of its own.
	Shared bool `json:"shared,omitempty"`

	// Conversations has the ids that the session has gone by, oldest first.
	Conversations []string `json:"conversations,omitempty"`

	// Announced is the conversation of the latest session-start event, and AnnouncedAt when that came.
	Announced   string    `json:"-"`
	AnnouncedAt time.Time `json:"-"`

	Dir  string   `json:"cwd,omitempty"`
	Argv []string `json:"argv,omitempty"`

	// Terminal has a digest of each variable that tells the runtime's terminal from another.
	Terminal []string `json:"-"`

	// Supervisor is the value of SupervisorVar in the runtime's environment.
	Supervisor string `json:"-"`

	// Noted is when the ledger first heard of the session. It is zero for one that the ledger lacks.
	Noted    time.Time `json:"-"`
	Commands []Command `json:"commands,omitempty"`

	// Watched says that its hook asks for the watcher.
	Watched bool `json:"-"`

	// Shells are the persistent shells of its last commands, and Helpers those that the watcher last saw.
	Shells  []ProcessID `json:"-"`
	Helpers []ProcessID `json:"-"`

	Live bool `json:"live"`

	// Ended is when the session said that it was over, or else when that was first noticed.
	Ended time.Time `json:"ended,omitzero"`

	// Death is set where the watcher or `run` saw the runtime's process end.
	Death *Death `json:"death,omitempty"`
}

// A ProcessID tells a process from every other that has had its PID.
type ProcessID struct {
	PID   int   `json:"pid"`
	Birth int64 `json:"birth"`
}

// A Death is what was seen of the end of a runtime's process, which may have been a normal exit. What is not known is left out.
type Death struct {
	Time   time.Time `json:"time,omitzero"`    // zero for an end that was only noticed later
	Signal string    `json:"signal,omitempty"` // named as in an Effect
	Status *int      `json:"status,omitempty"`

	// OutOfMemory says that the kernel's OOM killer struck just then, in the runtime's cgroup or else on the machine.
	OutOfMemory bool `json:"out_of_memory,omitempty"`

	// Sender is who sent the signal, where the kernel tells.
	Sender *Target `json:"sender,omitempty"`
}

// IsNormal reports whether the process is known to have exited with status 0.
func (d Death) IsNormal() bool { return d.Status != nil && *d.Status == 0 }

// A Command is something that a session asked to run.
type Command struct {
	Time   time.Time `json:"time"`
	Text   string    `json:"text"`
	Denied bool      `json:"denied,omitempty"`
}

// ID is the latest conversation's id, or empty.
func (s Session) ID() string {
	if len(s.Conversations) == 0 {
		return ""
	}
	return s.Conversations[len(s.Conversations)-1]
}

// ResumeID is the conversation to resume. Later calls than a start event may carry a subagent's id, or one that the runtime rejects.
func (s Session) ResumeID() string { return cmp.Or(s.Announced, s.ID()) }

// Process identifies the runtime's process.
func (s Session) Process() ProcessID { return ProcessID{s.PID, s.Birth} }

// Is reports whether two records are of one session.
func (s Session) Is(other Session) bool {
	if s.PID != other.PID || s.Birth != other.Birth {
		return false
	}
	if s.PID == 0 {
		return s.Runtime == other.Runtime && s.ID() == other.ID()
	}
	return !s.Shared && !other.Shared || s.ID() == other.ID()
}

// Had reports whether a conversation is or was the session's.
func (s Session) Had(conversation string) bool { return slices.Contains(s.Conversations, conversation) }

// LastActive is when the session last called the guard with a command, or else when it first did.
func (s Session) LastActive() time.Time {
	if len(s.Commands) == 0 {
		return s.Noted
	}
	return s.Commands[len(s.Commands)-1].Time
}

// LastCommandBefore returns the last command that was let through before a time. Its own time is zero if there is none.
func (s Session) LastCommandBefore(limit time.Time) Command {
	for _, command := range slices.Backward(s.Commands) {
		if !command.Denied && command.Time.Before(limit) {
			return command
		}
	}
	return Command{}
}

// A SessionQuery selects sessions of the ledger. Every field that is set must match.
type SessionQuery struct {
	PID          int
	Conversation string
	ActiveSince  time.Time
	BornBy       int64 // the runtime's birth is no later
}
