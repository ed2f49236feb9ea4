package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// A Context is where something runs. It is passed by value: change a copy to run a child differently.
type Context struct {
	m *Machine

	Dir   string // absolute, or partly unknown
	Env   Env
	Stdin *Input
	Self  *topology.Process

	// Unread says that nothing reads standard output, so only the status matters.
	Unread bool

	final      bool // the next program run replaces Self
	background bool
	scriptName string // the next program run is the interpreter of this file
	skippedBy  []doom // what keeps this from being reached
	onDisk     bool
	alongside  int // how many processes on the way here were not waited for
	depth      int
	line       int
	route      *step
	site       *site
	keys       *keystrokes
	calls      *activation
	startedAt  int     // the steps before Self began its program
	limit      float64 // of Machine.spent, for the work under way
}

type step struct {
	outer *step
	model.Step
	outerLine int
}

// OS is the system whose rules apply: topology.Linux, Darwin or Windows.
func (c Context) OS() string { return c.m.Processes.OS() }

// Processes returns the process table as Self finds it. Nothing is read until it is asked something.
func (c Context) Processes() topology.View {
	c.m.turnToProcesses()
	c.Spend(1 + len(c.m.background)/8 + c.m.Processes.Seen()/16)
	return c.m.Processes.View(c.Self, c.m.background)
}

// Via returns c with one more step on the route that explains an effect.
func (c Context) Via(name string) Context {
	c.route, c.line = &step{outer: c.route, Step: model.Step{Via: name}, outerLine: c.line}, 0
	return c
}

// AtLine returns c placed at a line of the text being evaluated.
func (c Context) AtLine(line int) Context {
	c.line = line
	return c
}

// Line is the line that AtLine set.
func (c Context) Line() int { return c.line }

// Nested returns c one level deeper. Past the limit, which is higher for a file on disk, it gives up and returns false.
func (c Context) Nested() (Context, bool) {
	c.depth++
	if c.depth <= model.MaxNesting || c.onDisk && c.depth <= 4*model.MaxNesting {
		return c, true
	}
	c.TooDeep()
	return c, false
}

// nearNestingLimit reports whether recursion should widen now rather than be refused.
func (c Context) nearNestingLimit() bool { return c.depth > model.MaxNesting*3/4 }

// A Home is where a function was defined.
type Home struct {
	onDisk bool
	file   string
}

// Home returns the place of the text being evaluated.
func (c Context) Home() Home {
	for s := c.route; s != nil; s = s.outer {
		if s.File != "" {
			return Home{c.onDisk, s.File}
		}
	}
	return Home{onDisk: c.onDisk}
}

// File is the path of the innermost script, or empty.
func (h Home) File() string { return h.file }

// Enter returns the context for the body of a function that was defined at home.
func (c Context) Enter(name string, home Home) Context {
	caller := c.Home()
	c = c.Via(name)
	if c.onDisk = home.onDisk; home.file != caller.file {
		c.route.File = home.file
	}
	return c
}

// Typed reports whether the text being evaluated comes from the request.
func (c Context) Typed() bool { return !c.onDisk }

// Own marks the unknown parts of s as coming from the request, if the text being evaluated does.
// Run does it for arguments; a front end does it for what it hands to a function from a file.
func (c Context) Own(s string) string {
	if c.onDisk {
		return s
	}
	return strings.ReplaceAll(s, Unknown, typedUnknown)
}

// OwnValue is Own for each alternative.
func (c Context) OwnValue(v Value) Value { return v.Map(c.Own) }

// Exec returns c such that the next program it runs replaces Self instead of being its child.
func (c Context) Exec() Context {
	c.final = true
	return c
}

// Fork returns the context of a new child that runs the same program, as after fork(2).
func (c Context) Fork() Context {
	child := c.ForkInGroup()
	child.Self = c.inJobGroup(child.Self)
	return child
}

// ForkInGroup is Fork for a child that is no job, such as a command substitution.
func (c Context) ForkInGroup() Context {
	c.Self = c.Self.Fork(c.Self.Argv())
	c.final = false
	c.m.newestPID = c.Self.PID()
	c.m.firstChildPID = cmp.Or(c.m.firstChildPID, c.Self.PID())
	return c
}

// Background returns the context of a new child that outlives the present statement.
// Its PID, Self.PID(), stays in the process table. To start a program there, use Background().Exec().Run.
func (c Context) Background() Context {
	c = c.Alongside()
	c.background, c.Stdin = true, nil
	c.keep()
	return c
}

// keep leaves Self in the table for later lookups.
func (c Context) keep() {
	const most = 512
	last := len(c.m.background) - 1
	if last >= 0 && c.m.background[last].PID() == c.Self.PID() {
		c.m.background[last] = c.Self
	} else if last < most {
		c.m.background = append(c.m.background, c.Self)
	}
}

// ShellStays reports whether the runtime has this shell run more after the command.
func (c Context) ShellStays() bool { return c.m.ShellStays }

// Captured returns c for something whose output will be read.
func (c Context) Captured() Context {
	c.Unread = false
	return c
}

// WithStdin returns c reading text.
func (c Context) WithStdin(text string) Context {
	c.Stdin = NewInput(c.Own(text))
	return c
}

func (c Context) steps() []model.Step {
	route, line := []model.Step{}, c.line
	for s := c.route; s != nil; s = s.outer {
		route = append(route, model.Step{Via: Display(s.Via), File: s.File, Line: line})
		line = s.outerLine
	}
	slices.Reverse(route)
	return route
}
