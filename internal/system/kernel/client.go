package kernel

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Why the service cannot be asked.
var (
	ErrAbsent  = errors.New("the kernel service is not installed")
	ErrStopped = errors.New("the kernel service is not running")
)

// A Status describes a service that has proved itself with a real signal.
type Status struct {
	Mechanism string
	Runtimes  []Process
}

// Covers reports whether a runtime is enrolled.
func (s Status) Covers(pid int, birth int64) bool {
	return slices.ContainsFunc(s.Runtimes, func(p Process) bool { return p.PID == pid && p.Birth == birth })
}

// ReadStatus fails with ErrAbsent or ErrStopped where there is no service.
func ReadStatus() (Status, error) {
	if !Present() && isInstalled() {
		return Status{}, ErrStopped
	}
	reply, err := ask(Request{Operation: OpStatus})
	return Status{reply.Mechanism, reply.Runtimes}, err
}

// IsCurrent reports whether a runtime is enrolled, and lately enough that its protected processes need not be named again.
func IsCurrent(runtimePID int) (bool, error) {
	reply, err := ask(Request{Operation: OpCheck, Runtime: Process{PID: runtimePID}})
	return reply.IsCurrent, err
}

// Enrol keeps a runtime's descendants from harming it, its ancestors, and the processes listed with theirs.
// The runtime is this process or one above it, and stays enrolled across exec. A second call adds to the list.
func Enrol(runtimePID int, protected []Process) error {
	protected = protected[:min(len(protected), MaxProtected)]
	_, err := ask(Request{Operation: OpEnrol, Runtime: Process{PID: runtimePID}, Protected: protected})
	return err
}

// TakeRefusals returns this user's refusals, oldest first. Each is given out once.
func TakeRefusals() ([]Event, error) {
	reply, err := ask(Request{Operation: OpRefusals})
	return reply.Events, err
}

// Signals returns the last harmful signals that processes sent to an enrolled runtime and that got through,
// oldest first. The kernel's own, such as the OOM killer's and the terminal's, are not among them.
// The service remembers a user's last few ended runtimes, until it is restarted.
func Signals(runtimePID int, birth int64) []Event {
	reply, _ := ask(Request{Operation: OpSignals, Runtime: Process{PID: runtimePID, Birth: birth}})
	return reply.Events
}

func ask(request Request) (Reply, error) {
	if !Present() {
		return Reply{}, ErrAbsent
	}
	request.Version = Version
	message, err := json.Marshal(request)
	if err != nil {
		return Reply{}, err
	}
	answer, err := exchange(message)
	if err != nil {
		return Reply{}, err
	}
	var reply Reply
	if err := json.Unmarshal(answer, &reply); err != nil {
		return Reply{}, fmt.Errorf("the kernel service's reply is unreadable: %w", err)
	}
	if reply.Error != "" {
		return Reply{}, errors.New("the kernel service refuses: " + reply.Error)
	}
	return reply, nil
}
