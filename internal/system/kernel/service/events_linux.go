package service

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/kernel"
	"github.com/guardctl/guardctl/internal/system/kernel/bpf"
)

// A refusal waits for its viewer to fetch it.
type refusal struct {
	viewer viewer
	cause  bpf.Event
	event  kernel.Event
}

var actions = map[bpf.Action]model.Action{bpf.Signal: model.ActionSignal, bpf.Trace: model.ActionTrace, bpf.Limit: model.ActionStarve}

// fileEvents gives each event that the kernel has reported to its session.
func (r *registry) fileEvents() {
	for _, cause := range r.enforcer.TakeEvents() {
		s := r.sessions[cause.Target.Session]
		switch {
		case s == nil:
		case cause.IsRefused == 0:
			s.signals = appendBounded(s.signals, s.describe(cause), maxSignals)
		case !slices.ContainsFunc(s.account.refusals, func(earlier refusal) bool { return earlier.cause == cause }):
			s.account.refusals = appendBounded(s.account.refusals, refusal{s.viewer, cause, s.describe(cause)}, maxRefusals)
		}
	}
}

func (s *session) describe(cause bpf.Event) kernel.Event {
	event := kernel.Event{
		Time:        time.Now(),
		Action:      actions[cause.Action],
		Runtime:     s.runtime(),
		Target:      s.protected[cause.Target.Process],
		Sender:      s.viewer.describe(cause.Sender.Process, unix.ByteSliceToString(cause.Sender.Name[:])),
		SenderUID:   int(cause.Sender.UID),
		FromSession: slices.Contains(cause.Sender.Sessions[:], s.id),
	}
	if cause.Action == bpf.Signal {
		event.Signal = model.SignalName(unix.Signal(cause.Signal))
	}
	return event
}

func (a *account) takeRefusals(v viewer) []kernel.Event {
	var taken []kernel.Event
	var others []refusal
	for _, r := range a.refusals {
		if r.viewer == v {
			taken = append(taken, r.event)
		} else {
			others = append(others, r)
		}
	}
	a.refusals = others
	return taken
}
