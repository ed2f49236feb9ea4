// Package config reads the user's and the machine's configuration, and finds their added policy.
// Every setting adds protection, so files are merged by joining their lists.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/regularfile"
)

const maxFileBytes = 1 << 20

// Config is what all the config.toml files say together.
type Config struct {
	Protect      []model.Declaration
	Wrappers     []string
	StopCommands []string

	// Errors has an entry for each file that had to be left out.
	Errors []error
}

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
		f, err := loadFile(dir.File())
		if err != nil {
			merged.Errors = append(merged.Errors, err)
			continue
		}
		merged.Protect = append(merged.Protect, f.Protect...)
		merged.Wrappers = append(merged.Wrappers, f.Wrappers...)
		merged.StopCommands = append(merged.StopCommands, f.StopCommands...)
	}
	return merged
}

func loadFile(path string) (file, error) {
	data, err := regularfile.Read(path, maxFileBytes)
	if absent(path, err) {
		return file{}, nil
	}
	text, err := decodeText(path, data, err)
	if err != nil {
		return file{}, err
	}
	return parse(path, text)
}

// decodeText turns the outcome of reading a file into its text, or into an error that names it.
func decodeText(path string, data []byte, err error) (string, error) {
	if err != nil {
		return "", fileError(path, err)
	}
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
