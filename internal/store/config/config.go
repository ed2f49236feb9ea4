// Package config reads the user's and the machine's configuration, and finds their added policy.
// Files are merged by joining their lists. Of a switch, the first file to set it decides, and that is the machine's.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/regularfile"
)

const maxFileBytes = 1 << 20

// Config is what all the config.toml files say together.
type Config struct {
	Protect      []model.Declaration
	Wrappers     []string
	StopCommands []string

	// SpareBystanders is nil where no file sets it.
	SpareBystanders *bool

	Watch

	// SystemLog and Bundle are those of one file, so Load leaves them out. Only the machine's may set SystemLog.
	SystemLog bool
	Bundle    *BundleSource

	// Errors has an entry for each file that had to be left out.
	Errors []error

	// BadValues has the settings of the watcher, the bundle and the system log that were passed over. No protection depends on those,
	// so the rest of their file holds.
	BadValues []error

	// NewerKeys has the keys that a file of a later version has, and this guardctl does not know.
	NewerKeys []error
}

// SparesBystanders reports whether the rule swept-bystander is on.
func (c Config) SparesBystanders() bool { return c.SpareBystanders == nil || *c.SpareBystanders }

// Warnings lists what was passed over in the files that hold.
func (c Config) Warnings() []error { return slices.Concat(c.BadValues, c.NewerKeys) }

// Faults lists all that is wrong with the files.
func (c Config) Faults() []error { return slices.Concat(c.Errors, c.Warnings()) }

// An Error is a fault in a configuration or policy file.
type Error struct {
	Path    string
	Line    int // 0 for the file as a whole
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Path + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Message)
}

// Load merges the config.toml of each directory that has one.
func Load(dirs []Dir) Config {
	var merged Config
	for _, dir := range dirs {
		c := loadFile(dir.File())
		if c.SystemLog && dir.Scope != Machine {
			c.BadValues = append(c.BadValues, &Error{Path: dir.File(), Message: "system_log is passed over; only the machine-wide file may set it"})
		}
		merged.Protect = append(merged.Protect, c.Protect...)
		merged.Wrappers = append(merged.Wrappers, c.Wrappers...)
		merged.StopCommands = append(merged.StopCommands, c.StopCommands...)
		merged.SpareBystanders = cmp.Or(merged.SpareBystanders, c.SpareBystanders)
		merged.Watch = merged.or(c.Watch)
		merged.Errors = append(merged.Errors, c.Errors...)
		merged.BadValues = append(merged.BadValues, c.BadValues...)
		merged.NewerKeys = append(merged.NewerKeys, c.NewerKeys...)
	}
	return merged
}

// SendsToSystemLog reports whether the machine wants records in its system log too.
func SendsToSystemLog() bool { return loadFile(Dir{Machine, machineDir()}.File()).SystemLog }

func loadFile(path string) Config {
	switch data, err := regularfile.Read(path, maxFileBytes); {
	case absent(path, err):
		return Config{}
	case err != nil:
		return Config{Errors: []error{fileError(path, err)}}
	default:
		return Parse(path, data)
	}
}

// Parse reads the content of one config.toml. If it has an error, the result holds nothing else.
func Parse(path string, data []byte) Config {
	var c Config
	text, err := decodeText(path, data)
	if err == nil {
		c, err = parse(path, text)
	}
	if err != nil {
		return Config{Errors: []error{err}}
	}
	return c
}

func decodeText(path string, data []byte) (string, error) {
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		return "", &Error{path, 1, "the file is UTF-16; save it as UTF-8"}
	}
	return string(bytes.TrimPrefix(data, []byte("\ufeff"))), nil
}

func fileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &Error{Path: path, Message: err.Error()}
}

// absent reports whether err, from opening path, means that there is nothing to read. That includes a home
// that belongs to someone else, as under `sudo -u`, but not a guardctl directory that is there and closed.
func absent(path string, err error) bool {
	if errors.Is(err, fs.ErrPermission) {
		_, err = os.Lstat(filepath.Dir(path))
		return err != nil
	}
	return regularfile.Missing(err)
}
