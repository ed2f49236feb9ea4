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
	for syscall.Kill(PID, 0) == syscall.EINTR {
	}
}
