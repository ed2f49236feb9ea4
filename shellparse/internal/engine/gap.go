package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/guardctl/guardctl/internal/model"
)

// maxGaps bounds the gaps that are kept, apart for those that name a kill and those that do not.
const maxGaps = 16

// GiveUp records a gap, and returns what is then known of the result: nothing.
// The unread text is what will not be evaluated because of it.
func (c Context) GiveUp(cause model.GapCause, message, unread string) Result {
	c.recordGap(cause, message, c.m.namesKill(unread))
	if cause == model.GapBudget {
		return Skipped(Dropped)
	}
	return Unmodelled()
}

// Outran records that something is widened for want of steps, and returns the unknown text that stands for what is
// dropped. That leaves no text unread, unless the unknown text later decides what runs or what is killed.
func (c Context) Outran(what string, dropped ...string) string {
	c.NoteDropped(dropped...)
	c.recordGap(model.GapBudget, what+" outran its budget, and was widened", false)
	return Dropped
}

// NoteDropped is told of text that an unknown value stands for, because of the budget.
func (c Context) NoteDropped(texts ...string) {
	c.m.found.droppedKill = c.m.found.droppedKill || slices.ContainsFunc(texts, c.m.Library.NamesKill)
}

const runsDropped = "what is run here depends on work that outran its budget"

// NeedsToRun is told of text that says what runs next. If the budget dropped part of it, it may be anything that was dropped.
func (c Context) NeedsToRun(text string) {
	if wasDropped(text) {
		c.recordGap(model.GapBudget, runsDropped, false)
	}
}

// Gaps returns the places where the analysis gave up.
func (m *Machine) Gaps() []model.Gap {
	for i, gap := range m.found.gaps {
		if gap.Message == runsDropped { // only now is all that was dropped known
			m.found.gaps[i].NamesKill = m.found.droppedKill || m.namesKill(m.text)
		}
	}
	return m.found.gaps
}

// Unparsed notes that source does not parse, and returns what is then known of its result.
func (c Context) Unparsed(source Source, cause error) Result {
	if c.keys.reject(source.Text) {
		return Unmodelled()
	}
	if !Known(source.Text) && !c.m.namesKill(source.Text) { // the unknown parts may well be what is missing
		c.NeedsToRun(source.Text)
		return Unmodelled()
	}
	return c.GiveUp(model.GapSyntax, fmt.Sprintf("the %s does not parse: %v", source.Dialect, cause), source.Text)
}

// TooDeep gives up on what is nested past a limit. For typed text that ends the analysis.
func (c Context) TooDeep() {
	if !c.onDisk {
		panic(abort{model.GapLimit, fmt.Sprintf("the command is nested more than %d levels deep", model.MaxNesting)})
	}
	c.recordGap(model.GapBudget, "it is nested too deeply", c.textNamesKill())
}

func (c Context) recordGap(cause model.GapCause, message string, namesKill bool) {
	gap := model.Gap{Cause: cause, Message: shorten(Display(message)), Origin: c.origin(), NamesKill: namesKill}
	alike := 0
	for _, known := range c.m.found.gaps {
		if known.Cause == cause && (known.Message == runsDropped) == (message == runsDropped) && known.Origin == gap.Origin && known.NamesKill == namesKill {
			alike++
		}
	}
	if alike >= maxGaps {
		return
	}
	gap.Route = c.steps()
	isKnown := func(known model.Gap) bool {
		return known.Message == gap.Message && known.NamesKill == namesKill && slices.Equal(known.Route, gap.Route)
	}
	if !slices.ContainsFunc(c.m.found.gaps, isKnown) {
		c.m.found.gaps = append(c.m.found.gaps, gap)
	}
}

func (c Context) origin() model.Origin {
	if c.onDisk {
		return model.OnDisk
	}
	return model.Typed
}

// textNamesKill searches the request and every script that is under way.
func (c Context) textNamesKill() bool {
	for call := c.calls; call != nil; call = call.outer {
		if script, ok := call.body.(string); ok && Once(c, call, func() bool { return c.m.namesKill(script) }) {
			return true
		}
	}
	return Once(c, c.m, func() bool { return c.m.namesKill(c.m.text) })
}

func (m *Machine) namesKill(text string) bool {
	type key string
	return Once(Context{m: m}, key(text), func() bool { return m.Library.NamesKill(text) })
}

// These are the panics that end an analysis early.
type (
	abort struct {
		cause   model.GapCause
		message string
	}
	interruption struct{ cause error }
)

// ErrMemory, as the cause of a context's end, says that the analysis has taken too much memory.
var ErrMemory = errors.New("the analysis took too much memory")

// Protect runs an evaluation, and turns a limit, the deadline or a crash into a gap. What was found is kept.
func (m *Machine) Protect(evaluate func()) {
	defer func() {
		var end abort
		switch cause := recover().(type) {
		case nil:
			return
		case abort:
			end = cause
		case interruption:
			end = abort{model.GapDeadline, "the analysis ran out of time"}
			if errors.Is(cause.cause, ErrMemory) {
				end = abort{model.GapLimit, cause.cause.Error()}
			}
		default:
			end = abort{model.GapCrash, fmt.Sprintf("the analyser crashed: %v", cause)}
		}
		Context{m: m}.GiveUp(end.cause, end.message, m.text)
	}()
	evaluate()
}
