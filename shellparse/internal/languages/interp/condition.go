package interp

import (
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func (m *Machine) logical(n *tree.Logical, s *Scope) Value {
	var left Value
	newestRead := m.tested(func() { left = m.eval(n.X, s) })
	settles := func(v Value) engine.Status {
		switch n.Op {
		case "and":
			return m.Truth(v).Not()
		case "or":
			return m.Truth(v)
		}
		return m.Equal(v, None).Not()
	}
	switch Test(left, settles) {
	case engine.Success:
		return left
	case engine.Failure:
		return m.eval(n.Y, s)
	}
	side := func(i int) Value {
		if i == 1 {
			m.narrow(n.X, n.Op == "and", s)
			return m.eval(n.Y, s)
		}
		if n.Op == "and" && IsUnknown(left) {
			return false // so that a false right side decides the whole
		}
		return keep(left, func(v Value) bool { return settles(v).MaySucceed() })
	}
	if m.conditions > 0 { // the right side is part of the test, and may yet decide it
		return m.Paths(2, side)
	}
	return m.guessing(newestRead, s, func() Value { return m.Paths(2, side) })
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
	var truth engine.Status
	newestRead := m.tested(func() { truth = m.condition(n.Cond, s) })
	sides := [2]tree.Node{n.Then, n.Else}
	switch truth {
	case engine.Success:
		return m.eval(n.Then, s)
	case engine.Failure:
		return m.eval(n.Else, s)
	}
	return m.guessing(newestRead, s, func() Value {
		return m.Paths(2, func(i int) Value {
			m.narrow(n.Cond, i == 0, s)
			return m.eval(sides[i], s)
		})
	})
}

// condition is the truth of n. Unlike its value, that is decided for `unknown or True`.
func (m *Machine) condition(n tree.Node, s *Scope) engine.Status {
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
				m.narrowName(name, holds, s, func(v Value) engine.Status { return m.Truth(m.Binary(n.Op, v, right)) })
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

func (m *Machine) narrowName(n *tree.Name, holds bool, s *Scope, truth func(Value) engine.Status) {
	value, owner := m.find(s, n.ID)
	if _, several := value.(*alternatives); several {
		if kept := keep(value, func(v Value) bool { return truth(v) != engine.StatusOf(!holds) }); kept != nil {
			m.heap.Set(slot{owner, n.ID}, kept)
		}
	}
}
