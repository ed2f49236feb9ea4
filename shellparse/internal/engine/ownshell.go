package engine

import (
	"slices"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// A doom is an effect that ends one of the command's own processes. Evaluation goes on
// as if that had survived, to find the work that is lost.
type doom struct {
	effect int
	victim *model.Target // as it is reported if work is lost
	ends   int           // the victim's PID, or that of a parent which stops because of it
	spared int           // children up to this PID were already started, and carry on
}

type ignoring struct {
	pid    int
	signal string
}

// Ignore notes whether Self survives a signal from now on.
func (c Context) Ignore(signal string, ignored bool) {
	signal, _ = c.ParseSignal(signal)
	c.m.found.ignored[ignoring{c.Self.PID(), signal}] = ignored
}

func (c Context) noteVictims(effect int, targets []model.Target) {
	for _, target := range targets {
		c.m.found.signalled[target.PID] = true
		if target.Swept || target.Role == model.RoleShell {
			c.doomVictim(effect, target)
		}
	}
}

func (c Context) doomVictim(effect int, victim model.Target) {
	found := &c.m.found
	victim.Role = model.RoleShell
	d := doom{effect: effect, victim: &victim, ends: victim.PID, spared: c.m.newestPID}
	known := slices.ContainsFunc(found.doomed, func(old doom) bool { return old.effect == effect && old.ends == d.ends })
	if known || c.below(victim.PID) == nil {
		return
	}
	if signal := found.effects[effect].Signal; signal != "KILL" && signal != "STOP" {
		if victim.Name == "sudo" || found.ignored[ignoring{victim.PID, signal}] { // sudo ignores its own command's
			return
		}
		if victim.Name == "timeout" { // it passes the signal on
			d.spared = 0
		}
	}
	found.doomed = append(found.doomed, d)
}

// below returns Self if it has the PID, else the child of that planned process through which Self descends, else nil.
func (c Context) below(pid int) *topology.Process {
	child := c.Self
	for p := c.Self; p != nil && p.Planned(); p = p.Parent() {
		if p.PID() == pid {
			return child
		}
		child = p
	}
	return nil
}

// Work notes that something real happens here, which is lost if the process that
// was to start it has been ended. Run calls it for every program.
func (c Context) Work() {
	for _, d := range slices.Concat(c.m.found.doomed, c.skippedBy) {
		if starter := c.below(d.ends); starter != nil && (starter.PID() == d.ends || starter.PID() > d.spared) {
			d.blame(&c.m.found.effects[d.effect])
		}
	}
}

func (d doom) blame(effect *model.Effect) {
	at := slices.IndexFunc(effect.Targets, func(t model.Target) bool { return t.PID == d.victim.PID })
	if at >= 0 {
		effect.Targets[at] = *d.victim
	} else if !effect.WorkFollows { // a repeat of the effect hit a process that its first record lacks
		effect.Targets = append(effect.Targets, *d.victim)
	}
	effect.WorkFollows = true
}

// exited returns the status that Self's parent sees, which may be a failure if Self was ended on the way.
func (c Context) exited(status Status) Status {
	found := &c.m.found
	if status == Success {
		found.failedBy = nil
	}
	if at := slices.IndexFunc(found.doomed, func(d doom) bool { return d.ends == c.Self.PID() }); at >= 0 {
		found.failedBy = []doom{found.doomed[at]}
		status = status.Or(Failure)
	}
	found.doomed = slices.DeleteFunc(slices.Clone(found.doomed), func(d doom) bool { return d.ends >= c.Self.PID() })
	return status
}

// NextCommand notes that the last program's status no longer matters.
func (c Context) NextCommand() { c.m.found.failedBy = nil }

// OnSuccess returns c for what runs only if the last program succeeded, as after &&.
func (c Context) OnSuccess() Context {
	for _, d := range c.m.found.failedBy {
		c.skippedBy = []doom{{effect: d.effect, victim: d.victim, ends: c.Self.PID()}}
	}
	return c
}

// StopOnFailure notes that Self goes no further unless the last program succeeded, as with `set -e`.
func (c Context) StopOnFailure() {
	for _, d := range c.m.found.failedBy {
		d.ends, d.spared = c.Self.PID(), c.m.newestPID
		c.m.found.doomed = append(c.m.found.doomed, d)
	}
	c.NextCommand()
}
