package interp

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

const (
	maxDoubtfulRounds = 2    // of a loop whose end cannot be decided
	maxEndlessRounds  = 64   // of a loop without a condition that consumes no input
	maxRounds         = 4096 // of any loop with one

	// leastSweep is the shortest list that is taken for a listing of all processes.
	leastSweep = 6
)

// A loop is somewhere to break from or, if it has a next round, to continue.
type loop struct {
	label      string
	done, next *target
	block      bool
}

func (m *Machine) breakable(label string, block bool, body func(*loop)) {
	l, frame := &loop{label: label, done: m.newTarget(), block: block}, m.frame
	frame.loops = append(frame.loops, l)
	body(l)
	frame.loops = frame.loops[:len(frame.loops)-1]
	m.land(l.done)
}

func (m *Machine) leave(n *tree.Break) {
	for _, l := range slices.Backward(m.frame.loops) {
		switch {
		case n.Label != "" && n.Label != l.label, l.block && (n.Continue || n.Label != l.label):
			continue
		case n.Continue && l.next != nil:
			m.jump(l.next, nil)
		default:
			m.jump(l.done, nil)
		}
		return
	}
	m.jump(m.frame.returns, None) // from a block that a method calls for each item
}

func (m *Machine) round(l *loop, body tree.Node, s *Scope) {
	l.next = m.newTarget()
	m.eval(body, s)
	m.land(l.next)
	l.next = nil
}

// while always lets a path through in the end, since the world that a loop polls does change.
func (m *Machine) while(n *tree.While, s *Scope, l *loop) {
	allowance, doubts, last, forks, risks := m.ctx.Allowance(), 0, false, m.forks, m.risks
	constant, endless := n.Cond.(*tree.Const)
	endless = n.Cond == nil || endless && m.Truth(constant.Value) == engine.Success
	for rounds := 1; !m.dead; rounds++ {
		mark, snapshots, consumed, truth := m.heap.Mark(), m.snapshots, m.consumed, engine.Success
		if !endless {
			truth = m.Truth(m.eval(n.Cond, s))
		}
		m.Branch(truth, func() {}, func() { m.eval(n.Else, s); m.jump(l.done, nil) })
		m.round(l, n.Body, s)
		m.eval(n.Post, s)
		if truth == engine.Undecided || endless && m.snapshots > snapshots {
			doubts++
		}
		if last || m.dead || m.heap.Mark() == mark || m.ctx.Exhausted() && !m.onceMore(n) {
			break
		}
		idle := endless && rounds >= maxEndlessRounds && m.consumed == consumed
		if last = doubts >= maxDoubtfulRounds || rounds >= maxRounds || idle || m.spent(allowance); last {
			m.widen(mark)
		}
	}
	if endless && !m.dead && doubts == 0 && m.forks > forks && m.risks == risks {
		m.Context().Report(engine.Hit{Action: model.ActionForkBomb, Words: "fork in an endless loop", By: model.ByAll})
	}
}

// onceMore lets each loop widen once when the budget is gone, so that nested loops cannot multiply.
func (m *Machine) onceMore(n tree.Node) bool {
	m.count(n)
	return m.tiredUses[n] == 1
}

// widen forgets the numbers and text that changed since mark, and how long the lists that grew are.
func (m *Machine) widen(mark engine.Mark) {
	for key, old := range m.heap.Before(mark) {
		switch now := m.present(key).(type) {
		case *content:
			before, _ := old.(*content)
			if before = cmp.Or(before, key.owner.(*Object).initial); len(now.items) > len(before.items) {
				items := slices.Clone(now.items)
				items[len(items)-1].Many = true
				m.heap.Set(key, newContent(items))
			}
		case float64, string, *alternatives:
			if _, variable := key.owner.(*Scope); variable && old != nil && old != now && isPlain(now) {
				m.heap.Set(key, Join(now, Blur(now)))
			}
		}
	}
}

func isPlain(v Value) bool {
	return slices.ContainsFunc(Alternatives(v), func(v Value) bool {
		switch v.(type) {
		case float64, string:
			return true
		}
		return false
	})
}

func (m *Machine) forEach(n *tree.For, s *Scope, l *loop) {
	m.ForEach(m.eval(n.Over, s), func(over Value) Value {
		// A list may grow while it is gone through, as a work list does.
		for done, passes := 0, 0; passes < maxEndlessRounds && !m.dead; passes++ {
			items := m.Elements(over)
			if done >= len(items) {
				break
			}
			m.Each(items[done:], func(v Value) {
				inner := s.block()
				m.assign(n.Target, v, inner)
				m.round(l, n.Body, inner)
			})
			if _, list := over.(*Object); !list || !allCertain(items) || m.tired() {
				break
			}
			done = len(items)
		}
		return nil
	})
	m.eval(n.Else, s)
}

// Each evaluates f for the items in turn. When that takes too long, it does so once for all the rest.
func (m *Machine) Each(items []Item, f func(Value)) {
	allowance, sweeps := m.ctx.Allowance(), m.sweeps
	defer func() { m.sweeps = sweeps }()
	for i, item := range items {
		if m.dead {
			return
		}
		m.ctx.Spend(1)
		widened := i < len(items)-1 && m.spent(allowance)
		if widened {
			item = Item{Value: AnyOf(items[i:]), Many: true}
			m.noteGuesses(items[i:])
		}
		if len(items) >= leastSweep {
			m.sweeps = append(slices.Clip(sweeps), item.Value)
		}
		if item.certain() {
			f(item.Value)
			continue
		}
		mark := m.heap.Mark()
		if m.perhaps(func() { f(item.Value) }); item.Many {
			m.widenCounters(mark)
		}
		if widened {
			return
		}
	}
}

// widenCounters is widen after one round that stands for many. A variable that was merely set keeps its values.
func (m *Machine) widenCounters(mark engine.Mark) {
	for key, old := range m.heap.Before(mark) {
		if count, ok := old.(float64); ok && slices.Contains(Alternatives(m.present(key)), Value(count+1)) {
			m.heap.Set(key, Join(m.present(key), Unknown))
		}
	}
}
