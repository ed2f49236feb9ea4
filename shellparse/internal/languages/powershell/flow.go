package powershell

import (
	"maps"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A flow is the set of ways in which control may leave a statement.
type flow uint8

const (
	onward flow = 1 << iota
	broke
	continued
	returned
	threw
	exited
)

const (
	// maxForks bounds how many early exits are told apart. Past it the code after them is taken to run.
	maxForks = 24

	// exactTurns is how often a loop whose end is undecided is followed before its variables widen.
	exactTurns = 3

	// maxWidenedLoops bounds the nested loops whose bodies are evaluated a second time.
	maxWidenedLoops = 4
)

// absorb turns some ways of leaving into going on.
func (s *session) absorb(ways flow) {
	if s.flow&ways != 0 {
		s.flow = s.flow&^ways | onward
	}
}

// branch evaluates n paths of which one will be taken, and merges their variables, output and flow.
func (f frame) branch(n int, path func(f frame, i int)) {
	if n == 1 {
		path(f, 0)
		return
	}
	var changes []map[slot]value
	var outputs []list
	var flows flow
	mark, before, after := f.store.Mark(), f.status, f.status
	f.c.Either(n, func(i int) bool {
		inner := f
		inner.out, f.flow, f.status = &list{}, onward, before
		path(inner, i)
		if outputs, flows = append(outputs, *inner.out), flows|f.flow; i == 0 {
			after = f.status
		}
		after = after.Or(f.status)
		if f.flow != exited {
			changed := f.store.Changes(mark)
			f.c.Spend(1 + len(changed)/2)
			maps.DeleteFunc(changed, func(s slot, _ value) bool { return !f.sees(s) })
			changes = append(changes, changed)
		}
		f.store.Rewind(mark)
		return f.flow != exited
	})
	f.store.Merge(changes, f.present, either)
	f.flow, f.status = flows, after
	f.emit(joinOutputs(outputs)...)
}

// when evaluates then if a test holds and otherwise if it does not. Either may be nil.
func (f frame) when(test engine.Status, then, otherwise func(f frame)) {
	var paths []func(frame)
	if test.MaySucceed() {
		paths = append(paths, then)
	}
	if test.MayFail() {
		paths = append(paths, otherwise)
	}
	f.branch(len(paths), func(f frame, i int) {
		if paths[i] != nil {
			paths[i](f)
		}
	})
}

// choose evaluates something with effects for each alternative of v.
func (f frame) choose(v value, apply func(f frame, v value) value) value {
	choice := alternatives(v)
	results := make([]value, len(choice))
	f.branch(len(choice), func(f frame, i int) { results[i] = apply(f, choice[i]) })
	return anyOf(results)
}

// sequence takes steps from first until one returns false or control cannot get further.
func (f frame) sequence(first int, step func(f frame, i int) (more bool)) {
	var left flow
	for i := first; step(f, i) && f.flow&onward != 0; i++ {
		// What follows an exit or a throw does not depend on the variables as they are now.
		if f.flow&(broke|continued|returned) != 0 && f.forks < maxForks {
			early := f.flow &^ onward
			f.forks++
			f.when(engine.Undecided, func(f frame) { f.flow = early }, func(f frame) { f.sequence(i+1, step) })
			break
		}
		left, f.flow = left|f.flow&^onward, onward
	}
	f.flow |= left
}

// forItems runs a loop's body for each item. Once the loop has had its share of the budget, the rest are one unknown item.
func (f frame) forItems(items list, body func(f frame, item value)) {
	if len(items) == 0 {
		return
	}
	allowance := f.c.Allowance()
	f.sequence(0, func(f frame, i int) bool {
		f.c.Spend(1)
		item, certain := unwrap(items[i])
		widen := i < len(items)-1 && allowance.Spent()
		if widen {
			item, certain = blur(items[i:]), false
		}
		runs := engine.Success
		if !certain {
			runs = engine.Undecided
		}
		f.when(runs, func(f frame) {
			body(f, item)
			f.absorb(continued)
		}, nil)
		return !widen && i < len(items)-1
	})
	f.absorb(broke)
}

// repeat runs turns of a loop until one certainly leaves it or nothing changes any more.
func (f frame) repeat(turn func(f frame)) {
	allowance, last := f.c.Allowance(), false
	f.loops++
	f.sequence(0, func(inner frame, _ int) bool {
		f.c.Spend(1)
		mark := f.store.Mark()
		turn(inner)
		if last || f.flow&onward == 0 {
			return false
		}
		changed := f.changedSince(mark)
		if last = allowance.Spent() || inner.forks-f.forks >= exactTurns || inner.forks >= maxForks; last {
			for _, s := range changed {
				f.store.Set(s, widen(f.present(s)))
			}
		}
		return len(changed) > 0 && (!last || f.loops <= maxWidenedLoops)
	})
	f.absorb(broke)
}

// widen covers the values that a variable may take in later turns.
func widen(v value) value {
	switch first := alternatives(v)[0].(type) {
	case bool:
		return boolean(engine.Undecided)
	case process:
		if first.Planned() && first.Parent().Planned() { // one more that the loop starts is like those before it
			return v
		}
	}
	return either(v, blur(v))
}

// changedSince lists the slots, visible from here, that have another value than they had.
func (f frame) changedSince(mark engine.Mark) (changed []slot) {
	before := f.store.Before(mark)
	f.c.Spend(len(before) / 8)
	for s, old := range before {
		if f.sees(s) && !f.alike(old, f.present(s)) {
			changed = append(changed, s)
		}
	}
	return changed
}

func (f frame) sees(s slot) bool {
	owner, isVariable := s.owner.(*scope)
	for outer := f.scope; outer != nil && isVariable; outer = outer.parent {
		if outer == owner {
			return true
		}
	}
	return !isVariable || owner == f.global
}

// alike is same, but also holds for objects that one lookup made afresh in each turn.
func (f frame) alike(a, b value) bool {
	x, y := leaves(a), leaves(b)
	if len(x) != len(y) {
		return false
	}
	for i := range x {
		p, isObject := x[i].(*object)
		q, bothObjects := y[i].(*object)
		if !same(x[i], y[i]) && (!isObject || !bothObjects || !same(list(p.values), list(q.values)) && (p.text == nil || !same(p.text, q.text))) {
			return false
		}
	}
	return true
}
