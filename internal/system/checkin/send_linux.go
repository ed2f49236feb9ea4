package checkin

import (
	"syscall"

	"github.com/guardctl/guardctl/internal/model"
)

// Send reports that the runtime has called this process as its hook. Outside `guardctl run` it does nothing.
func Send() {
	if _, watched := syscall.Getenv(model.SupervisorVar); !watched {
		return
	}
	// Not syscall.Kill: the Go scheduler takes that for a call that cannot wait, and keeps interrupting it.
	for errno := syscall.EINTR; errno == syscall.EINTR; {
		_, _, errno = syscall.Syscall(syscall.SYS_KILL, PID, 0, 0)
	}
}
