package ledger

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/regularfile"
)

// A file is read when first needed.
type file struct {
	fileName
	path    string
	changed time.Time
	session *model.Session // nil until read; without a PID if it does not count here
}

func listFiles(dir string) []*file {
	entries, _ := os.ReadDir(dir)
	var files []*file
	for _, entry := range entries {
		if name, ok := parseName(entry.Name()); ok {
			files = append(files, &file{fileName: name, path: filepath.Join(dir, name.name)})
		}
	}
	return files
}

func (f *file) modified() time.Time {
	if f.changed.IsZero() {
		if info, err := os.Lstat(f.path); err == nil {
			f.changed = info.ModTime()
		}
	}
	return f.changed
}

// Reader returns a search of the ledger, which gives the sessions of this boot and PID namespace, oldest first.
// It reads nothing until it is asked, and no file twice. It is not safe for concurrent use.
func (l Ledger) Reader() func(model.SessionQuery) []model.Session {
	r := reader{ledger: l}
	return r.find
}

type reader struct {
	ledger Ledger
	listed bool
	files  []*file
	scope  string
}

func (r *reader) find(query model.SessionQuery) []model.Session {
	if !r.listed {
		r.listed = true
		if dir, err := r.ledger.dir(); err == nil {
			r.files = listFiles(dir)
		}
	}
	var sessions []model.Session
	for _, f := range r.files {
		if !f.mayMatch(query) || r.read(f).PID == 0 {
			continue
		}
		if !slices.ContainsFunc(sessions, r.read(f).Is) {
			sessions = append(sessions, r.whole(f))
		}
	}
	slices.SortStableFunc(sessions, func(a, b model.Session) int { return cmp.Or(cmp.Compare(a.Birth, b.Birth), a.Noted.Compare(b.Noted)) })
	return sessions
}

func (f *file) mayMatch(query model.SessionQuery) bool {
	return (query.PID == 0 || f.pid == query.PID) &&
		(query.Conversation == "" || f.conversation == digest(query.Conversation)) &&
		(query.ActiveSince.IsZero() || !f.modified().Before(query.ActiveSince))
}

// whole joins the conversations that one session has had.
func (r *reader) whole(f *file) model.Session {
	var parts []model.Session
	for _, other := range r.files {
		isSibling := other.pid == f.pid && other.birth == f.birth && !r.read(f).Shared
		if other == f || isSibling && r.read(other).Is(r.read(f)) {
			parts = append(parts, r.read(other))
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	slices.SortFunc(parts, func(a, b model.Session) int { return a.LastActive().Compare(b.LastActive()) })
	session := parts[len(parts)-1]
	session.Conversations = nil
	session.Commands = nil
	for _, part := range parts {
		session.Conversations = append(session.Conversations, part.Conversations...)
		session.Commands = append(session.Commands, part.Commands...)
		if part.Noted.Before(session.Noted) {
			session.Noted = part.Noted
		}
	}
	slices.SortStableFunc(session.Commands, func(a, b model.Command) int { return a.Time.Compare(b.Time) })
	return session
}

func (r *reader) read(f *file) model.Session {
	if f.session != nil {
		return *f.session
	}
	if r.scope == "" {
		r.scope = scope()
	}
	f.session = new(model.Session)
	head, events, hasHeader := readFile(f.path)
	if hasHeader && head.Scope == r.scope && head.PID == f.pid && head.Birth == f.birth {
		*f.session = sessionOf(head, events)
	}
	return *f.session
}

// readFile returns the last events. It skips lines that are torn, and the headers of hooks that started the file at the same time.
func readFile(path string) (head header, events []event, hasHeader bool) {
	data, _ := regularfile.Read(path, 32*maxFileBytes)
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	if json.Unmarshal(first, &head) != nil || head.Version != model.Version || head.Noted.IsZero() {
		return header{}, nil, false
	}
	lines := slices.Collect(bytes.Lines(rest))
	for _, line := range lines[max(0, len(lines)-maxCommands):] {
		var e event
		if json.Unmarshal(line, &e) == nil && e.UnixMilli != 0 {
			events = append(events, e)
		}
	}
	return head, events, true
}

func sessionOf(head header, events []event) model.Session {
	session := model.Session{
		Runtime: head.Runtime, PID: head.PID, Birth: head.Birth, Started: head.Started, Shared: head.Shared,
		Dir: head.Dir, Argv: head.Argv, Terminal: head.Terminal, Noted: head.Noted,
	}
	if head.Conversation != "" {
		session.Conversations = []string{head.Conversation}
	}
	for _, e := range events {
		at := time.UnixMilli(e.UnixMilli).UTC()
		if e.Command != "" {
			session.Commands = append(session.Commands, model.Command{Time: at, Text: e.Command, Denied: e.Denied})
		}
		session.Ended = time.Time{} // a later call resumes the conversation
		if e.Ended {
			session.Ended = at
		}
	}
	return session
}
