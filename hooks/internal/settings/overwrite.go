package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

// A journal lets an Overwrite that was cut short be undone.
type journal struct {
	Before []byte `json:"before"`
	After  []byte `json:"after"`
}

// Overwrite changes the file in place, for one that cannot be replaced. That takes several steps,
// so the old content is first put in a journal at journalPath, from which [File.Recover] restores it.
func (f File) Overwrite(content []byte, journalPath string) error {
	file, err := os.OpenFile(f.Target, os.O_WRONLY, 0)
	if err != nil {
		return fmt.Errorf("%w, and cannot be written: %w", ErrMounted, cause(err))
	}
	defer file.Close()
	copied, err := Load(journalPath)
	if err == nil {
		err = copied.Save(Marshal(journal{Before: f.Content, After: content}), 0o600)
	}
	if err != nil {
		return fmt.Errorf("%w, and its content cannot be kept safe in %s: %w", ErrMounted, journalPath, err)
	}
	if err := f.checkUnchanged(); err != nil {
		return errors.Join(err, os.Remove(journalPath))
	}
	failure := rewrite(file, len(f.Content), content)
	if failure != nil && restore(file, f.Content) != nil {
		return fmt.Errorf("%w; the next install or uninstall restores it from %s", failure, journalPath)
	}
	return errors.Join(failure, os.Remove(journalPath))
}

// rewrite keeps the file readable between its steps, since no format minds blank lines at the end.
// It grows the file first, so that a full disk stops it before anything is overwritten.
func rewrite(file *os.File, oldSize int, content []byte) error {
	size := max(oldSize, len(content))
	if _, err := file.WriteAt(padded(nil, size-oldSize), int64(oldSize)); err != nil {
		return cause(err)
	}
	if _, err := file.WriteAt(padded(content, size), 0); err != nil {
		return cause(err)
	}
	return errors.Join(cause(file.Truncate(int64(len(content)))), cause(file.Sync()))
}

func restore(file *os.File, content []byte) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return rewrite(file, int(info.Size()), content)
}

func padded(content []byte, size int) []byte {
	return slices.Concat(content, bytes.Repeat([]byte{'\n'}, size-len(content)))
}

// Recover undoes an Overwrite that was cut short, if there was one, and drops its journal.
// A file that has been edited since is left as it is.
func (f File) Recover(journalPath string) error {
	data, err := os.ReadFile(journalPath)
	if err != nil {
		return nil // there is none, or no state directory
	}
	var j journal
	if json.Unmarshal(data, &j) == nil && f.Exists && j.isMidway(f.Content) {
		if err := f.putBack(j.Before); err != nil {
			return fmt.Errorf("it was left half written, and cannot be restored from %s: %w", journalPath, err)
		}
	}
	if err := os.Remove(journalPath); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (f File) putBack(content []byte) error {
	file, err := os.OpenFile(f.Target, os.O_WRONLY, 0)
	if err != nil {
		return cause(err)
	}
	return errors.Join(restore(file, content), file.Close())
}

// isMidway reports whether content is unfinished work: each byte is the old or the new one at its place.
func (j journal) isMidway(content []byte) bool {
	size := max(len(j.Before), len(j.After))
	if len(content) < len(j.Before) || len(content) > size || bytes.Equal(content, j.After) {
		return false
	}
	before := padded(j.Before, size)
	after := padded(j.After, size)
	for i, b := range content {
		if b != before[i] && b != after[i] {
			return false
		}
	}
	return true
}
