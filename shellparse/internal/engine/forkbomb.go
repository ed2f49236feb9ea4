package engine

import "github.com/guardctl/guardctl/internal/model"

// A fork bomb is a loop or recursion that nothing can stop, and that doubles its processes as it goes.

// history counts what a loop or a call has done, such as what tells one from a server that forks for each request.
type history struct {
	doubts  int // undecided conditions that the present path depends on
	splits  int // forks after which both processes go on with the same program
	scripts int // files that were run
	waits   int // calls that may block or fail
}

// Split notes a fork(2) after which both sides go on, and returns the child's context.
func (c Context) Split() Context {
	c.m.splits++
	return c.Background()
}

// Alongside returns the context of a new child that runs at the same time as others, as a pipeline's stages do.
func (c Context) Alongside() Context {
	c.alongside++
	return c.Fork()
}

// MayWait notes a call that may block or fail, so that a loop round it is no fork bomb.
func (c Context) MayWait() { c.m.waits++ }

func (h history) onlySplitSince(start history) bool {
	return h.splits > start.splits && h.waits == start.waits && h.doubts == start.doubts
}

// noteSelfCall counts a call that certainly happens, and finds everything as the outer one did.
func (c Context) noteSelfCall(outer *activation, name string) {
	outer.selfCalls++
	if c.alongside > outer.alongside {
		outer.forkedSelfCalls++
	}
	if outer.selfCalls >= 2 && outer.forkedSelfCalls >= 1 || c.m.onlySplitSince(outer.history) {
		c.reportForkBomb(name+", which runs itself twice", name)
	}
}

func (c Context) reportForkBomb(words, name string) {
	c.Report(Hit{Action: model.ActionForkBomb, Words: words, By: model.ByAll, Value: name})
}
