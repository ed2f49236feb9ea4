//go:build unix

package regularfile

import (
	"os"
	"syscall"
)

// NoFollow is the flag that keeps Open from following a symbolic link.
const NoFollow = syscall.O_NOFOLLOW

// ErrBusy says that another process holds a lock.
const ErrBusy = syscall.EWOULDBLOCK

func tryLock(f *os.File) error { return syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }
