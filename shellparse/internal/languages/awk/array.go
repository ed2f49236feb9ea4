package awk

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

const elementsPerStep = 16

// An array is a scope with a variable for each key, so that a lookup, a join and widening cost nothing for its
// other elements. Every variable starts as an empty array of its own, which a function may then fill.
type array = interp.Scope

// absent is an element that is not there.
type absent struct{}

// vague names an array's state that is false, or else the unknown text of a key that it may have with any value.
const vague = engine.Unknown

func newArray() *array { return interp.NewScope("") }

func (r *runner) unknownKey(v value) value {
	if a, ok := v.(*array); ok && r.State(a, vague, false) == false {
		return false
	}
	return interp.Blur(v, r.State(v, vague, false))
}

// exact returns the array that v is, if any, and whether all its keys are known.
func (r *runner) exact(v value) (*array, bool) {
	a, _ := v.(*array)
	return a, r.unknownKey(v) == false
}

func (r *runner) has(v value, key string) engine.Status {
	a, exact := r.exact(v)
	if !exact || !engine.Known(key) && len(a.Names()) > 0 {
		return engine.Undecided
	}
	return interp.Test(r.State(a, key, absent{}), func(v value) engine.Status { return engine.StatusOf(v != absent{}) })
}

// element creates the element if need be, as any mention does.
func (r *runner) element(v value, key string) value {
	a, exact := r.exact(v)
	if !exact || !engine.Known(key) {
		return r.setElement(v, interp.Blur(key), interp.Blur(key, r.unknownKey(v)))
	}
	return r.setElement(a, key, interp.Map(r.State(a, key, absent{}), func(v value) value {
		if v == (absent{}) {
			return interp.None
		}
		return v
	}))
}

func (r *runner) setElement(v value, key string, element value) value {
	a, ok := v.(*array)
	switch {
	case ok && !engine.Known(key):
		r.SetState(a, vague, interp.Blur(key, r.unknownKey(a)))
	case ok && r.State(a, key, absent{}) != element:
		r.Define(a, key, element)
	}
	return element
}

// fill replaces an array's elements by items, numbered from first.
func (r *runner) fill(v value, first int, items []string) {
	a, ok := v.(*array)
	if !ok {
		return
	}
	r.c.Spend((len(a.Names()) + len(items)) / elementsPerStep)
	r.SetState(a, vague, false)
	for _, key := range a.Names() {
		r.setElement(a, key, absent{})
	}
	for i, item := range items {
		r.setElement(a, strconv.Itoa(first+i), input(item))
	}
}

// keys lists the known ones in order of length and then of text, which for numbers is gawk's order. Awk promises none.
func (r *runner) keys(v value) *interp.Object {
	var items []interp.Item
	if a, ok := v.(*array); ok {
		r.c.Spend(len(a.Names()) / elementsPerStep)
		order := func(x, y string) int { return cmp.Or(len(x)-len(y), cmp.Compare(x, y)) }
		for _, key := range slices.SortedFunc(slices.Values(a.Names()), order) {
			if has := r.has(a, key); has.MaySucceed() {
				items = append(items, interp.Item{Value: input(key), Maybe: has.MayFail()})
			}
		}
	}
	return interp.Array(items)
}
