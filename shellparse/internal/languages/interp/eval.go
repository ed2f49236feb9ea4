package interp

import (
	"cmp"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// maxNesting bounds the recursion of eval, through calls too.
const maxNesting = 8000

func (m *Machine) eval(n tree.Node, s *Scope) Value {
	switch {
	case n == nil:
		return None
	case m.heap.Ended() || m.tooDeep():
		return Unknown
	}
	m.nesting++
	value := m.expression(n, s)
	m.nesting--
	return cmp.Or(value, None)
}

func (m *Machine) tooDeep() bool {
	if m.nesting >= maxNesting {
		m.Context().TooDeep()
	}
	return m.nesting >= maxNesting
}

func (m *Machine) expression(n tree.Node, s *Scope) Value {
	switch n := n.(type) {
	case *tree.Const:
		return n.Value
	case *tree.Name:
		return m.name(n, s)
	case *tree.Template:
		var text Value = ""
		for _, part := range n.Parts {
			text = m.Concat(text, m.eval(part, s))
		}
		return text
	case *tree.List:
		return m.build(n, s)
	case *tree.Attr:
		return m.Attr(m.eval(n.X, s), n.Name)
	case *tree.Index:
		return m.Index(m.eval(n.X, s), m.eval(n.Key, s))
	case *tree.Call:
		return m.call(n, s)
	case *tree.Binary:
		return m.Binary(n.Op, m.eval(n.X, s), m.eval(n.Y, s))
	case *tree.Logical:
		return m.logical(n, s)
	case *tree.Not:
		return Bool(m.Truth(m.eval(n.X, s)).Not())
	case *tree.Func:
		return m.closure(n, s)
	case *tree.Class:
		return m.class(n, s)
	case *tree.Collect:
		return m.collect(n, s)
	case *tree.Spread:
		return m.eval(n.X, s)
	}
	return m.statement(n, s)
}

func (m *Machine) statement(n tree.Node, s *Scope) (value Value) {
	switch n := n.(type) {
	case *tree.Block:
		if n.Scoped {
			s = s.Block()
		}
		for i := 0; i < len(n.List) && m.Continues(); i++ {
			m.ctx.Spend(1)
			value = m.eval(n.List[i], s)
		}
	case *tree.Assign:
		value = m.eval(n.Value, s)
		m.assign(n.Target, value, s)
	case *tree.If:
		return m.conditional(n, s)
	case *tree.While:
		m.breakable(n.Label, false, func(l *loop) { m.while(n, s, l) })
	case *tree.For:
		m.breakable(n.Label, false, func(l *loop) { m.forEach(n, s, l) })
	case *tree.Breakable:
		m.Breakable(n.Label, func() { m.eval(n.Body, s) })
	case *tree.Break:
		m.leave(n)
	case *tree.Return:
		m.heap.Jump(m.frame.returns, m.eval(n.X, s))
	case *tree.Throw:
		m.throw(m.eval(n.X, s))
	case *tree.Try:
		return m.try(n, s)
	case *tree.Yield:
		if items := m.elements([]tree.Node{n.X}, s); m.frame.yields != nil && m.Continues() {
			m.Append(m.frame.yields, items...)
		}
		return Unknown
	default:
		if m.lang.Own != nil {
			return m.lang.Own(n, s)
		}
	}
	return value
}

func (m *Machine) name(n *tree.Name, s *Scope) Value {
	if n.Bind == tree.InModule {
		s = s.Module()
	}
	if value := m.Variable(s, n.ID); value != nil {
		return value
	}
	if value := m.lang.Global(m, s, n.ID); value != nil {
		return value
	}
	m.Risk()
	return Unknown
}

func (m *Machine) elements(nodes []tree.Node, s *Scope) (items []Item) {
	for _, n := range nodes {
		if spread, ok := n.(*tree.Spread); ok {
			items = newContent(append(items, m.Elements(m.eval(spread.X, s))...)).items
		} else {
			items = append(items, Item{Value: m.eval(n, s)})
		}
	}
	return items
}

func (m *Machine) build(n *tree.List, s *Scope) Value {
	m.ctx.Spend(len(n.Items) / literalsPerStep)
	if n.Kind == tree.Set {
		return m.NewSet(m.elements(n.Items, s))
	}
	if !n.Kind.Keyed() {
		return NewObject(n.Kind, m.elements(n.Items, s))
	}
	var items []Item
	for _, entry := range n.Items {
		if pair, ok := entry.(*tree.Pair); ok {
			items = append(items, Item{Key: m.key(n.Kind, m.eval(pair.Key, s)), Value: m.eval(pair.Value, s)})
		} else {
			items = newContent(append(items, m.Entries(m.eval(entry, s))...)).items
		}
	}
	return NewObject(n.Kind, lastOfEachKey(items))
}

func lastOfEachKey(items []Item) (kept []Item) {
	positions := make(map[Value]int, len(items))
	for _, item := range items {
		if at, repeated := positions[item.Key]; repeated && item.certain() && !IsUnknown(item.Key) {
			kept[at] = item
		} else {
			positions[item.Key], kept = len(kept), append(kept, item)
		}
	}
	return kept
}

func (m *Machine) collect(n *tree.Collect, s *Scope) Value {
	outer, list := m.frame.yields, Array(nil)
	m.frame.yields = list
	m.eval(n.Body, s.Block())
	m.frame.yields = outer
	switch {
	case n.Kind.Keyed():
		return NewObject(n.Kind, lastOfEachKey(m.Entries(list)))
	case n.Kind == tree.Set:
		return m.NewSet(m.Items(list))
	}
	return list
}
