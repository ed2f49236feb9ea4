package decisionlog

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

const (
	noFollow = 0
	errBusy  = windows.ERROR_LOCK_VIOLATION
)

// tryLock locks f until it is closed or the process ends.
func tryLock(f *os.File) error {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	return windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, new(windows.Overlapped))
}

// keepPrivate has nothing to do: the file inherits the access list of the user's profile.
func keepPrivate(*os.File, fs.FileInfo) {}
