package interp

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// maxRange is how much of a range of numbers is followed exactly.
const maxRange = 2048

// Elements lists what a loop over v finds.
func (m *Machine) Elements(v Value) []Item {
	switch v := v.(type) {
	case nil, tree.Null:
		return nil
	case *alternatives:
		return joinLists(v, m.Elements)
	case *Object:
		m.ctx.Spend(len(m.Items(v)) / itemsPerStep)
		switch {
		case !v.Kind.Keyed():
			return m.Items(v)
		case v.class == nil && m.lang.LoopsOverKeys:
			return m.Keys(v)
		case v.class == nil:
			return m.Pairs(v)
		}
	case *Native:
		if v.Elements != nil {
			return v.Elements()
		}
	case string:
		if engine.Known(v) && len(v) <= maxRange {
			items := make([]Item, 0, len(v))
			for _, r := range v {
				items = append(items, Item{Value: string(r)})
			}
			return items
		}
	}
	return []Item{{Value: Blur(v), Many: true}}
}

// joinLists joins what each alternative lists.
func joinLists(set *alternatives, list func(Value) []Item) []Item {
	joined := newContent(list(set.of[0]))
	for _, one := range set.of[1:] {
		joined = joinContents(joined, newContent(list(one)))
	}
	return joined.items
}

// Flatten lists items, with the elements of arrays in their place.
func (m *Machine) Flatten(items []Item) (flat []Item) {
	for i := 0; i < len(items) && len(flat) <= MaxItems; i++ {
		if list, ok := Alternatives(items[i].Value)[0].(*Object); ok && list.Kind == tree.Array {
			flat = append(flat, Transform(m.Elements(items[i].Value), func(inner *Item) { inner.Maybe = inner.Maybe || items[i].Maybe })...)
		} else {
			flat = append(flat, items[i])
		}
	}
	return newContent(flat).items
}

// Entries lists the entries of a keyed object, or of a list of pairs.
func (m *Machine) Entries(v Value) []Item {
	if o, ok := v.(*Object); ok && o.Kind.Keyed() {
		return m.Items(o)
	}
	if set, ok := v.(*alternatives); ok {
		return joinLists(set, m.Entries)
	}
	return Transform(m.Elements(v), func(item *Item) {
		pair := m.Elements(item.Value)
		key, _ := m.At(pair, 0)
		value, _ := m.At(pair, 1)
		item.Key, item.Value = cmp.Or[Value](key, Unknown), cmp.Or[Value](value, Unknown)
	})
}

// Transform returns a copy of items, each changed by f.
func Transform(items []Item, f func(*Item)) []Item {
	items = slices.Clone(items)
	for i := range items {
		f(&items[i])
	}
	return items
}

// Keys lists the keys of a keyed object.
func (m *Machine) Keys(v Value) []Item {
	return Transform(m.Entries(v), func(i *Item) { i.Key, i.Value = nil, i.Key })
}

// Values lists the values of a keyed object.
func (m *Machine) Values(v Value) []Item {
	return Transform(m.Entries(v), func(i *Item) { i.Key = nil })
}

// Pairs lists the entries of a keyed object as arrays of two.
func (m *Machine) Pairs(v Value) []Item {
	return Transform(m.Entries(v), func(i *Item) { i.Key, i.Value = nil, Pair(i.Key, i.Value) })
}

// Numbered pairs each element with its position, counted from start.
func Numbered(items []Item, start int) []Item {
	exact := true
	return Transform(items, func(item *Item) {
		position := Int(start)
		if exact = exact && !item.Many; !exact {
			position = Unknown
		}
		item.Value, exact = Pair(position, item.Value), exact && !item.Maybe
		start++
	})
}

// Array returns an array of items.
func Array(items []Item) *Object { return NewObject(tree.Array, items) }

// Range lists whole numbers from start up to but without stop.
func Range(start, stop, step Value) *Object { return RangeOf(maxRange, start, stop, step) }

// RangeOf is Range with another bound on how much of it is followed exactly.
func RangeOf(most int, start, stop, step Value) *Object {
	from, ok1 := AsInt(start)
	to, ok2 := AsInt(stop)
	by, ok3 := AsInt(step)
	if !ok1 || !ok2 || !ok3 || by == 0 {
		return AnyNumberOf(Blur(start, stop))
	}
	var items []Item
	for n := from; by > 0 && n < to || by < 0 && n > to; n += by {
		if len(items) == most {
			return Array(append(items, Item{Value: engine.Dropped, Many: true}))
		}
		items = append(items, Item{Value: Int(n)})
	}
	return Array(items)
}

// Reversed returns items in the opposite order.
func Reversed(items []Item) []Item {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}

// Sorted orders items by a key. Where the order cannot be told, any item may come anywhere.
func (m *Machine) Sorted(items []Item, key func(Value) Value) []Item {
	keyed, decided := Transform(items, func(i *Item) { i.Key = key(i.Value) }), true
	slices.SortStableFunc(keyed, func(a, b Item) int {
		order, ok := compare(a.Key, b.Key)
		decided = decided && ok
		return order
	})
	if !decided {
		return m.Shuffled(items)
	}
	return Transform(keyed, func(i *Item) { i.Key = nil })
}

// Shuffled returns items in an order that is not known.
func (m *Machine) Shuffled(items []Item) []Item {
	return Transform(items, func(i *Item) { i.Maybe = i.Maybe || len(items) > 1 })
}

// Has says whether text has a part, a list an element, or a keyed object a key.
func (m *Machine) Has(container, wanted Value) engine.Status {
	return Test(container, func(container Value) engine.Status {
		return Test(wanted, func(wanted Value) engine.Status {
			if text, ok := container.(string); ok {
				return Contains(text, m.Text(wanted))
			}
			if o, ok := container.(*Object); ok && o.Kind.Keyed() && o.class == nil {
				_, found := m.Lookup(o, wanted)
				return found
			}
			return m.Some(m.Elements(container), func(v Value) engine.Status { return m.Equal(v, wanted) })
		})
	})
}

// Collect returns an array of what f adds for each item.
func (m *Machine) Collect(items []Item, f func(v Value, add func(Value))) *Object {
	list := Array(nil)
	add := func(v Value) {
		if m.inDoubt && len(items) >= leastSweep {
			v = m.guess(v, len(items))
		}
		m.Append(list, Item{Value: v})
	}
	m.Each(items, func(v Value) { f(v, add) })
	return list
}

// Filter returns an array of the items that pass a test.
func (m *Machine) Filter(items []Item, test func(Value) Value) *Object {
	return m.Collect(items, func(v Value, add func(Value)) {
		m.When(m.Truth(test(v)), func() { add(v) })
	})
}

// Sift is Filter for a test without effects.
func Sift(items []Item, test func(Item) engine.Status) (kept []Item) {
	for _, item := range items {
		if passes := test(item); passes.MaySucceed() {
			item.Maybe = item.Maybe || passes.MayFail()
			kept = append(kept, item)
		}
	}
	return kept
}

// Some says whether any item is true.
func (m *Machine) Some(items []Item, truth func(Value) engine.Status) engine.Status {
	found := engine.Failure
	for _, item := range items {
		if is := truth(item.Value); is == engine.Success && item.certain() {
			return is
		} else if is != engine.Failure {
			found = engine.Undecided
		}
	}
	return found
}

// Position is where an element first occurs, or else absent.
func (m *Machine) Position(items []Item, wanted, absent Value) Value {
	for i, item := range items {
		if same := m.Equal(item.Value, wanted); same == engine.Undecided || !item.certain() {
			return Unknown
		} else if same == engine.Success {
			return Int(i)
		}
	}
	return absent
}
