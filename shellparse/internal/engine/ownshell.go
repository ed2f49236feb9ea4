package engine

import (
	"slices"

	"github.com/guardctl/guardctl/internal/model"
)

// A doom is an effect that ends the command's own shell, and the newest process at that moment.
type doom struct{ effect, newestPID int }

func (c Context) noteVictims(effect int, targets []model.Target) {
	found := &c.m.found
	if found.signalled == nil {
		found.signalled = map[int]bool{}
	}
	for _, target := range targets {
		found.signalled[target.PID] = true
		known := slices.ContainsFunc(found.doomed, func(d doom) bool { return d.effect == effect })
		if target.Role == model.RoleShell && !known {
			found.doomed = append(found.doomed, doom{effect, c.m.newestPID})
		}
	}
}

// Work notes that something real happens here, which is lost if the command's
// shell was ended before it got this far. Run calls it for every program.
func (c Context) Work() {
	for _, d := range c.m.found.doomed {
		starter := c.Self
		for starter.Planned() && starter.PID() != c.m.shell.PID() && starter.PPID() != c.m.shell.PID() {
			starter = starter.Parent()
		}
		if starter.PID() == c.m.shell.PID() || starter.PID() > d.newestPID {
			c.m.found.effects[d.effect].WorkFollows = true
		}
	}
}
