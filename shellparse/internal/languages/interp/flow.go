package interp

import (
	"cmp"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const (
	changesPerStep = 8
	stepsPerPath   = 2

	// maxEndings is how many of the ways to end the program are kept for its exit handlers and output.
	maxEndings = 8
)

// flow is the state of control.
type flow struct {
	dead     bool // the present path has jumped away, so nothing is evaluated
	opaque   bool // code that is not modelled has run
	consumed int  // how many lines and elements were taken from their source
	risks    int  // how often something may have thrown

	nesting    int // of eval
	openForks  int
	isolations int
	snapshots  int // taken, and not yet merged
	targets    int // made so far
	floor      int // targets before this one are out of a speculative path's reach

	end, catcher *target
	finalizers   []func()
	sweeps       []Value // the present item of each loop that may be going over all processes
}

// A target is a place that paths jump to: the end of a function, a loop or a try.
type target struct {
	id, openForks, snapshots, finalizers int
	mark                                 engine.Mark

	arrivals []map[slot]Value
	direct   bool // the only path arrived, so the heap is as it left it
	value    Value
}

func (m *Machine) newTarget() *target {
	m.targets++
	return &target{id: m.targets, openForks: m.openForks, snapshots: m.snapshots, finalizers: len(m.finalizers), mark: m.heap.Mark()}
}

func (m *Machine) changes(mark engine.Mark) map[slot]Value {
	m.ctx.Spend(int(m.heap.Mark()-mark) / changesPerStep)
	return m.heap.Changes(mark)
}

func (m *Machine) merge(paths []map[slot]Value) {
	m.dead = len(paths) == 0
	m.heap.Merge(paths, m.present, func(a, b Value) Value {
		if items, ok := a.(*content); ok && a != b {
			m.ctx.Spend(len(items.items) / itemsPerStep)
			return joinContents(items, b.(*content))
		}
		return Join(a, b)
	})
}

// jump ends the present path at t, running the finalizers on the way.
func (m *Machine) jump(t *target, value Value) {
	pending := m.finalizers
	for i := len(pending) - 1; i >= t.finalizers && !m.dead; i-- {
		m.finalizers = pending[:i:i]
		pending[i]()
	}
	m.finalizers = pending
	if m.dead || t.id <= m.floor {
		m.dead = true
		return
	}
	m.dead, t.value = true, Join(t.value, value)
	switch {
	case m.openForks == t.openForks && m.snapshots == t.snapshots+len(t.arrivals):
		t.direct = true
	case t != m.end || len(t.arrivals) < maxEndings:
		m.snapshots++
		t.arrivals = append(t.arrivals, m.changes(t.mark))
	}
}

// land goes on from t, with all the paths that got there.
func (m *Machine) land(t *target) Value {
	m.dead = m.dead && !t.direct
	if paths := t.arrivals; len(paths) > 0 {
		m.snapshots -= len(paths)
		if !m.dead {
			paths = append(paths, m.changes(t.mark))
		}
		m.heap.Rewind(t.mark)
		m.merge(paths)
	}
	return cmp.Or[Value](t.value, Unknown)
}

// Paths evaluates n paths of which one is taken, and joins their values.
func (m *Machine) Paths(n int, path func(i int) Value) Value {
	if m.dead {
		return Unknown
	}
	if n == 1 {
		return path(0)
	}
	m.ctx.Spend(stepsPerPath * n)
	var value Value
	var live []map[slot]Value
	mark := m.heap.Mark()
	m.openForks++
	m.ctx.Either(n, func(i int) bool {
		m.dead = false
		if v := path(i); !m.dead {
			value, live = Join(value, v), append(live, m.changes(mark))
		}
		m.heap.Rewind(mark)
		return !m.dead
	})
	m.openForks--
	m.merge(live)
	return cmp.Or[Value](value, Unknown)
}

// ForEach evaluates one path for each alternative of v.
func (m *Machine) ForEach(v Value, f func(Value) Value) Value {
	set, ok := v.(*alternatives)
	if !ok {
		return f(v)
	}
	return m.Paths(len(set.of), func(i int) Value { return f(set.of[i]) })
}

// perhaps evaluates something that may or may not happen.
func (m *Machine) perhaps(f func()) {
	m.Paths(2, func(i int) Value {
		if i == 1 {
			f()
		}
		return nil
	})
}

// Branch evaluates what a condition selects.
func (m *Machine) Branch(truth engine.Status, then, otherwise func()) {
	m.choose(truth, func(holds bool) Value {
		if holds {
			then()
		} else {
			otherwise()
		}
		return nil
	})
}

func (m *Machine) choose(truth engine.Status, path func(holds bool) Value) Value {
	if truth != engine.Undecided {
		return path(truth == engine.Success)
	}
	for _, item := range m.sweeps {
		m.noteGuess(item, 0)
	}
	return m.Paths(2, func(i int) Value { return path(i == 0) })
}
