//go:build unix

package doctor

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// weaknessOf says what lets someone other than root change a file, or what a directory holds.
func weaknessOf(path string, info fs.FileInfo) string {
	stat := info.Sys().(*syscall.Stat_t)
	mode := info.Mode()
	switch {
	case stat.Uid != 0:
		return fmt.Sprintf("belongs to user %d", stat.Uid)
	case mode&fs.ModeSymlink != 0: // its mode means nothing
		return ""
	case mode.IsDir() && mode&fs.ModeSticky != 0: // only root can replace what is root's in it
		return ""
	case mode&0o002 != 0:
		return "is writable by everyone"
	case mode&0o020 != 0 && stat.Gid != 0:
		return fmt.Sprintf("is writable by group %d", stat.Gid)
	case os.Getuid() != 0 && unix.Access(path, unix.W_OK) == nil: // by an access list, or as a member of root's group
		return "is writable by you"
	}
	return ""
}
