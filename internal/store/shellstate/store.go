// Package shellstate keeps what commands leave in a shell that persists, from one call of the guard to the next.
package shellstate

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/system/regularfile"
)

// Shells end without notice, so the records that were used longest ago make room for new ones.
const (
	maxRecords = 128
	maxIdle    = 30 * 24 * time.Hour
)

// A Key says whose state is meant.
type Key struct {
	PID      int
	Birth    int64 // tells it from others that have had the PID
	Session  string
	Language model.Dialect
}

// Seen is what was observed of a shell's directory just before a command.
type Seen struct {
	RequestDir string `json:"request_dir,omitempty"`
	ProcessDir string `json:"process_dir,omitempty"`
}

// A Record is one shell's state within one session.
type Record struct {
	Version int              `json:"version"`
	Seen    Seen             `json:"seen"`
	State   model.ShellState `json:"state"`
}

// A Store is safe for concurrent use, also by several processes. The zero value is the user's.
type Store struct {
	Dir string // the state directory when empty

	// InMemory keeps changes in this process, and writes nothing.
	InMemory bool

	mu     sync.Mutex
	memory []remembered // the latest last
}

type remembered struct {
	name string
	data []byte
}

// Load returns a shell's record, which is empty if there is none and incomplete if it cannot be read.
func (s *Store) Load(key Key) Record {
	s.mu.Lock()
	defer s.mu.Unlock()
	record, _ := s.load(key)
	return record
}

// Update adds a command's changes to a shell's record.
func (s *Store) Update(key Key, seen Seen, changes model.ShellState) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.update(key, seen, changes); err != nil {
		return fmt.Errorf("cannot keep the state of shell %d for its next command: %w", key.PID, err)
	}
	return nil
}

func (s *Store) update(key Key, seen Seen, changes model.ShellState) error {
	if s.InMemory {
		data, _, err := s.changed(key, seen, changes)
		s.memory = slices.DeleteFunc(s.memory, func(r remembered) bool { return r.name == key.fileName() })
		s.memory = append(s.memory[max(0, len(s.memory)+1-maxRecords):], remembered{key.fileName(), data})
		return err
	}
	dir, err := s.dir()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	unlock, _ := regularfile.Lock(filepath.Join(dir, lockName))
	defer unlock()
	data, old, err := s.changed(key, seen, changes)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, key.fileName())
	if slices.Equal(data, old) {
		return os.Chtimes(path, time.Time{}, time.Now())
	}
	if old == nil {
		prune(dir)
	}
	return replace(path, data)
}

// changed returns the encoded record after the changes, and as it was.
func (s *Store) changed(key Key, seen Seen, changes model.ShellState) (data, old []byte, err error) {
	record, old := s.load(key)
	record.Seen = seen
	record.State = merge(record.State, changes)
	data, err = json.Marshal(record)
	return data, old, err
}

func (s *Store) load(key Key) (Record, []byte) {
	fresh := Record{Version: model.Version}
	data, err := s.read(key.fileName())
	if regularfile.Missing(err) {
		return fresh, nil
	}
	var record Record
	if err != nil || json.Unmarshal(data, &record) != nil || record.Version != model.Version {
		fresh.State.Incomplete = true
		return fresh, data
	}
	return record, data
}

func (s *Store) read(name string) ([]byte, error) {
	if at := slices.IndexFunc(s.memory, func(r remembered) bool { return r.name == name }); at >= 0 {
		return s.memory[at].data, nil
	}
	dir, err := s.dir()
	if err != nil {
		return nil, os.ErrNotExist
	}
	return regularfile.Read(filepath.Join(dir, name), 2*maxStateBytes)
}

func (s *Store) dir() (dir string, err error) {
	dir = s.Dir
	if dir == "" {
		dir, err = config.StateDir()
	}
	return filepath.Join(dir, "shells"), err
}

// fileName has the session as a hash, since that is any text.
func (k Key) fileName() string {
	sum := sha256.Sum256([]byte(string(k.Language) + " " + k.Session))
	return fmt.Sprintf("%d-%d-%x.json", k.PID, k.Birth, sum[:12])
}
