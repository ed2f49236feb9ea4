package interp

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// Attr is receiver.name. What is not modelled is unknown.
func (m *Machine) Attr(receiver Value, name string) Value {
	return Map(receiver, func(receiver Value) Value {
		if value := m.FindAttr(receiver, name); value != nil {
			return value
		}
		if o, ok := receiver.(*Object); !m.lang.Strict && (receiver == None || ok && o.Kind == tree.Record && o.Tag == "" && !o.class.hasUnknownBase()) {
			return None
		}
		if receiver == None {
			m.Risk()
			return None
		}
		return Blur(receiver)
	})
}

// FindAttr is Attr, but nil for an attribute that is not found.
func (m *Machine) FindAttr(receiver Value, name string) Value {
	switch r := receiver.(type) {
	case *Native:
		if value, patched := m.heap.Get(slot{r, "." + name}); patched {
			return value
		}
		if r.Get != nil {
			if value := r.Get(name); value != nil {
				return value
			}
		}
	case *Class:
		if value := m.inherited(r, name, r); value != nil {
			return value
		}
	case *Object:
		if r.Kind != tree.Record {
			break
		}
		value, found := m.Lookup(r, name)
		if value != nil && !m.lang.ExplicitSelf {
			value = Map(value, func(v Value) Value { return m.bind(v, r) })
		}
		if found != engine.Success && r.class != nil {
			value = Join(value, m.inherited(r.class, name, r))
		} else if found == engine.Undecided && !m.lang.Strict {
			value = Join(value, None)
		}
		if value != nil {
			return value
		}
	}
	if m.lang.Member == nil {
		return nil
	}
	return m.lang.Member(m, receiver, name)
}

// SetAttr is receiver.name = value.
func (m *Machine) SetAttr(receiver Value, name string, value Value) {
	m.ForEach(receiver, func(receiver Value) Value {
		switch r := receiver.(type) {
		case *Object:
			if r.Kind == tree.Record {
				m.Put(r, name, value)
			}
		case *Class:
			m.Define(r.members, name, value)
		case *Native:
			if r.Set != nil {
				r.Set(name, value)
			} else {
				m.SetState(r, "."+name, value)
			}
		default:
			if IsUnknown(r) {
				m.Escape(value)
			}
		}
		return nil
	})
}

// key is a value as a container of that kind stores it: a record's keys are text.
func (m *Machine) key(kind tree.Kind, key Value) Value {
	if kind == tree.Record {
		return m.Concat("", key)
	}
	return key
}

// Index is container[key].
func (m *Machine) Index(container, key Value) Value {
	return m.ForEach(container, func(container Value) Value {
		return m.ForEach(key, func(key Value) Value {
			value, found := m.index(container, key)
			if m.lang.Strict {
				m.Require(found, "LookupError")
			} else if found != engine.Success && !IsUnknown(value) {
				value = Join(value, None)
			}
			return cmp.Or[Value](value, Unknown)
		})
	})
}

func (m *Machine) index(container, key Value) (Value, engine.Status) {
	o, _ := container.(*Object)
	native, _ := container.(*Native)
	name, named := key.(string)
	if at, err := strconv.Atoi(name); err == nil && !m.lang.Strict && (o == nil || !o.Kind.Keyed()) {
		key, named = Int(at), false
	}
	if o != nil && key == engine.Dropped {
		m.noteDropped(m.Items(o))
	}
	at, numbered := AsInt(key)
	switch {
	case native != nil && native.Index != nil:
		return cmp.Or[Value](native.Index(key), Unknown), engine.Success
	case named && engine.Known(name) && !m.lang.Strict && (o == nil || o.Kind != tree.Dict):
		return m.Attr(container, name), engine.Success
	case o != nil && o.Kind.Keyed() && (o.class == nil || !m.lang.Strict):
		value, found := m.Lookup(o, m.key(o.Kind, key))
		if found == engine.Failure {
			if create := m.State(o, "default", nil); create != nil {
				value, found = m.Call(create), engine.Success
				m.Put(o, key, value)
			}
		}
		return value, found
	case container == None:
		return nil, engine.Failure
	case numbered:
		if text, ok := container.(string); ok && engine.Known(text) && len(text) > maxRange {
			return m.Slice(m.Slice(text, key, None), None, Int(1)), engine.Success
		}
		return m.At(m.Elements(container), at)
	case o != nil && !o.Kind.Keyed() && len(m.Items(o)) < m.longestPickedFrom():
		return m.guess(AnyOf(m.Items(o)), len(m.Items(o))), engine.Undecided
	}
	return Blur(container, key), engine.Undecided
}

// longestPickedFrom bounds the lists in which an unknown index gives any element, and not an unknown one.
func (m *Machine) longestPickedFrom() int {
	if m.ctx.Typed() {
		return engine.MaxAlternatives
	}
	return leastSweep
}

// SetIndex is container[key] = value.
func (m *Machine) SetIndex(container, key, value Value) {
	m.ForEach(container, func(container Value) Value {
		o, ok := container.(*Object)
		switch name, named := key.(string); {
		case !ok && named:
			m.SetAttr(container, name, value)
		case !ok:
		case o.Kind.Keyed():
			m.Put(o, m.key(o.Kind, key), value)
		default:
			m.setElement(o, key, value)
		}
		return nil
	})
}

func (m *Machine) setElement(o *Object, key, value Value) {
	items := slices.Clone(m.Items(o))
	at, ok := AsInt(key)
	if at < 0 {
		at += len(items)
	}
	if ok && at >= 0 && at < len(items) && AllCertain(items) {
		items[at].Value = value
		m.SetItems(o, items)
	} else {
		m.Append(o, Item{Value: value, Maybe: !ok || at != len(items)})
	}
}

func (m *Machine) assign(target tree.Node, value Value, s *Scope) {
	if m.heap.Ended() {
		return
	}
	switch t := target.(type) {
	case *tree.Name:
		m.Define(m.scopeFor(t, s), t.ID, value)
	case *tree.Attr:
		m.SetAttr(m.eval(t.X, s), t.Name, value)
	case *tree.Index:
		m.SetIndex(m.eval(t.X, s), m.eval(t.Key, s), value)
	case *tree.Default:
		m.assign(t.Target, m.ForEach(value, func(v Value) Value {
			if IsNone(v) {
				return m.eval(t.Value, s)
			}
			return v
		}), s)
	case *tree.List:
		if t.Kind.Keyed() {
			m.unpackRecord(t, value, s)
		} else {
			m.ForEach(value, func(v Value) Value { m.unpack(t, m.Elements(v), s); return nil })
		}
	default:
		m.eval(target, s)
	}
}

func (m *Machine) scopeFor(n *tree.Name, s *Scope) *Scope {
	switch n.Bind {
	case tree.InBlock:
		return s
	case tree.InModule:
		return s.Module()
	case tree.Existing:
		if _, owner := m.find(s, n.ID); owner != nil {
			return owner
		}
	}
	return s.Function()
}

func (m *Machine) unpack(pattern *tree.List, items []Item, s *Scope) {
	rest := slices.IndexFunc(pattern.Items, func(n tree.Node) bool { _, ok := n.(*tree.Spread); return ok })
	if m.lang.Strict && rest < 0 && AllCertain(items) && len(items) != len(pattern.Items) {
		m.Throw("ValueError")
	}
	for i, target := range pattern.Items {
		if i == rest {
			var end Value
			if after := len(pattern.Items) - 1 - i; after > 0 {
				end = Int(-after)
			}
			m.assign(target.(*tree.Spread).X, m.Slice(Array(items), Int(i), end), s)
			continue
		}
		if rest >= 0 && i > rest {
			i -= len(pattern.Items)
		}
		value, _ := m.At(items, i)
		m.assign(target, cmp.Or(value, None), s)
	}
}

func (m *Machine) unpackRecord(pattern *tree.List, value Value, s *Scope) {
	var taken []Value
	for _, entry := range pattern.Items {
		switch entry := entry.(type) {
		case *tree.Pair:
			key := m.eval(entry.Key, s)
			taken = append(taken, key)
			m.assign(entry.Value, m.Index(value, key), s)
		case *tree.Spread:
			rest := NewObject(pattern.Kind, m.Entries(value))
			for _, key := range taken {
				m.Remove(rest, key)
			}
			m.assign(entry.X, rest, s)
		}
	}
}
