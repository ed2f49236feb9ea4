package awk

import (
	"maps"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A cell is a variable or an element.
type cell struct {
	value
	array *array
}

type array struct {
	cells map[string]*cell
	vague bool // it may have any key, with any value
}

// keys come in order of length and then of text, which for numbers is gawk's order. Awk promises none.
func (a *array) keys() []string {
	return slices.SortedFunc(maps.Keys(a.cells), func(x, y string) int {
		if len(x) != len(y) {
			return len(x) - len(y)
		}
		return strings.Compare(x, y)
	})
}

// A change is a cell's earlier value, or an array whose keys changed.
type change struct {
	cell  *cell
	old   value
	array *array
}

// certain reports whether the code being run is sure to run.
func (in *interpreter) certain() bool { return in.maybes == 0 && !in.strayed }

func (in *interpreter) set(c *cell, v value) {
	if !in.certain() {
		in.changes = append(in.changes, change{cell: c, old: c.value})
	}
	in.c.SpendOn(v.s)
	c.value = v
}

func (in *interpreter) reshape(a *array) {
	if !in.certain() {
		in.changes = append(in.changes, change{array: a})
	}
}

// forget makes unknown whatever has changed since the log had a length.
func (in *interpreter) forget(since int) {
	in.c.Spend((len(in.changes) - since) / 16)
	for _, change := range in.changes[since:] {
		if change.array != nil {
			change.array.vague = true
		} else if change.cell.value != change.old {
			change.cell.value = unknown(change.cell.value, change.old)
		}
	}
	in.changes = in.changes[:since]
}

// maybe runs code that may or may not run. Inside it assignments hold; afterwards what they changed is unknown.
// If the code would have left by a jump, all that follows may not run either.
func (in *interpreter) maybe(run func() flow) {
	since := len(in.changes)
	in.maybes++
	left := run()
	in.maybes--
	in.forget(since)
	in.strayed = in.strayed || left != normal
	if left == exiting {
		in.status = engine.Undecided
	}
}

// repeatedly runs code that may run any number of times: the second pass sees what the first made unknown.
func (in *interpreter) repeatedly(run func() flow) {
	in.maybe(run)
	if !in.c.Exhausted() {
		in.maybe(run)
	}
}

// when runs code under a condition.
func (in *interpreter) when(truth engine.Status, run func() flow) flow {
	if truth == engine.Success {
		return run()
	}
	if truth == engine.Undecided {
		in.maybe(run)
	}
	return normal
}

func (in *interpreter) variable(name string) *cell {
	if c := in.locals[name]; c != nil {
		return c
	}
	return in.global(name)
}

func (in *interpreter) global(name string) *cell {
	c := in.globals[name]
	if c == nil {
		c = &cell{}
		in.globals[name] = c
		switch name {
		case "ENVIRON":
			c.array = in.environment()
		case "PROCINFO":
			c.array = &array{cells: map[string]*cell{"pid": {value: integer(in.c.Self.PID())}, "ppid": {value: integer(in.c.Self.PPID())}}}
		}
	}
	return c
}

func (in *interpreter) environment() *array {
	a := &array{cells: map[string]*cell{}}
	for _, name := range in.c.Env.Names() {
		if v, set := in.c.Env.Lookup(name); set {
			a.cells[name] = &cell{value: input(v.Flat())}
		}
	}
	return a
}

func (in *interpreter) array(name string) *array {
	c := in.variable(name)
	if c.array == nil {
		c.array = &array{cells: map[string]*cell{}}
	}
	return c.array
}

// element creates the element if need be, as any mention does. One with an unknown key is a throwaway.
func (in *interpreter) element(a *array, key string) *cell {
	if a.vague = a.vague || !engine.Known(key); a.vague {
		return &cell{value: unknown(text(key))}
	}
	c := a.cells[key]
	if c == nil {
		c = &cell{}
		a.cells[key] = c
		in.reshape(a)
	}
	return c
}

func (in *interpreter) fill(a *array, items []string) {
	in.reshape(a)
	in.c.Spend(len(items) / 16)
	a.cells, a.vague = make(map[string]*cell, len(items)), false
	for i, item := range items {
		a.cells[integer(i+1).String()] = &cell{value: input(item)}
	}
}
