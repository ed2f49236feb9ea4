package javascript

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func containerMember(m *machine, o *object, name string) value {
	switch {
	case o.Kind == tree.Record:
		return nil
	case name == "groups":
		return m.State(o, name, nil)
	case name == "length" || name == "size":
		return m.Len(o)
	case name == "has" || name == "includes":
		return function(func(c *call) value { return interp.Bool(m.Has(o, c.Arg(0))) })
	case name == "delete":
		return function(interp.Action(func(c *call) { m.Remove(o, c.Arg(0)) }))
	case o.Kind == tree.Dict:
		return interp.Modelled(mapMethod(o, name))
	}
	if method := arrayMethod(o, name); method != nil {
		return function(method)
	}
	return interp.Modelled(callbackMethod(o, name))
}

func mapMethod(o *object, name string) func(*call) value {
	switch name {
	case "get":
		return func(c *call) value { return c.Index(o, c.Arg(0)) }
	case "set":
		return func(c *call) value { c.Put(o, cmp.Or(c.Arg(0), interp.None), cmp.Or(c.Arg(1), interp.None)); return o }
	case "keys":
		return func(c *call) value { return interp.Array(c.Keys(o)) }
	case "values":
		return func(c *call) value { return interp.Array(c.Values(o)) }
	case "entries":
		return func(c *call) value { return interp.Array(c.Pairs(o)) }
	case "forEach":
		return interp.Action(func(c *call) {
			c.Each(c.Pairs(o), func(pair value) { c.Call(c.Arg(0), c.Index(pair, 1.0), c.Index(pair, 0.0)) })
		})
	}
	return nil
}

// flatten lists values, with the elements of arrays in their place.
func flatten(m *machine, items []item) (flat []item) {
	const most = 1 << 14
	for _, outer := range items {
		if len(flat) > most {
			m.Context().GiveUp(model.GapBudget, "an array is too long to flatten", "")
			return append(flat, item{Value: unknown, Many: true})
		}
		if list, ok := outer.Value.(*object); ok && list.Kind == tree.Array {
			flat = append(flat, interp.Transform(m.Elements(list), func(i *item) { i.Maybe = i.Maybe || outer.Maybe })...)
		} else {
			outer.Many = outer.Many || interp.IsUnknown(outer.Value)
			flat = append(flat, outer)
		}
	}
	return flat
}

func arrayMethod(o *object, name string) func(*call) value {
	switch name {
	case "push", "add":
		return func(c *call) value { c.Append(o, interp.Words(c.List...)...); return unknown }
	case "unshift":
		return func(c *call) value { c.SetItems(o, slices.Concat(interp.Words(c.List...), c.Items(o))); return unknown }
	case "pop":
		return func(c *call) value { return c.Pop(o, -1) }
	case "shift":
		return func(c *call) value { return c.Pop(o, 0) }
	case "at":
		return func(c *call) value { return c.Index(o, c.Arg(0)) }
	case "slice", "values":
		return func(c *call) value { return c.Slice(o, c.Arg(0), c.Arg(1)) }
	case "splice":
		return func(c *call) value {
			var end value
			if c.Arg(1) != nil {
				end = c.Binary("+", c.Arg(0), c.Arg(1))
			}
			removed, kept := c.Slice(o, c.Arg(0), end), c.Elements(c.Slice(o, nil, c.Arg(0)))
			if kept = slices.Concat(kept, interp.Words(c.From(2).List...)); end != nil {
				kept = append(kept, c.Elements(c.Slice(o, end, nil))...)
			}
			c.SetItems(o, kept)
			return removed
		}
	case "concat":
		return func(c *call) value {
			return interp.Array(append(c.Items(o), flatten(c.Machine, interp.Words(c.List...))...))
		}
	case "flat":
		return func(c *call) value { return interp.Array(flatten(c.Machine, c.Items(o))) }
	case "join", "toString":
		return func(c *call) value { return c.JoinText(c.Items(o), c.Text(cmp.Or[value](c.Arg(0), ","))) }
	case "indexOf":
		return func(c *call) value { return c.Position(c.Items(o), c.Arg(0), -1.0) }
	case "entries":
		return func(c *call) value { return interp.Array(interp.Numbered(c.Items(o), 0)) }
	case "reverse":
		return func(c *call) value { c.SetItems(o, interp.Reversed(c.Items(o))); return o }
	case "sort":
		return func(c *call) value { c.SetItems(o, c.Shuffled(c.Items(o))); return o }
	}
	return nil
}

func callbackMethod(o *object, name string) func(*call) value {
	// each collects what keep adds, given every element and what the callback makes of it.
	each := func(c *call, keep func(element, result value, add func(value))) *object {
		return c.Collect(interp.Numbered(c.Items(o), 0), func(pair value, add func(value)) {
			element := c.Index(pair, 1.0)
			keep(element, c.Call(c.Arg(0), element, c.Index(pair, 0.0), o), add)
		})
	}
	results := func(c *call) *object { return each(c, func(_, result value, add func(value)) { add(result) }) }
	passing := func(c *call) *object {
		return each(c, func(element, result value, add func(value)) {
			c.Branch(c.Truth(result), func() { add(element) }, func() {})
		})
	}
	switch name {
	case "forEach":
		return interp.Action(func(c *call) { each(c, func(value, value, func(value)) {}) })
	case "map":
		return func(c *call) value { return results(c) }
	case "flatMap":
		return func(c *call) value { return interp.Array(flatten(c.Machine, c.Items(results(c)))) }
	case "filter":
		return func(c *call) value { return passing(c) }
	case "find":
		return func(c *call) value { return c.Index(passing(c), 0.0) }
	case "some":
		return func(c *call) value { return interp.Bool(c.Some(c.Items(results(c)), c.Truth)) }
	case "every":
		return func(c *call) value {
			return interp.Bool(c.Some(c.Items(results(c)), func(v value) engine.Status { return c.Truth(v).Not() }).Not())
		}
	case "reduce":
		return func(c *call) value {
			if c.Arg(1) == nil {
				return c.Opaque(c.Args)
			}
			total := interp.NewList(c.Arg(1))
			c.Each(c.Items(o), func(element value) { c.SetIndex(total, 0.0, c.Call(c.Arg(0), c.Index(total, 0.0), element)) })
			return c.Index(total, 0.0)
		}
	}
	return nil
}
