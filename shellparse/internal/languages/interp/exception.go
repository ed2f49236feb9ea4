package interp

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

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
func (m *Machine) Require(holds engine.Status, kind string) bool {
	if holds == engine.Undecided {
		m.Risk()
	} else if holds != engine.Success {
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
