package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/regularfile"
	"github.com/guardctl/guardctl/internal/text/secrets"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

// A Call is one request of a session.
type Call struct {
	Key
	Command string // empty for a request that runs nothing
	Denied  bool
	IsStart bool // a session-start event, whose conversation is the one to resume
	IsLast  bool // the session says that it ends
	Watched bool // the hook asks for the watcher

	Shell model.ProcessID // the shell that persists, if one does

	// Describe is asked only for a session that has no file yet.
	Describe func() model.Session

	// Lives reports whether a runtime is still there, for the choice of what to forget.
	Lives func(pid int, birth int64) bool
}

// Note records a call.
func (l Ledger) Note(call Call) error {
	dir, err := l.Path()
	if err == nil {
		err = note(dir, call)
	}
	if err != nil {
		return fmt.Errorf("cannot write the ledger: %w", err)
	}
	return nil
}

// NoteIfKnown records a call only if that takes no more than an append, and reports whether it did.
func (l Ledger) NoteIfKnown(call Call) bool {
	dir, err := l.Path()
	if err != nil {
		return false
	}
	appended, _ := appendToSound(filepath.Join(dir, call.fileName()), call.line())
	return appended
}

func (c Call) line() []byte {
	return appendCall(nil, event{
		UnixMilli: time.Now().UnixMilli(), Command: masked(c.Command), Denied: c.Denied,
		Start: c.IsStart, Ended: c.IsLast, Watched: c.Watched, Shell: c.Shell,
	})
}

func note(dir string, call Call) error {
	path := filepath.Join(dir, call.fileName())
	line := call.line()
	appended, err := appendToSound(path, line)
	if appended || err != nil && !regularfile.Missing(err) {
		return err
	}
	if err != nil {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		forgetOldest(dir, call.Lives)
	}
	return rewrite(path, call, line)
}

// isSound reports whether a file of some size starts with a whole header, and is not full.
func isSound(start []byte, size int64) bool {
	first, _, isWhole := bytes.Cut(start, []byte("\n"))
	return isWhole && bytes.HasPrefix(first, []byte(`{"version":`)) && bytes.HasSuffix(first, []byte(`Z"}`)) && size <= maxFileBytes
}

// rewrite starts a file, mends it, or cuts it back to its last commands. It works in place, so a
// hook that is killed leaves nothing behind, and at worst an empty file that the next one fills.
func rewrite(path string, call Call, line []byte) error {
	f, info, err := regularfile.Open(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|regularfile.NoFollow)
	if err != nil {
		return err
	}
	defer f.Close()
	head, events, hasHeader := readFile(path)
	if !hasHeader {
		head = newHeader(call)
	}
	content, err := encodeHeader(head)
	if err != nil {
		return err
	}
	for _, e := range events {
		content = appendEvent(content, e)
	}
	if info.Size() > 0 {
		if err := os.Truncate(path, 0); err != nil {
			return err
		}
	}
	_, err = f.Write(append(content, line...))
	return err
}

func maskedArgv(argv []string) []string {
	argv = slices.Clone(argv)
	for i, arg := range argv {
		argv[i] = termtext.Cut(arg, maxText+secrets.Margin)
	}
	argv = new(secrets.Masker).Argv(argv)
	for i, arg := range argv {
		argv[i] = termtext.Cut(arg, maxText)
	}
	return argv
}

func newHeader(call Call) header {
	session := call.Describe()
	return header{
		Version: model.Version, Scope: Scope(), Runtime: termtext.Cut(session.Runtime, maxText), PID: call.PID, Birth: call.Birth,
		Started: session.Started.UTC(), Shared: session.Shared, Conversation: call.Conversation, Dir: session.Dir,
		Argv: maskedArgv(session.Argv), Terminal: session.Terminal, Supervisor: termtext.Cut(session.Supervisor, maxText), Noted: time.Now().UTC(),
	}
}

// encodeHeader drops arguments from the end until the line fits.
func encodeHeader(head header) ([]byte, error) {
	for {
		line, err := json.Marshal(head)
		switch {
		case err != nil:
			return nil, err
		case len(line) < maxHeaderBytes:
			return append(line, '\n'), nil
		case len(head.Argv) == 0:
			return nil, errors.New("the session's id or directory is too long")
		}
		head.Argv = head.Argv[:len(head.Argv)/2]
	}
}

func masked(command string) string {
	return termtext.Brief(new(secrets.Masker).Text(termtext.Cut(command, maxText+secrets.Margin)), maxText)
}

// forgetOldest makes room for a file. A session that is alive goes only when there are too many of those alone.
func forgetOldest(dir string, lives func(pid int, birth int64) bool) {
	files := listFiles(dir)
	if len(files) < maxFiles {
		return
	}
	slices.SortFunc(files, func(a, b *file) int { return a.modified().Compare(b.modified()) })
	left := len(files)
	for _, f := range files {
		if left >= 2*maxFiles || left >= maxFiles && !lives(f.pid, f.birth) {
			_ = os.Remove(f.path()) // another hook may have been first
			left--
		}
	}
}
