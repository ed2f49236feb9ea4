package summon

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"

	"github.com/guardctl/guardctl/internal/system/regularfile"
)

func readIfLocked(path string) (card string, isLocked bool) {
	f, _, err := regularfile.Open(path, os.O_RDONLY)
	if err != nil {
		return "", false
	}
	defer f.Close()
	handle := windows.Handle(f.Fd())
	err = windows.LockFileEx(handle, windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, new(windows.Overlapped))
	if !errors.Is(err, regularfile.ErrBusy) {
		_ = windows.UnlockFileEx(handle, 0, 1, 0, new(windows.Overlapped)) // closing frees it too, but not at once
		return "", false
	}
	buffer := make([]byte, maxCardBytes)
	n, _ := f.ReadAt(buffer, 1)
	return string(buffer[:n]), true
}

// startDetached leaves the runtime's Job Object where that allows it, so as not to end with the runtime.
func startDetached(command func() *exec.Cmd) (process *os.Process, err error) {
	const detached = windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP
	for _, flags := range []uint32{detached | windows.CREATE_BREAKAWAY_FROM_JOB, detached} {
		cmd := command()
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: flags}
		err = cmd.Start()
		if err == nil {
			return cmd.Process, nil
		}
	}
	return nil, err
}
