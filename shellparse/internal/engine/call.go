package engine

import (
	"slices"

	"github.com/guardctl/guardctl/internal/model"
)

const (
	// maxRecursion is how deep a function may call itself before its arguments widen. Process trees are shallower.
	maxRecursion = 24
	// maxAimlessRecursion takes its place when nothing is seen to bring the end nearer.
	maxAimlessRecursion = 3
	// From deepCalls on, no recursion is followed exactly, so that maxCalls is left for calls that differ.
	deepCalls = 64
	maxCalls  = 256
)

// A Callee is a function, subroutine or script that is about to be called. V must be able to hold a string.
type Callee[V any] struct {
	Body any    // the same for every call of it
	Name string // for people
	Args []V
	Same func(a, b V) bool
	// Text returns what an argument holds, if that is more than a string.
	Text func(V) string
	// Vague says that an argument is not fully known.
	Vague bool
	// State is the caller's Paths, if the callee shares them.
	State state
}

type state interface {
	Mark() Mark
	widen(mark Mark, unknown string) bool
	changedSince(mark Mark) bool
}

// An activation is a call that has not returned yet.
type activation struct {
	outer *activation
	depth int
	body  any
	args  any
	// widened is the unknown text in this call's arguments, if it stands for all deeper ones.
	widened string

	// These are as they were at the call.
	state       state
	mark, files Mark
	environment string // only of a script that has run itself
	alongside   int
	history

	selfCalls, forkedSelfCalls int
}

// A summary covers the arguments of every call that was followed without steps to pay for it.
type summary[V any] struct {
	args  []V
	calls int
}

// Admit decides how a call is followed: exactly, with widened arguments, or not at all because an earlier call covers
// it. It returns the body's context and arguments, or else the unknown text that stands for the call's result.
func Admit[V any](c Context, callee Callee[V]) (inner Context, args []V, skipped string) {
	call := &activation{outer: c.calls, body: callee.Body, args: callee.Args, state: callee.State, alongside: c.alongside}
	nearest, active := c.activationsOf(callee.Body)
	if c.calls != nil {
		call.depth = c.calls.depth + 1
	}
	if call.depth > maxCalls {
		c.recordGap(model.GapBudget, "calls are nested too deeply", c.textNamesKill())
		return c, nil, Dropped
	}
	if nearest != nil && nearest.widened != "" {
		return c, nil, nearest.widened
	}
	args = callee.Args
	if nearest != nil {
		call.widened = callee.recurse(c, call, nearest, active)
	}
	if call.widened == Dropped || c.Exhausted() {
		callee.noteDropped(c)
	}
	if call.widened != "" {
		args = callee.widenArgs(nearest.args.([]V), call.widened)
		if call.state != nil && call.state == nearest.state {
			call.state.widen(nearest.mark, call.widened)
		}
	}
	if c.Exhausted() {
		callee.Args = args
		var covered bool
		args, covered = callee.summarise(c)
		if covered {
			return c, nil, c.Outran("a call of " + callee.Name)
		}
	}
	if call.state != nil {
		call.mark = call.state.Mark()
	}
	call.files = c.m.files.written.Mark()
	call.history = c.m.history
	c.calls = call
	return c, args, ""
}

func (callee Callee[V]) noteDropped(c Context) {
	for _, arg := range callee.Args {
		text, isText := any(arg).(string)
		if !isText && !c.m.found.droppedKill {
			text = callee.Text(arg)
		}
		c.SpendOn(text)
		c.NoteDropped(text)
	}
}

func (c Context) activationsOf(body any) (nearest *activation, count int) {
	for call := c.calls; call != nil; call = call.outer {
		if call.body != body {
			continue
		}
		if count == 0 {
			nearest = call
		}
		count++
	}
	return nearest, count
}

// recurse returns the unknown text to widen a recursive call with, or "" to follow it exactly.
func (callee Callee[V]) recurse(c Context, call, nearest *activation, active int) (unknown string) {
	sameArgs := slices.EqualFunc(nearest.args.([]V), callee.Args, callee.Same)
	doubtful := c.m.doubts > nearest.doubts
	if sameArgs && call.state == nil {
		call.environment = c.ListEnv()
	}
	identical := sameArgs && !doubtful && call.repeats(nearest, c.m.files.written.Mark())
	if identical {
		c.noteSelfCall(nearest, callee.Name)
	}
	aimless := identical || doubtful && (sameArgs || callee.Vague)
	switch {
	case aimless && (active >= maxAimlessRecursion || c.nearNestingLimit()):
		return c.Own(Unknown)
	case active >= maxRecursion || call.depth >= deepCalls || c.nearNestingLimit():
		return c.Outran("the recursion of " + callee.Name)
	}
	return ""
}

// repeats reports whether a call finds the variables, environment and files as an outer one did.
func (call *activation) repeats(outer *activation, files Mark) bool {
	if call.state != outer.state || call.environment != outer.environment || files != outer.files {
		return false
	}
	return call.state == nil || !call.state.changedSince(outer.mark)
}

// widenArgs makes unknown each argument that differs from an earlier call's, and all if their number does.
func (callee Callee[V]) widenArgs(earlier []V, unknown string) []V {
	args := make([]V, max(len(callee.Args), min(len(earlier), len(callee.Args)+1)))
	for i := range args {
		args[i] = any(unknown).(V)
		if len(earlier) == len(callee.Args) && callee.Same(earlier[i], callee.Args[i]) {
			args[i] = earlier[i]
		}
	}
	return args
}

// summarise returns arguments that cover this call's and those of the callee's summary, and whether that covered them
// already. The first call is followed as it is, the second with what differs unknown, and the third with all unknown.
func (callee Callee[V]) summarise(c Context) (args []V, covered bool) {
	type summaryOf struct{ body any }
	known := Once(c, summaryOf{callee.Body}, func() *summary[V] { return &summary[V]{args: callee.Args} })
	args = callee.widenArgs(known.args, Dropped)
	if known.calls == 3 || known.calls > 0 && slices.EqualFunc(args, known.args, callee.Same) {
		return nil, true
	}
	known.calls++
	if known.calls == 3 {
		args = slices.Repeat([]V{any(Dropped).(V)}, len(args))
	}
	if known.calls > 1 {
		c.Outran("a call of " + callee.Name)
	}
	known.args = args
	return args, false
}
