package javascript

import (
	"cmp"
	"math"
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
	return interp.Modelled(arrayMethod(o, name), callbackMethod(o, name))
}

func mapMethod(o *object, name string) func(*call) value {
	return interp.Library{
		{"get", func(c *call) value { return c.Index(o, c.Arg(0)) }},
		{"set", func(c *call) value { c.Put(o, cmp.Or(c.Arg(0), interp.None), cmp.Or(c.Arg(1), interp.None)); return o }},
		{"keys", func(c *call) value { return interp.Array(c.Keys(o)) }},
		{"values", func(c *call) value { return interp.Array(c.Values(o)) }},
		{"entries", func(c *call) value { return interp.Array(c.Pairs(o)) }},
		{"forEach", interp.Action(func(c *call) {
			c.Each(c.Pairs(o), func(pair value) { c.Call(c.Arg(0), c.Index(pair, 1.0), c.Index(pair, 0.0)) })
		})},
	}.Find(name)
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
	return interp.Library{
		{"push,add", func(c *call) value { c.Append(o, interp.Words(c.List...)...); return unknown }},
		{"unshift", func(c *call) value { c.SetItems(o, slices.Concat(interp.Words(c.List...), c.Items(o))); return unknown }},
		{"pop", func(c *call) value { return c.Pop(o, -1) }},
		{"shift", func(c *call) value { return c.Pop(o, 0) }},
		{"at", func(c *call) value { return c.Index(o, c.Arg(0)) }},
		{"slice,values", func(c *call) value { return c.Slice(o, c.Arg(0), c.Arg(1)) }},
		{"splice", func(c *call) value {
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
		}},
		{"concat", func(c *call) value {
			return interp.Array(append(c.Items(o), flatten(c.Machine, interp.Words(c.List...))...))
		}},
		{"flat", func(c *call) value { return interp.Array(flatten(c.Machine, c.Items(o))) }},
		{"join,toString", func(c *call) value { return c.JoinText(c.Items(o), c.Text(cmp.Or[value](c.Arg(0), ","))) }},
		{"indexOf", func(c *call) value { return c.Position(c.Items(o), c.Arg(0), -1.0) }},
		{"entries", func(c *call) value { return interp.Array(interp.Numbered(c.Items(o), 0)) }},
		{"reverse", func(c *call) value { c.SetItems(o, interp.Reversed(c.Items(o))); return o }},
		{"sort", func(c *call) value { c.SetItems(o, c.Shuffled(c.Items(o))); return o }},
	}.Find(name)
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
	return interp.Library{
		{"forEach", interp.Action(func(c *call) { each(c, func(value, value, func(value)) {}) })},
		{"map", func(c *call) value { return results(c) }},
		{"flatMap", func(c *call) value { return interp.Array(flatten(c.Machine, c.Items(results(c)))) }},
		{"filter", func(c *call) value { return passing(c) }},
		{"find", func(c *call) value { return c.Index(passing(c), 0.0) }},
		{"some", func(c *call) value { return interp.Bool(c.Some(c.Items(results(c)), c.Truth)) }},
		{"every", func(c *call) value {
			return interp.Bool(c.Some(c.Items(results(c)), func(v value) engine.Status { return c.Truth(v).Not() }).Not())
		}},
		{"reduce", func(c *call) value {
			if c.Arg(1) == nil {
				return c.Opaque(c.Args)
			}
			total := interp.NewList(c.Arg(1))
			c.Each(c.Items(o), func(element value) { c.SetIndex(total, 0.0, c.Call(c.Arg(0), c.Index(total, 0.0), element)) })
			return c.Index(total, 0.0)
		}},
	}.Find(name)
}

// callStatic calls a function of Object, Array and the like.
func callStatic(c *call, name string) value {
	first := c.Arg(0)
	container, isContainer := first.(*object)
	switch name {
	case "Object.keys":
		if isContainer && !container.Kind.Keyed() {
			return interp.Range(0.0, c.Len(container), 1.0)
		}
		return interp.Array(c.Keys(first))
	case "Object.values":
		return interp.Array(c.Values(first))
	case "Object.entries":
		return interp.Array(c.Pairs(first))
	case "Object.fromEntries":
		return interp.NewObject(tree.Record, c.Entries(first))
	case "Object.assign":
		if isContainer && container.Kind == tree.Record {
			for _, source := range c.From(1).List {
				c.Update(container, source)
			}
		}
		return first
	case "Object.defineProperty": // as compiled modules export
		c.SetAttr(first, c.Str(1), cmp.Or[value](c.Field(c.Arg(2), "value"), unknown))
		return first
	case "Object.freeze":
		return first
	case "Array.from":
		list := interp.Array(c.Elements(first))
		if length := c.Field(first, "length"); length != nil {
			list = interp.Range(0.0, length, 1.0)
		}
		if c.Arg(1) == nil {
			return list
		}
		return c.Call(c.Attr(list, "map"), c.Arg(1))
	case "Array.isArray":
		if interp.IsUnknown(first) {
			return unknown
		}
		return isContainer && container.Kind == tree.Array
	case "Number.parseInt":
		return globalFunction("parseInt")(c)
	case "Number.isNaN":
		return testNumber(first, math.IsNaN)
	case "Number.isInteger", "Number.isFinite", "Number.isSafeInteger":
		return testNumber(first, func(n float64) bool { return !math.IsNaN(n) })
	case "String.fromCharCode":
		return c.FromCodes(interp.Words(c.List...))
	case "String.raw":
		var text value = ""
		for i, part := range c.Elements(first) {
			text = c.Concat(c.Concat(text, part.Value), c.Str(i+1))
		}
		return text
	case "Math.min":
		return c.Index(interp.Array(c.Sorted(interp.Words(c.List...), toNumber)), 0.0)
	case "Math.max":
		return c.Index(interp.Array(c.Sorted(interp.Words(c.List...), toNumber)), -1.0)
	case "Buffer.from":
		return interp.Decode(c.Str(0), c.Str(1))
	case "Buffer.concat":
		return c.JoinText(c.Elements(first), "")
	}
	return c.Opaque(c.Args)
}
