package interp

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

const (
	// MaxItems bounds a container. The rest of a longer one is unknown.
	MaxItems = 1 << 14

	maxValueDepth   = 24 // of containers that are compared or printed
	itemsPerStep    = 64
	literalsPerStep = 8
)

// An Object is a container, or an instance of a class. What it holds depends on the path, so the Machine keeps that.
type Object struct {
	Kind tree.Kind
	Tag  string // the library's own name for a special sort
	Data Value  // what it is printed as, if that is known

	class   *Class
	initial *content
}

// An Item is one element or entry.
type Item struct {
	Key, Value Value
	Maybe      bool // it is there on some paths only
	Many       bool // it stands for any number of elements
}

func (i Item) certain() bool { return !i.Maybe && !i.Many }

// Present says whether the item is there, and only once.
func (i Item) Present() engine.Status { return engine.Success.Or(engine.StatusOf(i.certain())) }

func isObject(v Value) bool {
	_, ok := v.(*Object)
	return ok
}

// AllCertain reports whether each item is there, and only once.
func AllCertain(items []Item) bool {
	return !slices.ContainsFunc(items, func(i Item) bool { return !i.certain() })
}

// content is an object's items at one moment. Successive contents share an array, of which used counts the part taken.
type content struct {
	items []Item
	used  *int
}

func newContent(items []Item) *content {
	if len(items) > MaxItems {
		rest := Item{Value: engine.Dropped, Many: true}
		if items[0].Key != nil {
			rest.Key = Unknown
		}
		items = append(items[:MaxItems-1:MaxItems-1], rest)
	}
	return &content{items: slices.Clip(items)}
}

// NewObject returns a container of items.
func NewObject(kind tree.Kind, items []Item) *Object {
	return &Object{Kind: kind, initial: newContent(items)}
}

// NewList returns an array of values.
func NewList[T any](values ...T) *Object {
	items := make([]Item, len(values))
	for i, v := range values {
		items[i].Value = v
	}
	return NewObject(tree.Array, items)
}

// Pair returns an array of two values.
func Pair(a, b Value) *Object { return NewList(a, b) }

// AnyNumberOf returns an array of unknown length.
func AnyNumberOf(v Value) *Object { return NewObject(tree.Array, []Item{{Value: v, Many: true}}) }

// NewRecord returns a record of alternating names and values.
func NewRecord(pairs ...Value) *Object {
	var items []Item
	for pair := range slices.Chunk(pairs, 2) {
		items = append(items, Item{Key: pair[0], Value: pair[1]})
	}
	return NewObject(tree.Record, items)
}

func (m *Machine) content(o *Object) *content { return m.present(slot{owner: o}).(*content) }

// Items returns what o holds. The caller must not change it.
func (m *Machine) Items(o *Object) []Item { return slices.Clip(m.content(o).items) }

// SetItems replaces what o holds.
func (m *Machine) SetItems(o *Object, items []Item) {
	m.ctx.Spend(len(items) / itemsPerStep)
	m.heap.Set(slot{owner: o}, newContent(items))
}

// Append adds items to o. A set takes only those that it lacks.
func (m *Machine) Append(o *Object, items ...Item) {
	if o.Kind == tree.Set {
		items = m.distinct(m.Items(o), items)
	}
	old := m.content(o)
	if len(items) == 0 || len(old.items) >= MaxItems {
		return
	}
	if len(old.items)+len(items) >= MaxItems {
		m.SetItems(o, slices.Concat(old.items, items, items[:1]))
		return
	}
	grown := *old
	if grown.used == nil || *grown.used != len(grown.items) {
		m.ctx.Spend(len(grown.items) / itemsPerStep)
		grown.items, grown.used = slices.Clip(grown.items), new(int)
	}
	grown.items = append(grown.items, items...)
	*grown.used = len(grown.items)
	m.heap.Set(slot{owner: o}, &grown)
}

// NewSet returns a set of items.
func (m *Machine) NewSet(items []Item) *Object { return NewObject(tree.Set, m.distinct(nil, items)) }

func (m *Machine) distinct(present, items []Item) (added []Item) {
	m.ctx.Spend((len(present) + len(items)) / itemsPerStep)
	seen := map[Value]bool{}
	for _, item := range items {
		if !seen[item.Value] && !slices.Contains(present, Item{Value: item.Value}) {
			added, seen[item.Value] = append(added, item), item.certain()
		}
	}
	return added
}

// Lookup finds a key in a keyed object. The value is nil if it is certainly not there.
func (m *Machine) Lookup(o *Object, key Value) (value Value, found engine.Status) {
	items := m.Items(o)
	m.ctx.Spend(len(items) / itemsPerStep)
	found = engine.Failure
	for _, item := range slices.Backward(items) {
		if same := m.Equal(item.Key, key); same == engine.Success && item.certain() {
			return Join(item.Value, value), same
		} else if same != engine.Failure {
			value, found = Join(item.Value, value), engine.Undecided
		}
	}
	if IsUnknown(key) {
		value = m.guess(value, len(items))
	}
	return value, found
}

// Field returns what an options object has under a name, or nil.
func (m *Machine) Field(options Value, name string) Value {
	return Map(options, func(v Value) (field Value) {
		if o, ok := v.(*Object); ok && o.Kind.Keyed() {
			field, _ = m.Lookup(o, name)
		}
		return field
	})
}

// Put sets a key in a keyed object.
func (m *Machine) Put(o *Object, key, value Value) {
	keys := Alternatives(key)
	for _, key := range keys {
		items, item := m.Items(o), Item{Key: key, Value: value, Maybe: len(keys) > 1}
		m.ctx.Spend(len(items) / itemsPerStep)
		at := slices.IndexFunc(items, func(i Item) bool { return i.Key == key })
		if at < 0 {
			m.Append(o, item)
			continue
		}
		if items = slices.Clone(items); item.Maybe || IsUnknown(key) {
			item.Value, item.Maybe = Join(items[at].Value, value), items[at].Maybe
		}
		items[at] = item
		m.SetItems(o, items)
	}
}

// Update copies the entries of from into o.
func (m *Machine) Update(o *Object, from Value) {
	for _, item := range m.Entries(from) {
		if item.certain() {
			m.Put(o, item.Key, item.Value)
		} else {
			m.Append(o, item)
		}
	}
}

// Remove takes out the entries with a key, or the elements with a value.
func (m *Machine) Remove(o *Object, key Value) {
	m.SetItems(o, Sift(m.Items(o), func(item Item) engine.Status { return m.Equal(cmp.Or(item.Key, item.Value), key).Not() }))
}

// Pop takes out an element by position.
func (m *Machine) Pop(o *Object, at int) Value {
	items := m.Items(o)
	value, _ := m.At(items, at)
	if at < 0 {
		at += len(items)
	}
	if at >= 0 && at < len(items) && !items[at].Many {
		m.consumed++
		m.SetItems(o, slices.Concat(items[:at], items[at+1:]))
	}
	return value
}

func joinContents(a, b *content) *content {
	shared := 0
	for shared < min(len(a.items), len(b.items)) && a.items[shared] == b.items[shared] {
		shared++
	}
	left, right := a.items[shared:], b.items[shared:]
	joined := slices.Clone(a.items)
	matched := make([]bool, len(left))
	aligned := len(left) == len(right) && AllCertain(left) && AllCertain(right)
	for i, item := range right {
		at := i
		if item.Key != nil || !aligned {
			at = counterpart(left, item, i)
		}
		if at < 0 {
			item.Maybe = true
			joined = append(joined, item)
			continue
		}
		other := left[at]
		matched[at] = true
		joined[shared+at] = Item{item.Key, Join(other.Value, item.Value), item.Maybe || other.Maybe, item.Many || other.Many}
	}
	for i, found := range matched {
		joined[shared+i].Maybe = joined[shared+i].Maybe || !found
	}
	return newContent(joined)
}

// counterpart finds the same entry or element in the other path's items, looking near its own position.
func counterpart(items []Item, item Item, near int) int {
	const reach = 64
	for at := max(0, near-reach); at < min(len(items), near+reach); at++ {
		if item.Key != nil && items[at].Key == item.Key || item.Key == nil && items[at].Value == item.Value {
			return at
		}
	}
	return -1
}
