//go:build unix

package regularfile

import (
	"os"
	"syscall"
)

const (
	noFollow = syscall.O_NOFOLLOW
	errBusy  = syscall.EWOULDBLOCK
)

func tryLock(f *os.File) error { return syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }
