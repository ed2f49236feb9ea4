package winsys

import (
	"strconv"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A ConsoleEvent is a call of GenerateConsoleCtrlEvent. Its PIDs are text, and may be unknown.
type ConsoleEvent struct {
	Words    string
	Break    bool   // Ctrl+Break rather than Ctrl+C
	Group    string // "0" for the whole console
	Attached string // the process whose console the caller has joined, or empty
}

// Report records the event's effect, and returns whether it finds a target.
func (e ConsoleEvent) Report(c engine.Context) engine.Status {
	hit := engine.Hit{Signal: "INT", Words: e.Words, By: model.ByGroup, Value: e.Group}
	if e.Break {
		hit.Signal = "BREAK"
	}
	const parentProcess = "-1"
	isAttached := e.Attached != "" && e.Attached != parentProcess
	if isAttached {
		hit.Value = e.Attached
	}
	view := c.Processes()
	pid, err := strconv.Atoi(hit.Value)
	switch {
	case !engine.Known(hit.Value):
	case err != nil:
		return engine.Failure
	case isAttached:
		for _, attached := range view.ByPID(pid) {
			hit.Matches = view.ByConsoleOf(attached.Process)
		}
	case e.Break && pid != 0 && !c.Typed(): // a script that stops its server so has given it a group
		hit.Matches = view.ByPID(pid)
	default:
		hit.Matches = view.ByConsoleEvent(pid)
	}
	return c.Report(hit)
}
