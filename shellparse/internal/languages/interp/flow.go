package interp

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// A junction is a place that paths jump to, with a value: the end of a function, a loop or a try.
type junction = engine.Junction[slot, Value, Value]

// flow is the state of control.
type flow struct {
	opaque   bool // code that is not modelled has run
	consumed int  // how many lines and elements were taken from their source
	risks    int  // how often something may have thrown

	nesting    int // of eval
	isolations int

	end, catcher *junction
}

// domain tells the engine how the heap joins and widens.
type domain struct{ *Machine }

func (d domain) Present(key slot) Value { return d.present(key) }

func (d domain) Join(a, b Value) Value {
	if items, ok := a.(*content); ok && a != b {
		d.ctx.Spend(len(items.items) / itemsPerStep)
		return joinContents(items, b.(*content))
	}
	if x, y := d.tuple(a), d.tuple(b); x != nil && y != nil && a != b {
		return &Object{Kind: tree.Tuple, initial: d.Join(x, y).(*content)}
	}
	return Join(a, b)
}

// tuple returns the content of v if it is one that is joined with another, and otherwise nil.
func (d domain) tuple(v Value) *content {
	if o, ok := v.(*Object); ok && o.Kind == tree.Tuple && d.lang.JoinsTuples {
		return o.initial
	}
	return nil
}

func (domain) JoinCarried(a, b Value) Value { return Join(a, b) }

func (d domain) Changed(key slot, old Value) bool { return d.present(key) != old }

// Widen forgets the numbers and text that changed, and how long the lists that grew are.
func (d domain) Widen(key slot, old Value, unknown string) Value {
	now := d.present(key)
	switch items, isContent := now.(*content); {
	case isContent:
		before, _ := old.(*content)
		return d.widenItems(cmp.Or(before, key.owner.(*Object).initial).items, items.items, unknown)
	case d.tuple(old) != nil && d.tuple(now) != nil:
		return &Object{Kind: tree.Tuple, initial: d.widenItems(d.tuple(old).items, d.tuple(now).items, unknown)}
	case key == d.outputSlot():
		return d.Concat(now, unknown)
	}
	return d.widenValue(old, now, unknown)
}

func (m *Machine) widenItems(before, now []Item, unknown string) *content {
	items := slices.Clone(now)
	for i := range min(len(before), len(items)) {
		items[i].Value = m.widenValue(before[i].Value, items[i].Value, unknown)
	}
	if len(items) > len(before) {
		items[len(items)-1].Many = true
	}
	return newContent(items)
}

func (m *Machine) widenValue(old, now Value, unknown string) Value {
	varies := func(v Value) bool {
		switch v.(type) {
		case float64, string:
			return !m.heap.OnlyOwnPIDs(m.Text(v))
		}
		return false
	}
	if old == nil || old == now || !slices.ContainsFunc(Alternatives(now), varies) {
		return now
	}
	return Join(now, Blur(now, unknown))
}

// Continues reports whether the present path goes on, not having jumped, thrown or exited.
func (m *Machine) Continues() bool { return !m.heap.Ended() }

// Paths evaluates n paths of which one is taken, and joins their values.
func (m *Machine) Paths(n int, path func(i int) Value) Value {
	value := m.heap.Fork(m.ctx, n, path)
	if value == nil && (n > 1 || m.heap.Ended()) {
		return Unknown
	}
	return value
}

// ForEach evaluates one path for each alternative of v.
func (m *Machine) ForEach(v Value, f func(Value) Value) Value {
	set, ok := v.(*alternatives)
	if !ok {
		return f(v)
	}
	return m.Paths(len(set.of), func(i int) Value { return f(set.of[i]) })
}

// Branch evaluates what a condition selects.
func (m *Machine) Branch(truth engine.Status, then, otherwise func()) {
	outer := m.inDoubt
	m.inDoubt = outer || truth == engine.Undecided
	m.heap.Branch(m.ctx, truth, func(holds bool) Value {
		if holds {
			then()
		} else {
			otherwise()
		}
		return nil
	})
	m.inDoubt = outer
}

// When evaluates something if a condition holds.
func (m *Machine) When(truth engine.Status, then func()) { m.Branch(truth, then, func() {}) }
