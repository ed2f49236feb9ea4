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
	dir     string
	changed time.Time
	size    int64
	session *model.Session // nil until read; without a PID if it does not count here
}

func listFiles(dir string) []*file {
	entries, _ := os.ReadDir(dir)
	files := make([]*file, 0, len(entries))
	for _, entry := range entries {
		if name, ok := parseName(entry.Name()); ok {
			files = append(files, &file{fileName: name, dir: dir})
		}
	}
	return files
}

func (f *file) path() string { return filepath.Join(f.dir, f.name) }

func (f *file) modified() time.Time {
	if f.changed.IsZero() {
		if info, err := os.Lstat(f.path()); err == nil {
			f.changed = info.ModTime()
			f.size = info.Size()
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

// Follow is Reader for a program that lives long. After refresh, the search reads again the files that have changed.
func (l Ledger) Follow() (find func(model.SessionQuery) []model.Session, refresh func()) {
	r := reader{ledger: l, listed: true}
	return r.find, r.refresh
}

func (r *reader) refresh() {
	dir, err := r.ledger.Path()
	if err != nil {
		return
	}
	known := make(map[string]*file, len(r.files))
	for _, f := range r.files {
		known[f.name] = f
	}
	r.files = listFiles(dir)
	for _, f := range r.files {
		changed := f.modified()
		if old := known[f.name]; old != nil && old.changed.Equal(changed) && old.size == f.size {
			f.session = old.session
		}
	}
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
		if dir, err := r.ledger.Path(); err == nil {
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
		(query.BornBy == 0 || f.birth <= query.BornBy) &&
		(query.Conversation == "" || f.conversation == Digest(query.Conversation)) &&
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
	session.Shells = nil
	session.Helpers = nil
	for _, part := range parts {
		session.Conversations = append(session.Conversations, part.Conversations...)
		session.Commands = append(session.Commands, part.Commands...)
		session.Shells = append(session.Shells, part.Shells...)
		session.Helpers = append(session.Helpers, part.Helpers...)
		session.Watched = session.Watched || part.Watched
		session.Death = cmp.Or(session.Death, part.Death)
		if part.AnnouncedAt.After(session.AnnouncedAt) {
			session.Announced = part.Announced
			session.AnnouncedAt = part.AnnouncedAt
		}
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
		r.scope = Scope()
	}
	f.session = new(model.Session)
	head, events, hasHeader := readFile(f.path())
	if hasHeader && head.Scope == r.scope && head.PID == f.pid && head.Birth == f.birth {
		*f.session = sessionOf(head, events)
	}
	return *f.session
}

func readFile(path string) (head header, events []event, hasHeader bool) {
	data, _ := regularfile.Read(path, 32*maxFileBytes)
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	if json.Unmarshal(first, &head) != nil || head.Version != model.Version || head.Noted.IsZero() {
		return header{}, nil, false
	}
	return head, lastEvents(rest), true
}

func sessionOf(head header, events []event) model.Session {
	session := model.Session{
		Runtime: head.Runtime, PID: head.PID, Birth: head.Birth, Started: head.Started, Shared: head.Shared,
		Dir: head.Dir, Argv: head.Argv, Terminal: head.Terminal, Supervisor: head.Supervisor, Noted: head.Noted,
	}
	if head.Conversation != "" {
		session.Conversations = []string{head.Conversation}
	}
	for _, e := range events {
		e.apply(&session)
	}
	return session
}
