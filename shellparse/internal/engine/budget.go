package engine

import (
	"context"
	"fmt"

	"github.com/guardctl/guardctl/internal/model"
)

// Budgets count steps, so that load changes no verdict. A statement is one step.
const (
	// sharedSteps is what a request may spend before repeated work is widened.
	sharedSteps = 12_000
	// stepsPerSite is what each place in the text may still spend after that, once, whatever came before it.
	stepsPerSite = 200
	// stepsPerProgram is how long the sites of one program on disk go on getting those.
	stepsPerProgram = 250_000
	// maxSteps ends an analysis that widening does not keep small.
	maxSteps = 4_000_000

	// Work on processes is what the analysis is for, so from then on steps are so many times cheaper.
	baseDiscount         = 8
	processesPerDiscount = 16

	bytesPerStep       = 128
	stepsPerClockCheck = 64

	// A value of this size is kept whatever has been spent, with room for a listing of the processes.
	smallValueBytes = 32 << 10
	bytesPerProcess = 256
)

type budget struct {
	steps          int
	spent          float64 // steps, after the discount
	aboutProcesses bool
	requestChecked bool
	visited        map[any]bool
}

// Spend counts work.
func (c Context) Spend(steps int) { c.m.spend(steps) }

// SpendOn counts the work of handling some text.
func (c Context) SpendOn(text string) { c.m.spend(len(text) / bytesPerStep) }

func (m *Machine) spend(steps int) {
	before := m.steps
	m.steps += steps
	m.spent += float64(steps) / m.discount()
	if before/stepsPerClockCheck == m.steps/stepsPerClockCheck {
		return
	}
	if m.ctx.Err() != nil {
		panic(interruption{context.Cause(m.ctx)})
	}
	if m.steps > maxSteps {
		panic(abort{model.GapLimit, fmt.Sprintf("the command takes more than %d steps to check", maxSteps)})
	}
}

func (m *Machine) discount() float64 {
	if !m.aboutProcesses {
		return 1
	}
	return float64(baseDiscount + m.Processes.Seen()/processesPerDiscount)
}

// turnToProcesses starts the discount, and gives back what unrelated work has spent.
func (m *Machine) turnToProcesses() {
	if !m.aboutProcesses {
		m.aboutProcesses = true
		m.spent -= min(m.spent, sharedSteps)
	}
}

// reached reports whether a limit is used up. Only then is the request searched for a kill, which earns it more.
func (m *Machine) reached(limit float64) bool {
	if m.spent >= limit && !m.requestChecked {
		m.requestChecked = true
		if m.namesKill(m.text) {
			m.turnToProcesses()
		}
	}
	return m.spent >= limit
}

// Exhausted reports whether the work under way has used up its steps.
func (c Context) Exhausted() bool { return c.m.reached(c.limit) }

// Visit returns the context for a statement or call, which site identifies. The first time that a site is
// short of steps it gets some of its own. So harmless work cannot starve what follows, and the total stays linear.
func (c Context) Visit(site any) Context {
	overlong := c.onDisk && c.m.steps-c.startedAt > stepsPerProgram
	if c.limit-c.m.spent < stepsPerSite && !overlong && c.m.firstTime(site) {
		c.limit = c.m.spent + stepsPerSite
	}
	return c
}

func (m *Machine) firstTime(site any) bool {
	again := m.visited[site]
	m.visited[site] = true
	return !again
}

// share returns the context of a loop, which may use half of what is left.
func (c Context) share() Context {
	left := c.limit - c.m.spent
	c.limit = c.m.spent + max(left/2, min(left, stepsPerSite))
	return c
}

// An Allowance is the share of the budget that one loop of a modelled program may use.
type Allowance struct{ c Context }

// Allowance starts such a loop.
func (c Context) Allowance() Allowance { return Allowance{c.share()} }

// Spent reports whether it is time to widen.
func (a Allowance) Spent() bool { return a.c.Exhausted() }

// Affords reports whether the budget can still pay for a value of a size. That bounds the analysis's memory.
func (c Context) Affords(bytes int) bool {
	if bytes <= smallValueBytes || bytes <= smallValueBytes+bytesPerProcess*c.m.Processes.Seen() {
		return true
	}
	return bytes <= MaxValueBytes && !c.m.reached(sharedSteps-float64(bytes/bytesPerStep)/c.m.discount())
}

// Fit returns a computed value, or only its start if the budget cannot afford it.
func (c Context) Fit(text string) string {
	if c.Affords(len(text)) {
		return text
	}
	return text[:smallValueBytes/2] + c.Outran("a value", text)
}
