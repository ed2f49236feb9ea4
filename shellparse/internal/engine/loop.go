package engine

import (
	"strconv"
	"strings"
)

const (
	// maxDoubtfulRounds is how often a loop is followed after it may have ended.
	maxDoubtfulRounds = 4
	// maxEndlessRounds is how often a loop without a condition is followed while it consumes no input.
	maxEndlessRounds = 100
	// maxSeparateRounds is how many rounds of a loop that runs scripts are each a site, as if it were written out.
	maxSeparateRounds = 128
)

// nextRound keeps the early steps of a list from starving the later ones, if they have run scripts since start.
func (c Context) nextRound(site any, round int, start history) Context {
	type roundOf struct {
		site  any
		round int
	}
	if round < maxSeparateRounds && c.m.scripts > start.scripts {
		return c.Visit(roundOf{site, round})
	}
	return c
}

// A Loop repeats while a condition holds.
type Loop struct {
	Site any
	// Endless says that only a jump can end it.
	Endless bool
	// Round evaluates the condition and the body once, and returns whether the condition held.
	// A path leaves the loop by a junction of the language's own.
	Round func(c Context) Status
	// Progress, if set, returns a number that changes when input is consumed.
	Progress func() int
	// Cut, if set, is called when rounds are left out, with the unknown text that stands for what they would read and print.
	Cut func(unknown string)
}

// Repeat runs a loop exactly while it can, and then once more with whatever it changes unknown.
// The present path goes on after a loop that was cut, since most that look endless wait for something outside.
func (p *Paths[K, V, R]) Repeat(c Context, loop Loop) {
	if loop.Progress == nil {
		loop.Progress = func() int { return 0 }
	}
	if loop.Cut == nil {
		loop.Cut = func(string) {}
	}
	c = c.Visit(loop.Site).share()
	defer p.compact(p.Mark())
	start, steady := p.m.history, p.Mark()
	doubtful, idle := 0, 0
	for round := 1; !p.ended; round++ {
		c.Spend(1)
		mark, doubts, progress := p.Mark(), p.m.doubts, loop.Progress()
		if round == 2 { // the first also initialises
			steady = mark
		}
		held := loop.Round(c)
		stalled := loop.Progress() == progress
		if !stalled {
			c = c.nextRound(loop.Site, round, start)
		}
		if stalled && loop.Endless {
			idle++
		}
		if stalled && (held == Undecided || loop.Endless && p.m.doubts > doubts) {
			doubtful++
		}
		switch {
		case p.ended:
			return
		case stalled && !p.changedSince(mark):
			loop.Cut(c.Own(Unknown))
		case doubtful >= maxDoubtfulRounds || idle >= maxEndlessRounds:
			loop.Cut(c.Own(Unknown))
			p.widen(mark, c.Own(Unknown))
			loop.Round(c)
		case c.Exhausted():
			loop.Cut(c.Outran("a loop"))
			p.lastRound(loop.Site, steady, func() { loop.Round(c) })
		default:
			continue
		}
		if doubtful == 0 && p.m.onlySplitSince(start) {
			c.reportForkBomb("fork in an endless loop", "")
		}
		return
	}
}

// Each runs a loop over n items, a round for each. Once it outruns its budget, one round stands for all that are left:
// then unknown is not empty, the round must take an item that may be any from i on, and it need not happen at all.
func (p *Paths[K, V, R]) Each(c Context, site any, n int, round func(c Context, i int, unknown string)) {
	c = c.Visit(site).share()
	defer p.compact(p.Mark())
	start := p.m.history
	for i := 0; i < n && !p.ended; i++ {
		c.Spend(1)
		c = c.nextRound(site, i, start)
		if i == n-1 || !c.Exhausted() {
			round(c, i, "")
			continue
		}
		mark, unknown := p.Mark(), c.Outran("a loop")
		round(c, i, unknown)
		p.lastRound(site, mark, func() { round(c, i, unknown) })
		return
	}
}

// lastRound widens what changed since mark, and evaluates a round with that. Each loop gets only
// one such round in all, or loops inside one another would multiply the work.
func (p *Paths[K, V, R]) lastRound(site any, mark Mark, round func()) {
	type lastRoundOf struct{ site any }
	if p.widen(mark, Dropped) && p.m.firstTime(lastRoundOf{site}) {
		mark = p.Mark()
		round()
		p.widen(mark, Dropped)
	}
}

// widen lets every place that changed since mark go on changing, and reports whether there was one.
func (p *Paths[K, V, R]) widen(mark Mark, unknown string) (changed bool) {
	if p.ended {
		return false
	}
	p.m.spend(max(0, int(p.Mark()-mark)) / changesPerStep)
	widened := map[K]V{}
	for key, old := range p.Before(mark) {
		if p.domain.Changed(key, old) {
			widened[key] = p.domain.Widen(key, old, unknown)
		}
	}
	for key, value := range widened {
		p.Set(key, value)
	}
	return len(widened) > 0
}

func (p *Paths[K, V, R]) changedSince(mark Mark) bool {
	p.m.spend(max(0, int(p.Mark()-mark)) / changesPerStep)
	for key, old := range p.Before(mark) {
		if p.domain.Changed(key, old) {
			return true
		}
	}
	return false
}

// OnlyOwnPIDs reports whether text lists nothing but processes that the command has started.
// Such a list needs no widening: one more that a loop starts is like those before it.
func (p *Paths[K, V, R]) OnlyOwnPIDs(text string) (only bool) {
	for word := range strings.FieldsSeq(text) {
		pid, _ := strconv.Atoi(word)
		only = p.m.firstChildPID > 0 && pid >= p.m.firstChildPID && pid <= p.m.newestPID
		if !only {
			break
		}
	}
	return only
}
