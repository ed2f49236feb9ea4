package shield

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/kernel"
)

// LastSignal returns the last harmful signal that a process sent to a session's runtime, with its true sender.
// With a signal's name, such as "KILL", it looks only for that one.
func LastSignal(session model.Session, signal string) (kernel.Event, bool) {
	for _, event := range slices.Backward(kernel.Signals(session.PID, session.Birth)) {
		if signal == "" || event.Signal == signal {
			return event, true
		}
	}
	return kernel.Event{}, false
}

// ServicePID returns the PID of the service under its unit, or zero. It asks nobody, so it cannot wait.
func ServicePID() int {
	members, _ := os.ReadFile("/sys/fs/cgroup/system.slice/guardctl.service/cgroup.procs")
	first, _, _ := strings.Cut(string(members), "\n")
	pid, _ := strconv.Atoi(first)
	return pid
}
