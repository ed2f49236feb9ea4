package decisionlog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/system/identity"
	"github.com/guardctl/guardctl/internal/system/regularfile"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

const (
	rotateBytes = 4 << 20
	generations = 4 // the current file and three older ones

	appendFlags = os.O_RDWR | os.O_APPEND | os.O_CREATE | regularfile.NoFollow
)

// A Log is a directory of log files. The zero value is the user's log. It is safe for concurrent use,
// also by several processes.
type Log struct {
	Dir string // the state directory when empty
}

// Check reports whether records could be appended, and to which file. It appends none.
func (l Log) Check() (path string, err error) {
	dir, err := l.dir()
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return "", err
	}
	f, _, err := regularfile.Open(generation(dir, 0), appendFlags)
	if err != nil {
		return "", err
	}
	return f.Name(), f.Close()
}

func (l Log) dir() (string, error) {
	if l.Dir != "" {
		return l.Dir, nil
	}
	return config.StateDir()
}

// generation names a log file: 0 is the current one, and higher numbers are older.
func generation(dir string, n int) string {
	if n == 0 {
		return filepath.Join(dir, "log.jsonl")
	}
	return filepath.Join(dir, fmt.Sprintf("log.%d.jsonl", n))
}

// Append stores a masked copy of r, in the system log too where the machine asks for that.
// It says who wrote it, and sets the ID, the time and the policy's digest if they are unset.
func (l Log) Append(r Record) error {
	r = redact(stamp(r))
	forward(r)
	if err := l.append(r); err != nil {
		return fmt.Errorf("cannot write the log: %w", err)
	}
	return nil
}

func (l Log) append(r Record) error {
	line, err := encode(r)
	if err != nil {
		return err
	}
	dir, err := l.dir()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// Without the lock a record is still appended, in one write.
	unlock, locked := regularfile.Lock(filepath.Join(dir, "log.lock"))
	defer unlock()
	if locked {
		rotate(dir)
	}
	return appendLine(generation(dir, 0), line, locked)
}

func stamp(r Record) Record {
	r.Version = model.Version
	r.Host = identity.Host()
	r.User = identity.User()
	r.GuardctlVersion = identity.Version()
	if r.PolicyDigest == "" {
		r.PolicyDigest = config.Digest(config.Policies(config.Dirs(), false))
	}
	if r.ID == "" {
		r.ID = NewID()
	}
	if r.Time.IsZero() {
		r.Time = time.Now()
	}
	r.Time = r.Time.UTC()
	return r
}

func encode(r Record) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(r)
	return termtext.JSON(line.Bytes()), err
}

// rotate starts a new file once the current one is full. If a rename fails, the current file grows on.
func rotate(dir string) {
	if info, err := os.Lstat(generation(dir, 0)); err != nil || info.Size() < rotateBytes {
		return
	}
	// Shift only up to the first gap, so that a rotation that was cut short loses nothing when tried again.
	gap := 1
	for ; gap < generations-1; gap++ {
		if _, err := os.Lstat(generation(dir, gap)); err != nil {
			break
		}
	}
	for n := gap; n > 0; n-- {
		if os.Rename(generation(dir, n-1), generation(dir, n)) != nil {
			return
		}
	}
}

func appendLine(path string, line []byte, locked bool) error {
	f, info, err := regularfile.Open(path, appendFlags)
	if err != nil {
		return err
	}
	keepPrivate(f, info)
	if !locked || endsMidLine(f, info) {
		line = append([]byte{'\n'}, line...)
	}
	_, err = f.Write(line)
	return errors.Join(err, f.Close())
}

// endsMidLine reports whether the last writer was cut short, by a signal or a full disk.
func endsMidLine(f *os.File, info fs.FileInfo) bool {
	if info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, err := f.ReadAt(last[:], info.Size()-1)
	return err != nil || last[0] != '\n'
}
