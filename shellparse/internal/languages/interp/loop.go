package interp

import (
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// maxPasses bounds how often a loop comes back to a list that has grown meanwhile.
const maxPasses = 64

// A loop is somewhere to break from or, if it has a next round, to continue.
type loop struct {
	label      string
	done, next *junction
	block      bool
}

func (m *Machine) breakable(label string, block bool, body func(*loop)) {
	l, frame := &loop{label: label, done: m.heap.Junction(), block: block}, m.frame
	frame.loops = append(frame.loops, l)
	body(l)
	frame.loops = frame.loops[:len(frame.loops)-1]
	m.heap.Land(l.done, nil)
}

// Breakable evaluates something that a break with its label leaves.
func (m *Machine) Breakable(label string, body func()) {
	m.breakable(label, true, func(*loop) { body() })
}

// Loop is Each for a body that break and continue can leave.
func (m *Machine) Loop(label string, items []Item, body func(Value)) {
	m.breakable(label, false, func(l *loop) {
		m.Each(items, func(v Value) { m.round(l, func() { body(v) }) })
	})
}

func (m *Machine) leave(n *tree.Break) {
	for _, l := range slices.Backward(m.frame.loops) {
		switch {
		case n.Label != "" && n.Label != l.label, l.block && (n.Continue || n.Label != l.label):
			continue
		case n.Continue && l.next != nil:
			m.heap.Jump(l.next, nil)
		default:
			m.heap.Jump(l.done, nil)
		}
		return
	}
	m.heap.Jump(m.frame.returns, None) // from a block that a method calls for each item
}

func (m *Machine) round(l *loop, body func()) {
	l.next = m.heap.Junction()
	body()
	m.heap.Land(l.next, nil)
	l.next = nil
}

func (m *Machine) while(n *tree.While, s *Scope, l *loop) {
	constant, isConstant := n.Cond.(*tree.Const)
	endless := n.Cond == nil || isConstant && m.Truth(constant.Value) == engine.Success
	test := func() engine.Status {
		if endless {
			return engine.Success
		}
		held := m.Truth(m.eval(n.Cond, s))
		m.When(held.Not(), func() {
			m.eval(n.Else, s)
			m.heap.Jump(l.done, nil)
		})
		return held
	}
	round := func(c engine.Context) (held engine.Status) {
		m.ctx = c
		if !n.TestLast {
			held = test()
		}
		m.round(l, func() { m.eval(n.Body, s) })
		m.eval(n.Post, s)
		if n.TestLast {
			held = test()
		}
		return held
	}
	defer m.restore(m.ctx)
	m.heap.Repeat(m.ctx, engine.Loop{Site: n, Endless: endless, Round: round, Progress: func() int { return m.consumed }})
}

func (m *Machine) restore(c engine.Context) { m.ctx = c }

func (m *Machine) forEach(n *tree.For, s *Scope, l *loop) {
	m.ForEach(m.eval(n.Over, s), func(over Value) Value {
		// A list may grow while it is gone through, as a work list does.
		for done, passes := 0, 0; passes < maxPasses && m.Continues(); passes++ {
			items := m.Elements(over)
			if done >= len(items) {
				break
			}
			m.each(n, items[done:], func(v Value) {
				inner := s.Block()
				m.assign(n.Target, v, inner)
				m.round(l, func() { m.eval(n.Body, inner) })
			})
			if _, list := over.(*Object); !list || !AllCertain(items) || m.ctx.Exhausted() {
				break
			}
			done = len(items)
		}
		return nil
	})
	m.eval(n.Else, s)
}

// Each evaluates f for the items in turn. When that takes too long, it does so once for all the rest.
func (m *Machine) Each(items []Item, f func(Value)) { m.each(m.site, items, f) }

func (m *Machine) each(site any, items []Item, f func(Value)) {
	defer m.restore(m.ctx)
	m.heap.Each(m.ctx, site, len(items), func(c engine.Context, i int, unknown string) {
		m.ctx = c
		item := items[i]
		if unknown != "" {
			m.noteDropped(items[i:])
			item = Item{Value: AnyOf(engine.Rest(items[i:], Item{Value: unknown})), Maybe: true}
		}
		round := func() { m.inSweep(item.Value, len(items), func() { f(item.Value) }) }
		if item.certain() {
			round()
			return
		}
		mark := m.heap.Mark()
		m.When(engine.Undecided, round)
		if item.Many {
			m.widenCounters(mark, Blur(item.Value))
		}
	})
}

func (m *Machine) noteDropped(items []Item) {
	m.ctx.Spend(len(items) / itemsPerStep)
	for _, item := range items {
		m.ctx.NoteDropped(m.gist(item.Value, 0))
	}
}

// widenCounters widens after one round that stands for many. A variable that was merely set keeps its values.
func (m *Machine) widenCounters(mark engine.Mark, unknown string) {
	for key, old := range m.heap.Before(mark) {
		if count, ok := old.(float64); ok && slices.Contains(Alternatives(m.present(key)), Value(count+1)) {
			m.heap.Set(key, Join(m.present(key), unknown))
		}
	}
}
