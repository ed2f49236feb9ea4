package engine

import "github.com/guardctl/guardctl/internal/model"

// GiveUp records a gap, and returns what is then known of the result: nothing.
// The unread text is what will not be evaluated because of it.
func (c Context) GiveUp(cause model.GapCause, message, unread string) Result {
	gap := model.Gap{Cause: cause, Message: shorten(Display(message)), Route: c.steps(), NamesKill: c.m.Library.NamesKill(unread)}
	c.m.found.gaps = append(c.m.found.gaps, gap)
	return Unmodelled()
}
