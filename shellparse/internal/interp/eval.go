package interp

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/core"
	"github.com/guardctl/guardctl/shellparse/internal/tree"
)

// maxNesting bounds the recursion of eval, through calls too.
const maxNesting = 8000

func (m *Machine) eval(n tree.Node, s *Scope) Value {
	switch {
	case n == nil:
		return None
	case m.dead:
		return Unknown
	case m.nesting >= maxNesting:
		m.ctx.TooDeep()
		return Unknown
	}
	m.nesting++
	value := m.expression(n, s)
	m.nesting--
	return cmp.Or(value, None)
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
			s = s.block()
		}
		for i := 0; i < len(n.List) && !m.dead; i++ {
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
		m.breakable(n.Label, true, func(*loop) { m.eval(n.Body, s) })
	case *tree.Break:
		m.leave(n)
	case *tree.Return:
		m.jump(m.frame.returns, m.eval(n.X, s))
	case *tree.Throw:
		m.throw(m.eval(n.X, s))
	case *tree.Try:
		return m.try(n, s)
	case *tree.Yield:
		if items := m.elements([]tree.Node{n.X}, s); m.frame.yields != nil && !m.dead {
			m.Append(m.frame.yields, items...)
		}
		return Unknown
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
	m.ctx.Spend(len(n.Items) / changesPerStep)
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
	m.eval(n.Body, s.block())
	m.frame.yields = outer
	switch {
	case n.Kind.Keyed():
		return NewObject(n.Kind, lastOfEachKey(m.Entries(list)))
	case n.Kind == tree.Set:
		return m.NewSet(m.Items(list))
	}
	return list
}

func (m *Machine) logical(n *tree.Logical, s *Scope) Value {
	left := m.eval(n.X, s)
	settles := func(v Value) core.Status {
		switch n.Op {
		case "and":
			return m.Truth(v).Not()
		case "or":
			return m.Truth(v)
		}
		return m.Equal(v, None).Not()
	}
	truth := Test(left, settles)
	if truth == core.Success {
		return left
	} else if truth == core.Failure {
		return m.eval(n.Y, s)
	}
	return m.Paths(2, func(i int) Value {
		if i == 1 {
			m.narrow(n.X, n.Op == "and", s)
			return m.eval(n.Y, s)
		}
		if n.Op == "and" && IsUnknown(left) {
			return false // so that a false right side decides the whole
		}
		return keep(left, func(v Value) bool { return settles(v).MaySucceed() })
	})
}

func keep(v Value, test func(Value) bool) Value {
	return Map(v, func(v Value) Value {
		if test(v) {
			return v
		}
		return nil
	})
}

func (m *Machine) conditional(n *tree.If, s *Scope) Value {
	truth := m.condition(n.Cond, s)
	return m.choose(truth, func(holds bool) Value {
		if truth == core.Undecided {
			m.narrow(n.Cond, holds, s)
		}
		if holds {
			return m.eval(n.Then, s)
		}
		return m.eval(n.Else, s)
	})
}

// condition is the truth of n. Unlike its value, that is decided for `unknown or True`.
func (m *Machine) condition(n tree.Node, s *Scope) core.Status {
	either, ok := n.(*tree.Logical)
	if !ok || either.Op != "or" {
		return m.Truth(m.eval(n, s))
	}
	return m.Truth(m.eval(&tree.Logical{Op: "and", X: &tree.Not{X: either.X}, Y: &tree.Not{X: either.Y}}, s)).Not()
}

// narrow drops the alternatives of a variable that a simple condition rules out, such as the 0 of `if pid:`.
func (m *Machine) narrow(cond tree.Node, holds bool, s *Scope) {
	for range tree.MaxDepth {
		switch n := cond.(type) {
		case *tree.Not:
			cond, holds = n.X, !holds
		case *tree.Logical:
			if n.Op == "??" || holds != (n.Op == "and") {
				return
			}
			if _, nested := n.Y.(*tree.Logical); !nested {
				m.narrow(n.Y, holds, s)
			}
			cond = n.X
		case *tree.Name:
			m.narrowName(n, holds, s, m.Truth)
			return
		case *tree.Binary:
			if name, ok := n.X.(*tree.Name); ok && isSimple(n.Y) {
				right := m.eval(n.Y, s)
				m.narrowName(name, holds, s, func(v Value) core.Status { return m.Truth(m.Binary(n.Op, v, right)) })
			}
			return
		default:
			return
		}
	}
}

func isSimple(n tree.Node) bool {
	switch n := n.(type) {
	case *tree.Const, *tree.Name:
		return true
	case *tree.List:
		return !slices.ContainsFunc(n.Items, func(n tree.Node) bool { return !isSimple(n) })
	}
	return false
}

func (m *Machine) narrowName(n *tree.Name, holds bool, s *Scope, truth func(Value) core.Status) {
	value, owner := m.find(s, n.ID)
	if _, several := value.(*alternatives); several {
		if kept := keep(value, func(v Value) bool { return truth(v) != core.StatusOf(!holds) }); kept != nil {
			m.Define(owner, n.ID, kept)
		}
	}
}
