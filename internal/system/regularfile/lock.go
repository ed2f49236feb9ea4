package regularfile

import (
	"errors"
	"os"
	"time"
)

// lockWait bounds the wait for a process that was stopped while it held a lock.
const lockWait = 500 * time.Millisecond

// Lock takes the lock at path if it can, and holds it until unlock is called or the process ends.
func Lock(path string) (unlock func(), locked bool) {
	f, _, err := Open(path, os.O_RDWR|os.O_CREATE|NoFollow)
	if err != nil {
		return func() {}, false
	}
	return func() { f.Close() }, Hold(f) == nil
}

// Hold locks an open file until it is closed. It returns ErrBusy if another holder does not let go in time.
func Hold(f *os.File) error {
	deadline := time.Now().Add(lockWait)
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, 10*time.Millisecond) {
		err := tryLock(f)
		if !errors.Is(err, ErrBusy) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}
