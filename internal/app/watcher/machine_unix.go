//go:build unix

package watcher

import (
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/model"
)

// closeInherited closes what the runtime leaked to its hook. A pipe or a listening socket that stayed open here would outlive the session.
func closeInherited() {
	entries, _ := os.ReadDir(descriptorDir)
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		if fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
			unix.Close(fd)
		}
	}
}

func deathFrom(at time.Time, status unix.WaitStatus) model.Death {
	if !status.Signaled() {
		return model.Death{Time: at, Status: new(status.ExitStatus())}
	}
	return model.Death{Time: at, Signal: model.SignalName(status.Signal())}
}
