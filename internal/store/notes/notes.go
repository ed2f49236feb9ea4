// Package notes queues what a session's model is to be told with its next tool result.
//
// A note is a file in the state directory, readable by its owner alone, with secrets masked.
// Whoever removes the file delivers the note, so there is no lock and none is delivered twice.
package notes

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/internal/system/regularfile"
	"github.com/guardctl/guardctl/internal/text/secrets"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

// The bounds on the queue. Past a count, the oldest notes go.
const (
	maxNotes      = 128
	maxPerProcess = 8
	maxText       = 1000 // characters
	maxAge        = 24 * time.Hour
)

// A file is named TIME-PID-BIRTH-CONVERSATION-RANDOM.txt, so a listing is in order of age.
const extension = ".txt"

type file struct {
	path         string
	left         time.Time
	process      string
	conversation string
}

// Leave queues a note. With no Conversation in the key, any conversation of that runtime process gets it.
func Leave(key ledger.Key, text string) error {
	if err := leave(key, text); err != nil {
		return fmt.Errorf("cannot leave a note for the model: %w", err)
	}
	return nil
}

func leave(key ledger.Key, text string) error {
	dir, err := directory()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	makeRoom(list(), processOf(key))
	draft, err := os.CreateTemp(dir, fmt.Sprintf("%020d-%s-%s-*", time.Now().UnixNano(), processOf(key), ledger.Digest(key.Conversation)))
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	masked := new(secrets.Masker).Text(termtext.Cut(text, maxText+secrets.Margin))
	_, err = draft.WriteString(termtext.Cut(termtext.Block(masked), maxText))
	draft.Close()
	if err != nil {
		return err
	}
	return os.Rename(draft.Name(), draft.Name()+extension)
}

func makeRoom(files []file, process string) {
	all := 0
	own := 0
	for _, f := range slices.Backward(files) {
		isOwn := f.process == process
		if all+1 >= maxNotes || isOwn && own+1 >= maxPerProcess {
			_ = os.Remove(f.path) // a hook may have been first
			continue
		}
		all++
		if isOwn {
			own++
		}
	}
}

// Take removes a session's notes from the queue and returns them, oldest first, with none repeated.
// It asks which session that is only if any note waits.
func Take(session func() ledger.Key) []string {
	files := list()
	if len(files) == 0 {
		return nil
	}
	key := session()
	var texts []string
	for _, f := range files {
		isFor := f.process == processOf(key) && (f.conversation == ledger.Digest("") || f.conversation == ledger.Digest(key.Conversation))
		if !isFor || !strings.HasSuffix(f.path, extension) {
			continue
		}
		text, _ := regularfile.Read(f.path, 4*maxText)
		isOurs := os.Remove(f.path) == nil
		if isOurs && len(text) > 0 && !slices.Contains(texts, string(text)) {
			texts = append(texts, string(text))
		}
	}
	return texts
}

// list returns the notes and unfinished drafts, oldest first, and removes those that are out of date.
func list() []file {
	dir, err := directory()
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	var files []file
	for _, entry := range entries {
		f, isNote := parse(dir, entry.Name())
		switch {
		case !isNote:
		case time.Since(f.left) > maxAge:
			_ = os.Remove(f.path)
		default:
			files = append(files, f)
		}
	}
	return files
}

func parse(dir, name string) (file, bool) {
	parts := strings.Split(name, "-")
	nanos, err := strconv.ParseInt(parts[0], 10, 64)
	if err != nil || len(parts) != 5 {
		return file{}, false
	}
	return file{filepath.Join(dir, name), time.Unix(0, nanos), parts[1] + "-" + parts[2], parts[3]}, true
}

func directory() (string, error) {
	state, err := config.StateDir()
	return filepath.Join(state, "notes"), err
}

func processOf(key ledger.Key) string {
	return strconv.Itoa(key.PID) + "-" + strconv.FormatInt(key.Birth, 10)
}
