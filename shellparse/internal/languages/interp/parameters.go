package interp

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func (m *Machine) parameters(f *Func, args Args, caller engine.Context) *Scope {
	s := f.scope.Inner()
	if f.class != nil {
		m.Define(s, "%class", f.class)
	}
	if !f.def.Lexical && (f.receiver != nil || !m.lang.ExplicitSelf) {
		m.Define(s, "this", cmp.Or[Value](f.receiver, Unknown))
	}
	positional, named := args.List, args.Named
	for i, param := range f.def.Params {
		var value Value
		switch {
		case param.Rest && param.Keyword:
			value = NewObject(tree.Dict, named)
		case param.Rest:
			rest := NewList(positional...)
			if positional = nil; args.Open {
				m.Append(rest, Item{Value: Unknown, Many: true})
			}
			value = rest
		case !param.Keyword && len(positional) > 0:
			value, positional = positional[0], positional[1:]
		default:
			value, named = takeNamed(named, param.Target)
		}
		if text, ok := value.(string); ok && !engine.Known(text) {
			value = caller.Own(text)
		}
		m.assign(param.Target, m.orDefault(f, i, value, args.Open, s), s)
	}
	return s
}

func takeNamed(named []Item, target tree.Node) (Value, []Item) {
	if name, ok := target.(*tree.Name); ok {
		for i, item := range named {
			if item.Key == name.ID {
				return item.Value, slices.Concat(named[:i], named[i+1:])
			}
		}
	}
	if slices.ContainsFunc(named, func(item Item) bool { return IsUnknown(item.Key) }) {
		return Unknown, named
	}
	return nil, named
}

func (m *Machine) orDefault(f *Func, i int, value Value, open bool, s *Scope) Value {
	fallback := f.def.Params[i].Default
	switch {
	case value == nil && open && fallback == nil:
		return Unknown
	case value != nil && (m.lang.Strict || value != None):
		return value
	case f.defaults != nil:
		value = f.defaults[i]
	default:
		value = m.eval(fallback, s)
	}
	if open {
		return Join(value, Unknown)
	}
	return value
}
