package checkin

import (
	"syscall"

	"github.com/guardctl/guardctl/internal/model"
)

// Send reports that the runtime has called this process as its hook. Outside `guardctl run` it does nothing.
func Send() {
	if _, watched := syscall.Getenv(model.SupervisorVar); watched {
		ask(PID)
	}
}

// AskForWatcher has the watcher started outside the firewall. It reports whether there is a supervisor that took that on.
func AskForWatcher() bool {
	_, answered := ask(WatcherPID)
	return answered
}

// AskCover finds out whether this process is inside a firewall, and as what.
func AskCover() Cover {
	if answer, answered := ask(CoverPID); answered {
		return Cover(answer)
	}
	return Outside
}

func ask(pid uintptr) (answer int, answered bool) {
	for {
		// Not syscall.Kill: the Go scheduler takes that for a call that cannot wait, and keeps interrupting it.
		result, _, errno := syscall.Syscall(syscall.SYS_KILL, pid, 0, 0)
		if errno != syscall.EINTR {
			return int(result), errno == 0
		}
	}
}
