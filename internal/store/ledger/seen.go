package ledger

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/guardctl/guardctl/internal/model"
)

// What is seen of a session from outside. Failing to write it costs only knowledge, so none of these returns an error.

// maxHelpers keeps their line far below the size of a file.
const maxHelpers = 100

// NoteEnd records that a session was found to have ended.
func (l Ledger) NoteEnd(session model.Session) { l.noteSeen(session, event{Ended: true}) }

// NoteHelpers records the helpers that a session has now, for whoever outlives its runtime.
func (l Ledger) NoteHelpers(session model.Session, helpers []model.ProcessID) {
	l.noteSeen(session, event{Helpers: append([]model.ProcessID{}, helpers[:min(len(helpers), maxHelpers)]...)})
}

// NoteDeath records how a session's runtime ended. It adds to what another witness has recorded.
func (l Ledger) NoteDeath(session model.Session, death model.Death) {
	for _, noted := range l.Reader()(model.SessionQuery{PID: session.PID}) {
		if noted.Is(session) && noted.Death != nil {
			death = joinDeaths(*noted.Death, death)
		}
	}
	if death.Sender != nil {
		sender := *death.Sender
		sender.Argv = maskedArgv(sender.Argv[:min(len(sender.Argv), 8)])
		death.Sender = &sender
	}
	l.noteSeen(session, event{UnixMilli: death.Time.UnixMilli(), Death: &death})
}

func joinDeaths(first, second model.Death) model.Death {
	if first.Signal == "" && first.Status == nil {
		first.Signal = second.Signal
		first.Status = second.Status
	}
	if first.Time.IsZero() {
		first.Time = second.Time
	}
	first.OutOfMemory = first.OutOfMemory || second.OutOfMemory
	first.Sender = cmp.Or(first.Sender, second.Sender)
	return first
}

func (l Ledger) noteSeen(session model.Session, e event) {
	dir, err := l.Path()
	if err != nil {
		return
	}
	if e.UnixMilli <= 0 {
		e.UnixMilli = time.Now().UnixMilli()
	}
	key := Key{session.PID, session.Birth, session.ID()}
	path := filepath.Join(dir, key.fileName())
	line := appendEvent(nil, e)
	appended, err := appendToSound(path, line)
	if !appended && err == nil { // it is full
		_ = rewrite(path, Call{Key: key, Describe: func() model.Session { return session }}, line)
	}
}
