package engine

import "github.com/guardctl/guardctl/internal/model"

const (
	// stepBudget is how much work is done exactly. Past it loops and recursion
	// widen to unknown, and straight-line code carries on.
	stepBudget = 100_000

	// bytesPerStep converts text handled into steps.
	bytesPerStep = 128

	stepsPerClockCheck = 64
)

// Spend counts work: one step for a statement. It ends the analysis if the deadline has passed.
func (c Context) Spend(steps int) {
	before := c.m.steps
	c.m.steps += steps
	if before/stepsPerClockCheck != c.m.steps/stepsPerClockCheck && c.m.ctx.Err() != nil {
		panic(abort{Kind: model.FailDeadline, Message: "the analysis ran out of time"})
	}
}

// SpendOn counts the work of handling some text.
func (c Context) SpendOn(text string) { c.Spend(len(text) / bytesPerStep) }

// Exhausted reports whether the whole budget is gone.
func (c Context) Exhausted() bool { return c.m.steps >= stepBudget }

// An Allowance is the share of the budget that one loop may use.
type Allowance struct {
	m     *Machine
	limit int
}

// Allowance grants a quarter of what is left, so that one long loop cannot blur those after it.
func (c Context) Allowance() Allowance {
	return Allowance{c.m, c.m.steps + (stepBudget-c.m.steps)/4}
}

// Spent reports whether it is time to widen.
func (a Allowance) Spent() bool { return a.m.steps >= a.limit }
