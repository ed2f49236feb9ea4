package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

const (
	maxWordsBytes = 400

	// Past maxWordedEffects, effects that differ only in their words count as one.
	maxWordedEffects = 64
)

// A Hit is an effect as a program or front end reports it.
type Hit struct {
	Action model.Action // ActionSignal when empty
	Signal string       // from ParseSignal
	Words  string       // the call, for people

	// By and Value are the selector. An unknown part in Value makes the effect unresolved.
	By      model.SelectorKind
	Value   string
	Matches []topology.Match

	// Unresolved says that Matches may be incomplete for some other reason.
	Unresolved bool
}

type findings struct {
	effects     []model.Effect
	gaps        []model.Gap
	droppedKill bool           // something that the budget dropped names a kill
	seen        map[string]int // an effect's identity, to its index
	listed      map[int]lookup // by each PID that one printed
	sweeps      int
	signalled   map[int]bool
	ignored     map[ignoring]bool
	doomed      []doom
	failedBy    []doom // what ended the last program, if anything did
	trails      []model.Trail
}

// A lookup is the last search that gave out a PID.
type lookup struct {
	sweep int
	why   string
}

// Report records an effect. It returns whether the effect finds a target, as kill programs do.
func (c Context) Report(h Hit) Status {
	h.Action = cmp.Or(h.Action, model.ActionSignal)
	effect := model.Effect{
		Action: h.Action, Signal: h.Signal, Words: shorten(Display(h.Words)), Origin: model.OnDisk,
		Selector: model.Selector{Kind: h.By, Value: shorten(Display(h.Value))},
		Resolved: !h.Unresolved && Known(h.Value),
	}
	if !c.onDisk || UnknownFrom(h.Value) == typedUnknown {
		effect.Origin = model.Typed
	}
	var status Status
	effect.Targets, status = c.targets(h)
	if !effect.Resolved {
		status = Undecided
	}
	harmful := effect.Action != model.ActionSignal || Harmful(effect.Signal)
	if harmful && effect.Origin == model.OnDisk && wasDropped(h.Value) {
		c.recordGap(model.GapBudget, "the target of `"+effect.Words+"` depends on work that outran its budget", true)
	}
	if harmful && slices.ContainsFunc(effect.Targets, func(t model.Target) bool { return !t.Planned }) {
		c.Work()
	}
	index := c.record(effect)
	if harmful {
		c.noteTrail(index)
		c.noteVictims(index, effect.Targets)
	}
	return status
}

func (c Context) targets(h Hit) ([]model.Target, Status) {
	targets, status, view := []model.Target{}, Failure, c.Processes()
	taken := map[int]bool{}
	sources := sync.OnceValue(func() []string { return append(slices.Collect(maps.Keys(c.m.files.texts)), c.m.text) })
	c.m.found.sweeps++
	for _, match := range h.Matches {
		pid := match.PID()
		found := lookup{c.m.found.sweeps, match.Why}
		byNumber := h.By == model.ByPID || h.By == model.ByGroup
		swept := !byNumber || c.WasListed(pid) && !c.Mentions(pid)
		if swept && h.By == model.ByPID {
			found = c.m.found.listed[pid]
		}
		permitted := h.Action != model.ActionSignal || view.MaySignal(match.Process)
		if taken[pid] || swept && !permitted {
			continue
		}
		taken[pid] = true
		target := view.Target(match.Process)
		target.Why, target.Swept = Display(found.why), swept
		if swept && !match.IsDead() {
			target.Sweep = found.sweep
		}
		if target.Sweep != 0 && target.Owner != model.OwnerThis {
			view.DescribeSweep(&target, match.Process, byNumber, sources())
		}
		if target.Planned {
			target.Name, target.Argv = Display(target.Name), []string{shorten(Display(strings.Join(target.Argv, " ")))}
		}
		targets = append(targets, target)
		if target.Sweep != 0 && IsListed(h.Signal, "TERM,KILL,INT") {
			targets = append(targets, view.PeersInside(match.Process, target.Sweep, taken)...)
		}
		if permitted && !c.MayBeGone(match.Process) {
			status = Success
		} else if status != Success {
			status = Undecided
		}
	}
	return targets, status
}

// record adds an effect unless it is there already, and returns its index.
func (c Context) record(effect model.Effect) int {
	found := &c.m.found
	key := fmt.Appendf(nil, "%s %s %s %t %s", effect.Action, effect.Signal, effect.Origin, effect.Resolved, effect.Selector.Kind)
	for _, target := range effect.Targets {
		if !target.Planned || target.Role == model.RoleShell {
			key = fmt.Appendf(key, " %d%t", target.PID, target.Swept)
		}
	}
	if len(found.effects) < maxWordedEffects {
		key = fmt.Appendf(key, " %s", effect.Words)
	}
	index, seen := found.seen[string(key)]
	if !seen {
		index, effect.Route = len(found.effects), c.steps()
		found.seen[string(key)] = index
		found.effects = append(found.effects, effect)
		if c.m.Found != nil {
			c.m.Found(effect)
		}
	}
	return index
}

// MayBeGone reports whether p could have ended by now: it was signalled earlier, or is the command's own child.
func (c Context) MayBeGone(p *topology.Process) bool {
	return c.m.found.signalled[p.PID()] || p.Planned() && p.PID() != c.Self.PID() && (c.m.shell == nil || p.PID() != c.m.shell.PID())
}

// Listed notes that a lookup gave out these processes' PIDs, so that a later
// kill of one counts as a sweep and can say why it matched. Each Why is kept.
// It returns whether the lookup finds anything.
func (c Context) Listed(matches []topology.Match) Status {
	c.m.found.sweeps++
	for _, match := range matches {
		c.m.found.listed[match.PID()] = lookup{c.m.found.sweeps, match.Why}
	}
	return c.Finds(matches)
}

// Finds is the status of a lookup with these matches.
func (c Context) Finds(matches []topology.Match) Status {
	if slices.ContainsFunc(matches, func(m topology.Match) bool { return !c.MayBeGone(m.Process) }) {
		return Success
	}
	return StatusOf(len(matches) > 0).AllOf(Undecided)
}

// WasListed reports whether a lookup gave out a PID.
func (c Context) WasListed(pid int) bool {
	_, listed := c.m.found.listed[pid]
	return listed
}

// Mentions reports whether a PID or a port stands in the request or in a PID file, which makes it no sweep.
func (c Context) Mentions(number int) bool {
	type numbersInRequest struct{}
	numbers := Once(c, numbersInRequest{}, func() []string {
		return slices.Sorted(strings.FieldsFuncSeq(c.m.text, func(r rune) bool { return r < '0' || r > '9' }))
	})
	_, inRequest := slices.BinarySearch(numbers, strconv.Itoa(number))
	return inRequest || c.m.files.texts[strconv.Itoa(number)] != ""
}

func shorten(text string) string {
	if len(text) <= maxWordsBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxWordsBytes], "") + "…"
}
