package interp

import (
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// Risk notes that what is being evaluated may throw.
func (m *Machine) Risk() {
	m.risks++
	m.ctx.MayWait()
}

// Throw ends the present path with an exception of a kind.
func (m *Machine) Throw(kind string) Value {
	exception := NewRecord("code", kind)
	exception.Tag = kind
	m.throw(exception)
	return Unknown
}

func (m *Machine) throw(exception Value) {
	if m.catcher == m.end {
		m.Exit(Int(1))
		return
	}
	m.heap.Jump(m.catcher, exception)
}

// Require throws unless something holds, and reports whether the path goes on.
func (m *Machine) Require(holds engine.Status, kind string) bool {
	if holds == engine.Undecided {
		m.Risk()
	} else if holds != engine.Success {
		m.Throw(kind)
	}
	return m.Continues()
}

// Exit ends the program on the present path.
func (m *Machine) Exit(status Value) Value {
	const maxEndings = 8 // whose variables the exit handlers see, beside those of the ordinary end
	m.end.Final = m.end.Waiting() >= maxEndings
	m.heap.Jump(m.end, status)
	return Unknown
}

// Isolated evaluates f so that no exception, exit or break in it ends the present path, as for a thread.
func (m *Machine) Isolated(f func()) {
	end, catcher, outer := m.end, m.catcher, m.frame
	m.end = m.heap.Junction()
	m.catcher = m.end
	m.frame = &frame{caller: outer, returns: m.end}
	m.isolations++
	f()
	m.isolations--
	m.finish()
	m.end, m.catcher, m.frame = end, catcher, outer
}

// Aside evaluates f only for its effects, even on a path that has ended.
func (m *Machine) Aside(f func()) { m.heap.Aside(m.ctx, f) }

// finish gathers every path that ends the program, and returns their status.
func (m *Machine) finish() Value {
	m.end.Final = false
	return m.heap.Land(m.end, Int(0))
}

func (m *Machine) try(n *tree.Try, s *Scope) (value Value) {
	body := func() { value = m.catch(n, s) }
	if n.Finally == nil {
		body()
		return value
	}
	frame, catcher, ctx := m.frame, m.catcher, m.ctx
	m.heap.Finally(body, func() {
		innerFrame, innerCatcher, innerCtx := m.frame, m.catcher, m.ctx
		m.frame, m.catcher, m.ctx = frame, catcher, ctx
		m.eval(n.Finally, s)
		m.frame, m.catcher, m.ctx = innerFrame, innerCatcher, innerCtx
	})
	return value
}

// catch evaluates a body and its handlers. A handler that nothing is seen to reach is
// still searched for effects, since the model knows only some of the reasons to throw.
func (m *Machine) catch(n *tree.Try, s *Scope) Value {
	if len(n.Handlers) == 0 {
		return m.eval(n.Body, s)
	}
	outer, risks := m.catcher, m.risks
	after, caught := m.heap.Junction(), m.heap.Junction()
	m.catcher = caught
	value := m.eval(n.Body, s)
	m.catcher = outer
	mayThrowAnything := m.risks != risks || n.Fallible
	if mayThrowAnything {
		m.heap.Interrupt(caught, Unknown)
	}
	if slices.ContainsFunc(n.Handlers, func(h tree.Handler) bool { return len(h.Kinds) == 0 }) {
		m.risks = risks
	}
	m.eval(n.Else, s)
	m.heap.Jump(after, value)

	exception := m.heap.Land(caught, nil)
	if mayThrowAnything {
		exception = Unknown
	}
	reached := m.handlersFor(n.Handlers, exception)
	for i, h := range n.Handlers {
		if !slices.Contains(reached, i) {
			risks = m.risks
			m.Aside(func() { m.handle(h, s, Unknown) })
			m.risks = risks
		}
	}
	m.ctx.Perhaps(func() bool {
		value = m.Paths(len(reached), func(i int) Value { return m.handle(n.Handlers[reached[i]], s, exception) })
		return m.Continues()
	})
	return m.heap.Land(after, value)
}

// handlersFor lists the handlers that may catch an exception: the one that names it, or else any.
func (m *Machine) handlersFor(handlers []tree.Handler, exception Value) (reached []int) {
	thrown, _ := exception.(*Object)
	for i, h := range handlers {
		if thrown != nil && slices.Contains(h.Kinds, thrown.Tag) {
			return []int{i}
		}
		if exception != nil {
			reached = append(reached, i)
		}
	}
	return reached
}

func (m *Machine) handle(h tree.Handler, s *Scope, exception Value) Value {
	s = s.Block()
	m.assign(h.Target, exception, s)
	return m.eval(h.Body, s)
}

// ThrowUnless is Require for an exception whose value a handler may read, such as a failed command's output.
func (m *Machine) ThrowUnless(holds engine.Status, exception Value) {
	switch {
	case holds == engine.Success:
	case holds != engine.Undecided:
		m.throw(exception)
	case m.catcher == m.end || IsUnknown(exception):
		m.Risk()
	default:
		m.When(engine.Undecided, func() { m.throw(exception) })
	}
}
