package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// ErrMounted reports that a file is a mount point, which can be neither replaced nor removed. See [File.Overwrite].
var ErrMounted = errors.New("it is a mount point")

// A temporary file's name is a number between these.
const (
	tempPrefix = ".guardctl-"
	tempSuffix = ".tmp"
)

// Save replaces the content in one step: a reader, or a crash, finds all of the old or all of the new.
// An existing file keeps its mode and owner, and a new one gets mode.
func (f File) Save(content []byte, mode fs.FileMode) error {
	if isMountPoint(f.Target) {
		return ErrMounted
	}
	temp := filepath.Join(filepath.Dir(f.Target), fmt.Sprint(tempPrefix, rand.Uint32(), tempSuffix))
	defer os.Remove(temp)
	fill := func(file *os.File) error { return f.fill(file, content, mode) }
	err := createUnseen(temp, fill)
	if errors.Is(err, errors.ErrUnsupported) {
		err = create(temp, fill)
	}
	if err != nil {
		return err
	}
	err = os.Rename(temp, f.Target)
	switch {
	case err == nil:
		return nil
	case refusedByMount(err):
		return ErrMounted
	case errors.Is(err, fs.ErrNotExist):
		return ErrChanged // another installation has swept the directory
	}
	return fmt.Errorf("cannot replace it: %w", cause(err))
}

func create(path string, fill func(*os.File) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("cannot write in its directory: %w", cause(err))
	}
	return errors.Join(fill(file), file.Close())
}

// fill makes temp ready to take the file's place.
func (f File) fill(temp *os.File, content []byte, mode fs.FileMode) error {
	if _, err := temp.Write(content); err != nil {
		return cause(err)
	}
	if f.Exists {
		mode = f.info.Mode()
		if err := keepOwner(temp, f.info); err != nil {
			return cause(err)
		}
	}
	if err := errors.Join(cause(temp.Chmod(mode)), cause(temp.Sync())); err != nil {
		return err
	}
	return f.checkUnchanged()
}

// Delete removes the file, unless it has changed.
func (f File) Delete() error {
	if err := f.checkUnchanged(); err != nil {
		return err
	}
	if isMountPoint(f.Target) {
		return ErrMounted
	}
	err := os.Remove(f.Target)
	if refusedByMount(err) {
		return ErrMounted
	}
	return cause(err)
}

func refusedByMount(err error) bool {
	return errors.Is(err, syscall.EBUSY) || errors.Is(err, syscall.EXDEV)
}

// Sweep removes from a directory the temporary files of a Save that was killed.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type().IsRegular() && isTemp(entry.Name()) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func isTemp(name string) bool {
	rest, hasPrefix := strings.CutPrefix(name, tempPrefix)
	number, hasSuffix := strings.CutSuffix(rest, tempSuffix)
	_, err := strconv.ParseUint(number, 10, 64)
	return hasPrefix && hasSuffix && err == nil
}
