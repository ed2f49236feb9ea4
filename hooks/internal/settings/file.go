package settings

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// ErrChanged reports that another program wrote a file between its reading and its saving.
var ErrChanged = errors.New("another program changed it meanwhile")

const maxFileBytes = 4 << 20

// A File is a file as it was when it was read.
type File struct {
	Content []byte
	Exists  bool

	// Target is where the content lives, past any symlinks.
	Target string
	Linked bool

	info fs.FileInfo
}

// Load reads a file, which need not exist.
func Load(path string) (File, error) {
	target, linked, err := follow(path)
	if err != nil {
		return File{}, err
	}
	file := File{Target: target, Linked: linked}
	file.info, err = os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return file, nil
	case err != nil:
		return File{}, cause(err)
	case !file.info.Mode().IsRegular():
		return File{}, errors.New("it is not a regular file")
	case file.info.Size() > maxFileBytes:
		return File{}, errors.New("it is larger than 4 MiB")
	}
	file.Exists = true
	file.Content, err = os.ReadFile(target)
	return file, cause(err)
}

// follow resolves a symlink even if what it points to is still to be made.
func follow(path string) (target string, linked bool, err error) {
	for range 40 {
		next, err := os.Readlink(path)
		if err != nil {
			return path, linked, nil
		}
		if !filepath.IsAbs(next) {
			dir, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				return "", false, cause(err)
			}
			next = filepath.Join(dir, next)
		}
		path, linked = next, true
	}
	return "", false, errors.New("its symlinks form a loop")
}

// cause strips the path from an error, since callers name the file themselves.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}

func (f File) checkUnchanged() error {
	now, err := Load(f.Target)
	if err == nil && (now.Exists != f.Exists || !bytes.Equal(now.Content, f.Content)) {
		return ErrChanged
	}
	return err
}
