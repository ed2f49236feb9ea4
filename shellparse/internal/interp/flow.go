package interp

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/core"
	"github.com/guardctl/guardctl/shellparse/internal/tree"
)

const (
	changesPerStep = 16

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
	mark                                 core.Mark

	arrivals []map[slot]Value
	direct   bool // the only path arrived, so the heap is as it left it
	value    Value
}

func (m *Machine) newTarget() *target {
	m.targets++
	return &target{id: m.targets, openForks: m.openForks, snapshots: m.snapshots, finalizers: len(m.finalizers), mark: m.heap.Mark()}
}

func (m *Machine) changes(mark core.Mark) map[slot]Value {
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

// Perhaps evaluates something that may or may not happen.
func (m *Machine) Perhaps(f func()) {
	m.Paths(2, func(i int) Value {
		if i == 1 {
			f()
		}
		return nil
	})
}

// Branch evaluates what a condition selects.
func (m *Machine) Branch(truth core.Status, then, otherwise func()) {
	m.choose(truth, func(holds bool) Value {
		if holds {
			then()
		} else {
			otherwise()
		}
		return nil
	})
}

func (m *Machine) choose(truth core.Status, path func(holds bool) Value) Value {
	if truth != core.Undecided {
		return path(truth == core.Success)
	}
	for _, item := range m.sweeps {
		m.noteGuess(item, 0)
	}
	return m.Paths(2, func(i int) Value { return path(i == 0) })
}

// Risk notes that what is being evaluated may throw.
func (m *Machine) Risk() { m.risks++ }

// Throw ends the present path with an exception of a kind.
func (m *Machine) Throw(kind string) Value {
	exception := NewRecord("code", kind)
	exception.Tag = kind
	m.throw(exception)
	return Unknown
}

func (m *Machine) throw(exception Value) {
	if m.catcher == m.end {
		exception = Int(1)
	}
	m.jump(m.catcher, exception)
}

// Require throws unless something holds, and reports whether the path goes on.
func (m *Machine) Require(holds core.Status, kind string) bool {
	if holds == core.Undecided {
		m.Risk()
	} else if holds != core.Success {
		m.Throw(kind)
	}
	return !m.dead
}

// Exit ends the program on the present path.
func (m *Machine) Exit(status Value) Value {
	m.jump(m.end, status)
	return Unknown
}

// Isolated evaluates f so that no exception or exit in it ends the present path, as for a thread.
func (m *Machine) Isolated(f func()) {
	end, catcher := m.end, m.catcher
	m.end = m.newTarget()
	m.catcher = m.end
	m.isolations++
	f()
	m.isolations--
	m.land(m.end)
	m.end, m.catcher = end, catcher
}

func (m *Machine) try(n *tree.Try, s *Scope) (value Value) {
	if n.Finally != nil {
		frame, catcher, ctx := m.frame, m.catcher, m.ctx
		m.finalizers = append(slices.Clip(m.finalizers), func() {
			innerFrame, innerCatcher, innerCtx := m.frame, m.catcher, m.ctx
			m.frame, m.catcher, m.ctx = frame, catcher, ctx
			m.eval(n.Finally, s)
			m.frame, m.catcher, m.ctx = innerFrame, innerCatcher, innerCtx
		})
	}
	if len(n.Handlers) > 0 {
		value = m.catch(n, s)
	} else {
		value = m.eval(n.Body, s)
	}
	if n.Finally != nil {
		m.finalizers = m.finalizers[:len(m.finalizers)-1]
		m.eval(n.Finally, s)
	}
	return value
}

// catch evaluates a body and its handlers. A handler that nothing is seen to reach is
// still searched for effects, since the model knows only some of the reasons to throw.
func (m *Machine) catch(n *tree.Try, s *Scope) Value {
	outer, risks, caught := m.catcher, m.risks, m.newTarget()
	m.catcher = caught
	m.openForks++
	value := m.eval(n.Body, s)
	m.catcher = outer
	m.snapshots -= len(caught.arrivals)
	thrown := caught.arrivals
	if m.risks != risks {
		thrown, caught.value = append(thrown, nil, m.changes(caught.mark)), Unknown
	}
	if slices.ContainsFunc(n.Handlers, func(h tree.Handler) bool { return len(h.Kinds) == 0 }) {
		m.risks = risks
	}
	m.eval(n.Else, s)
	var live []map[slot]Value
	if !m.dead {
		live = append(live, m.changes(caught.mark))
	} else {
		value = nil
	}
	named := slices.IndexFunc(n.Handlers, func(h tree.Handler) bool {
		exception, ok := caught.value.(*Object)
		return ok && slices.Contains(h.Kinds, exception.Tag)
	})
	m.ctx.Either(1+len(n.Handlers), func(i int) bool {
		m.heap.Rewind(caught.mark)
		if i == len(n.Handlers) {
			return true
		}
		reached := len(thrown) > 0 && (named < 0 || named == i)
		if v := m.handle(n.Handlers[i], s, thrown, caught.value, reached); reached && !m.dead {
			value, live = Join(value, v), append(live, m.changes(caught.mark))
		}
		return !m.dead
	})
	m.openForks--
	m.merge(live)
	return cmp.Or[Value](value, Unknown)
}

func (m *Machine) handle(h tree.Handler, s *Scope, thrown []map[slot]Value, exception Value, reached bool) Value {
	m.merge(thrown)
	m.dead = false
	if !reached {
		defer func(floor, risks int) { m.floor, m.risks = floor, risks }(m.floor, m.risks)
		m.floor, exception = m.targets, Unknown
	}
	s = s.block()
	m.assign(h.Target, exception, s)
	return m.eval(h.Body, s)
}

// Continues reports whether the present path goes on, not having thrown or exited.
func (m *Machine) Continues() bool { return !m.dead }
