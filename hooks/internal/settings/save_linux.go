package settings

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// createUnseen is create for a file that has no name until it is complete, so that being killed leaves nothing.
// It returns errors.ErrUnsupported where the file system cannot do that, or there is no /proc.
func createUnseen(path string, fill func(*os.File) error) error {
	file, err := os.OpenFile(filepath.Dir(path), os.O_WRONLY|unix.O_TMPFILE, 0o600)
	if err != nil {
		return errors.ErrUnsupported
	}
	defer file.Close()
	if err := fill(file); err != nil {
		return err
	}
	unnamed := "/proc/self/fd/" + strconv.Itoa(int(file.Fd()))
	if unix.Linkat(unix.AT_FDCWD, unnamed, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW) != nil {
		return errors.ErrUnsupported
	}
	return nil
}

// isMountPoint tells without writing in the directory, which in a container is often root's.
// It is always false before Linux 5.8.
func isMountPoint(path string) bool {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, 0, 0, &stat)
	return err == nil && stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
}
