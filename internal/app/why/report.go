// Package why works out how a session ended, from the ledger, the log and the kernel service.
// `guardctl why`, `guardctl run` and the next session's hook all tell it from one Report.
package why

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
)

// shownEntries is how many of the last commands, and of each kind of the log's records, a report has.
const shownEntries = 5

// An Outcome is what became of a session.
type Outcome string

// The outcomes.
const (
	Killed       Outcome = "killed"
	LikelyKilled Outcome = "likely_killed"
	Exited       Outcome = "exited"  // by itself, or on Ctrl+C, a closed terminal or a closed pipe
	Unknown      Outcome = "unknown" // it has ended, and nothing says how
	Live         Outcome = "live"
)

// IsDeath reports whether something ended the session against its will, as far as can be told.
func (o Outcome) IsDeath() bool { return o == Killed || o == LikelyKilled }

// A Report says how a session ended. All its text is masked.
type Report struct {
	ID      string    `json:"id"` // the conversation's, or else the runtime's PID
	Runtime string    `json:"runtime,omitempty"`
	PID     int       `json:"pid"`
	Dir     string    `json:"cwd,omitempty"`
	Started time.Time `json:"started,omitzero"`

	Outcome Outcome `json:"outcome"`
	Summary string  `json:"summary"` // completes "the agent ..."

	// What was seen of the end, each only if it was.
	Time   time.Time `json:"time,omitzero"`
	Signal string    `json:"signal,omitempty"`
	Status *int      `json:"status,omitempty"`

	// Known has the facts that bear on the cause, and Likely what is inferred from them.
	Known  []string `json:"known"`
	Likely []string `json:"likely"`
	Sender *Sender  `json:"sender,omitempty"`

	Commands  []model.Command `json:"commands"`
	Decisions []Entry         `json:"decisions"` // of the hook and the firewall
	Events    []Entry         `json:"events"`    // what the watcher and `clean` did
	Left      []Process       `json:"left"`
	Resume    *Resume         `json:"resume,omitempty"`

	session model.Session
	witness *Witness
}

// A Sender is the process or the command that ended a session.
type Sender struct {
	// Certain says that the kernel named the process. The log shows only that a command was let through.
	Certain bool   `json:"certain"`
	PID     int    `json:"pid,omitempty"`
	Name    string `json:"name,omitempty"`

	Session  string `json:"session,omitempty"`
	Runtime  string `json:"runtime,omitempty"`
	Command  string `json:"command,omitempty"`
	Decision string `json:"decision,omitempty"` // its id in the log
}

// An Entry is a record of the log.
type Entry struct {
	ID      string        `json:"id"`
	Time    time.Time     `json:"time"`
	Verdict model.Verdict `json:"verdict,omitempty"`
	Event   string        `json:"event,omitempty"`
	Text    string        `json:"text"`
}

// A Process is one that the session left behind.
type Process struct {
	PID   int    `json:"pid"`
	Name  string `json:"name"`
	Ports []int  `json:"ports,omitempty"`
	Fate  Fate   `json:"fate"`
}

// A Fate is what became of such a process.
type Fate string

// The fates.
const (
	Running  Fate = "running"
	Ended    Fate = "ended"
	Spared   Fate = "spared"
	Survived Fate = "survived"
)

// A Witness is the parent of the process that was launched, which knows more than the ledger does.
type Witness struct {
	Launched model.Target // the runtime, or a launcher of it
	Summary  string
}

// ReadLog returns the records that may bear on some sessions.
func ReadLog(sessions ...model.Session) ([]decisionlog.Record, error) {
	if len(sessions) == 0 {
		return nil, nil
	}
	first := slices.MinFunc(sessions, func(a, b model.Session) int { return a.Started.Compare(b.Started) })
	since := first.Started.Add(-clockSlack)
	records, _, err := decisionlog.Log{}.Read(decisionlog.Query{Keep: func(r decisionlog.Record) bool { return r.Time.After(since) }})
	return records, err
}

// Explain reports on a session. What it left and how to resume it are the caller's to add. The witness may be nil.
func Explain(session model.Session, log []decisionlog.Record, witness *Witness) Report {
	r := Report{
		ID: cmp.Or(session.ResumeID(), strconv.Itoa(session.PID)), Runtime: session.Runtime, PID: session.PID,
		Dir: session.Dir, Started: session.Started, session: session, witness: witness,
		Known: []string{}, Likely: []string{}, Left: []Process{},
		Commands: last(slices.CompactFunc(slices.Clone(session.Commands), isEcho)),
	}
	e := evidence{session: session, witness: witness, log: log}
	if session.Death != nil {
		e.death = *session.Death
	}
	r.Decisions = e.entries(decisionlog.KindDecision, decisionlog.KindFirewall)
	r.Events = e.entries(decisionlog.KindWatcher, decisionlog.KindClean)
	if session.Live {
		r.Outcome = Live
		r.Summary = "is still running"
		return r
	}
	r.Signal = e.death.Signal
	r.Status = e.death.Status
	r.Time = e.death.Time
	r.Outcome, r.Summary = e.outcome()
	r.findCause(e)
	return r
}

// lastSign is when the session ended, or else when it was last seen to be alive.
func (r Report) lastSign() time.Time {
	if r.Time.IsZero() {
		return r.session.LastActive()
	}
	return r.Time
}

// rivalAge is how much later a session of unknown end must be to come before one that was killed.
// Where the system tells no status, an old death must not hide today's.
const rivalAge = time.Hour

// LastDeath returns the index of the last session to be killed, or else of the last whose end is unknown, or else -1.
func LastDeath(reports []Report) int {
	best := -1
	var bestTime time.Time
	for i, r := range reports {
		at := r.lastSign()
		if r.Outcome == Unknown {
			at = at.Add(-rivalAge)
		}
		isCandidate := r.Outcome.IsDeath() || r.Outcome == Unknown
		if isCandidate && (best < 0 || at.After(bestTime)) {
			best = i
			bestTime = at
		}
	}
	return best
}

// isEcho knows one command that was noted twice, by a runtime that also runs another's hook.
func isEcho(a, b model.Command) bool {
	return a.Text == b.Text && a.Denied == b.Denied && a.Time.Sub(b.Time).Abs() < time.Second
}

func last[T any](list []T) []T { return append([]T{}, list[max(0, len(list)-shownEntries):]...) }
