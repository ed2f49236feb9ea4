// Package decisionlog keeps the log of decisions, firewall blocks and watchdog events: one JSON
// object a line, readable by its owner alone, with secrets masked.
package decisionlog

import (
	"math/rand/v2"

	"github.com/guardctl/guardctl/internal/model"
)

// Kind says which layer wrote a record.
type Kind string

// The kinds of record.
const (
	KindDecision Kind = "decision" // the guard judged a request
	KindFirewall Kind = "firewall" // the firewall blocked a signal
	KindWatchdog Kind = "watchdog" // something happened to a supervised agent
	KindWatcher  Kind = "watcher"  // the watcher ended something, or would have
	KindClean    Kind = "clean"    // a leftover was ended
)

// A Record is one line of the log. Every kind has a version, an ID and a time. A firewall block
// also has a verdict, an effect and denials, like a decision, but no request.
type Record struct {
	Kind Kind `json:"kind"`
	model.Decision

	// Who wrote it. Records of the first release lack these.
	Host            string `json:"host,omitempty"`
	User            string `json:"user,omitempty"`
	GuardctlVersion string `json:"guardctl_version,omitempty"`

	// PolicyDigest identifies the added policy that was in force. The built-in rules go with GuardctlVersion.
	PolicyDigest string `json:"policy_digest,omitempty"`

	// IgnoreBystanders says that spare_bystanders was false, and RuntimeFound that the request's runtime_pid
	// was worked out and not given. With them a decision has all of the policy's input.
	IgnoreBystanders bool `json:"ignore_bystanders,omitempty"`
	RuntimeFound     bool `json:"runtime_found,omitempty"`

	// Event is a stable word for what happened, such as "exit", and Message says it in a line.
	Event   string `json:"event,omitempty"`
	Message string `json:"message,omitempty"`

	// Process sent the blocked signal, or is the supervised agent.
	Process *model.Target `json:"process,omitempty"`

	// Details holds an event's other facts, as numbers, booleans and strings.
	Details map[string]any `json:"details,omitempty"`

	// Shortened says that long text or long lists were cut to keep the record small.
	Shortened bool `json:"shortened,omitempty"`
}

// Denied reports whether the record is of a refusal.
func (r Record) Denied() bool { return r.Verdict == model.Deny }

// NewID returns an identifier for a record.
func NewID() string {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	id := make([]byte, 8)
	for i := range id {
		id[i] = letters[rand.IntN(len(letters))]
	}
	return string(id)
}
