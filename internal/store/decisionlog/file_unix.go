//go:build unix

package decisionlog

import (
	"io/fs"
	"os"
	"syscall"
)

const (
	noFollow = syscall.O_NOFOLLOW
	errBusy  = syscall.EWOULDBLOCK
)

// tryLock locks f until it is closed or the process ends.
func tryLock(f *os.File) error { return syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }

// keepPrivate takes back access that others were given. Some file systems have no modes, so it may fail.
func keepPrivate(f *os.File, info fs.FileInfo) {
	if info.Mode().Perm()&0o077 != 0 {
		_ = f.Chmod(0o600)
	}
}
