// Package ledger keeps a record of the user's agent sessions in the state directory: a file for each
// conversation of each runtime process, readable by its owner alone, with secrets masked.
//
// Hooks append to it without a lock. A file that is damaged or missing costs knowledge, never a verdict on the runtime.
package ledger

import (
	"hash/fnv"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/store/config"
)

// The bounds on its size.
const (
	maxFiles       = 256 // of sessions that have ended; twice as many in all
	maxFileBytes   = 32 << 10
	maxHeaderBytes = 2 << 10
	maxCommands    = 32  // that are read, and that a full file is cut back to
	maxText        = 200 // characters of a command or an argument
)

// A Ledger is a directory of session files. The zero value is the user's.
type Ledger struct {
	Dir string // the state directory when empty
}

// Path is the directory of the session files.
func (l Ledger) Path() (string, error) {
	if l.Dir != "" {
		return filepath.Join(l.Dir, "sessions"), nil
	}
	state, err := config.StateDir()
	return filepath.Join(state, "sessions"), err
}

// A header is the first line of a file.
type header struct {
	Version      int       `json:"version"`
	Scope        string    `json:"scope"` // the boot and PID namespace in which PID counts
	Runtime      string    `json:"runtime,omitempty"`
	PID          int       `json:"pid"`
	Birth        int64     `json:"birth"`
	Started      time.Time `json:"started"`
	Shared       bool      `json:"shared,omitempty"`
	Conversation string    `json:"conversation,omitempty"`
	Dir          string    `json:"cwd,omitempty"`
	Argv         []string  `json:"argv,omitempty"`
	Terminal     []string  `json:"terminal,omitempty"`
	Supervisor   string    `json:"supervisor,omitempty"`
	Noted        time.Time `json:"noted"`
}

// A Key names a file. It has all that a hook can learn cheaply, so that a known session costs it one append.
type Key struct {
	PID          int
	Birth        int64
	Conversation string
}

const extension = ".jsonl"

func (k Key) fileName() string {
	return strconv.Itoa(k.PID) + "-" + strconv.FormatInt(k.Birth, 10) + "-" + Digest(k.Conversation) + extension
}

// Digest makes any id fit for a file's name.
func Digest(id string) string {
	sum := fnv.New64a()
	sum.Write([]byte(id))
	return strconv.FormatUint(sum.Sum64(), 16)
}

// A fileName is what the name of a file says.
type fileName struct {
	name         string
	pid          int
	birth        int64
	conversation string // its digest
}

func parseName(name string) (fileName, bool) {
	stem, isOurs := strings.CutSuffix(name, extension)
	parts := strings.Split(stem, "-")
	if !isOurs || len(parts) != 3 {
		return fileName{}, false
	}
	pid, pidErr := strconv.Atoi(parts[0])
	birth, birthErr := strconv.ParseInt(parts[1], 10, 64)
	return fileName{name, pid, birth, parts[2]}, pidErr == nil && birthErr == nil
}
