package javascript

import (
	"cmp"
	"math"
	"slices"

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

// flatten takes what is unknown for an array too.
func flatten(m *machine, items []item) []item {
	return m.Flatten(interp.Transform(items, func(i *item) { i.Many = i.Many || interp.IsUnknown(i.Value) }))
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
		return each(c, func(element, result value, add func(value)) { c.When(c.Truth(result), func() { add(element) }) })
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

// staticFunction finds one of Object, Array and the like, by its full name.
func staticFunction(name string) func(*call) value {
	return interp.Library{
		{"Object.keys,%keys", func(c *call) value {
			if list, ok := c.Arg(0).(*object); ok && !list.Kind.Keyed() {
				return interp.Range(0.0, c.Len(list), 1.0)
			}
			return interp.Array(c.Keys(c.Arg(0)))
		}},
		{"Object.values", func(c *call) value { return interp.Array(c.Values(c.Arg(0))) }},
		{"Object.entries", func(c *call) value { return interp.Array(c.Pairs(c.Arg(0))) }},
		{"Object.fromEntries", func(c *call) value { return interp.NewObject(tree.Record, c.Entries(c.Arg(0))) }},
		{"Object.assign", func(c *call) value {
			if record, ok := c.Arg(0).(*object); ok && record.Kind == tree.Record {
				for _, source := range c.From(1).List {
					c.Update(record, source)
				}
			}
			return c.Arg(0)
		}},
		{"Object.defineProperty", func(c *call) value { // as compiled modules export
			c.SetAttr(c.Arg(0), c.Str(1), cmp.Or[value](c.Field(c.Arg(2), "value"), unknown))
			return c.Arg(0)
		}},
		{"Object.freeze", interp.Identity().Call},
		{"Array.from", func(c *call) value {
			list := interp.Array(c.Elements(c.Arg(0)))
			if length := c.Field(c.Arg(0), "length"); length != nil {
				list = interp.Range(0.0, length, 1.0)
			}
			if c.Arg(1) == nil {
				return list
			}
			return c.Call(c.Attr(list, "map"), c.Arg(1))
		}},
		{"Array.isArray", func(c *call) value {
			if interp.IsUnknown(c.Arg(0)) {
				return unknown
			}
			list, ok := c.Arg(0).(*object)
			return ok && list.Kind == tree.Array
		}},
		{"Number.parseInt", globalFunction("parseInt")},
		{"Number.isNaN", func(c *call) value { return testNumber(c.Arg(0), math.IsNaN) }},
		{"Number.isInteger,Number.isFinite,Number.isSafeInteger", func(c *call) value {
			return testNumber(c.Arg(0), func(n float64) bool { return !math.IsNaN(n) })
		}},
		{"String.fromCharCode", func(c *call) value { return c.FromCodes(interp.Words(c.List...)) }},
		{"String.raw", func(c *call) value {
			var text value = ""
			for i, part := range c.Elements(c.Arg(0)) {
				text = c.Concat(c.Concat(text, part.Value), c.Str(i+1))
			}
			return text
		}},
		{"Math.min", func(c *call) value { return c.Index(interp.Array(c.Sorted(interp.Words(c.List...), toNumber)), 0.0) }},
		{"Math.max", func(c *call) value { return c.Index(interp.Array(c.Sorted(interp.Words(c.List...), toNumber)), -1.0) }},
		{"Buffer.from", func(c *call) value { return interp.Decode(c.Str(0), c.Str(1)) }},
		{"Buffer.concat", func(c *call) value { return c.JoinText(c.Elements(c.Arg(0)), "") }},
	}.Find(name)
}
