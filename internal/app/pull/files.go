package pull

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/system/regularfile"
)

// lock makes the directory for pulled files, and keeps other pulls out of it.
func lock(dir config.Dir) (unlock func(), err error) {
	var f *os.File
	err = makeDir(dir)
	if err == nil {
		f, _, err = regularfile.Open(filepath.Join(dir.PulledDir(), "lock"), os.O_RDWR|os.O_CREATE|regularfile.NoFollow)
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return nil, fmt.Errorf("%w %s: %w", ErrNotWritable, dir.PulledDir(), errors.Unwrap(err))
	}
	if err != nil {
		return nil, err
	}
	if errors.Is(regularfile.Hold(f), regularfile.ErrBusy) {
		f.Close()
		return nil, errors.New("another pull is running")
	}
	return func() { f.Close() }, nil
}

// makeDir never leaves the machine's directory closed, whatever root's umask: every user's hook would take that for a broken policy.
func makeDir(dir config.Dir) error {
	if _, err := os.Stat(dir.PulledDir()); !regularfile.Missing(err) {
		return err
	}
	draft, err := os.MkdirTemp(dir.Path, ".pulled")
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	if dir.Scope == config.Machine {
		if err := os.Chmod(draft, 0o755); err != nil {
			return err
		}
	}
	err = os.Rename(draft, dir.PulledDir())
	if errors.Is(err, fs.ErrExist) { // another pull made it
		return nil
	}
	return err
}

// replace puts a whole new file in place of the old in one step. The caller holds the lock.
func replace(dir config.Dir, path string, data []byte) error {
	draft, _, err := regularfile.Open(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC|regularfile.NoFollow)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	if dir.Scope == config.Machine {
		err = errors.Join(err, draft.Chmod(0o644))
	}
	err = errors.Join(err, draft.Sync(), draft.Close())
	if err != nil {
		return err
	}
	return config.DespiteSharing(func() error { return os.Rename(draft.Name(), path) })
}
