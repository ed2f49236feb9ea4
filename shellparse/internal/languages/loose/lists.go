package loose

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose/syntax"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func listFunction(name string) Body {
	return interp.Library{
		{"length,size,strlen", func(c *call) value { return c.Len(c.Arg(0)) }},
		{"defined,exists,isset", func(c *call) value { return interp.Bool(c.Equal(c.Arg(0), interp.None).Not()) }},
		{"include?,contains,key?,str_contains,in_array,array_key_exists", func(c *call) value { return interp.Bool(c.Has(c.Arg(0), c.Arg(1))) }},
		{"keys,each_key,array_keys", func(c *call) value { return interp.Array(c.Keys(c.Arg(0))) }},
		{"values,each_value,array_values", func(c *call) value { return interp.Array(Values(c, c.Arg(0))) }},
		{"join,implode", func(c *call) value { return c.JoinText(c.Elements(c.Arg(0)), c.Str(1)) }},
		{"reverse,reverse_each,array_reverse", func(c *call) value { return interp.Array(interp.Reversed(c.Elements(c.Arg(0)))) }},
		{"uniq,array_unique", func(c *call) value { return interp.Array(c.Items(c.NewSet(c.Elements(c.Arg(0))))) }},
		{"sort,sort_by,shuffle", func(c *call) value { return interp.Array(c.Shuffled(c.Elements(c.Arg(0)))) }},
		{"flatten", func(c *call) value { return flatMap(c, interp.Identity()) }},
		{"last,end", func(c *call) value { return c.Index(c.Arg(0), -1.0) }},
		{"drop,slice,substr,array_slice", slice},
		{"values_at", func(c *call) value {
			return c.Collect(interp.Words(c.From(1).List...), func(key value, add func(value)) { add(c.Index(c.Arg(0), key)) })
		}},
		{"range,upto", func(c *call) value { return interp.Range(c.Arg(0), bound(c, 1), 1.0) }},
		{"between", func(c *call) value {
			if interp.IsNone(c.Arg(2)) || bound(c, 2) == 0.0 {
				return c.Slice(c.Arg(0), c.Arg(1), nil)
			}
			return c.Slice(c.Arg(0), c.Arg(1), bound(c, 2))
		}},
		{"push,array_push,unshift,concat,shift,array_shift,pop,array_pop,delete", func(c *call) value {
			if list, ok := c.Arg(0).(*interp.Object); ok {
				return change(c, list, name)
			} else if name == "delete" && len(c.List) == 2 {
				return translate(c, "")
			}
			return c.Opaque(c.Args)
		}},
	}.Find(name)
}

// bound is the number after a range. The argument after its end says whether that belongs to it.
func bound(c *call, position int) value {
	if c.Arg(position+1) == false {
		return c.Arg(position)
	}
	return c.Binary("+", c.Arg(position), 1.0)
}

func slice(c *call) value {
	if IsPattern(c.Arg(1)) {
		return c.Index(Match(c, c.Arg(0), c.Arg(1)), cmp.Or[value](c.Arg(2), 0.0))
	}
	return c.Slice(c.Slice(c.Arg(0), c.Arg(1), nil), nil, c.Arg(2))
}

func change(c *call, list *interp.Object, name string) value {
	switch name {
	case "shift", "array_shift":
		return c.Pop(list, 0)
	case "pop", "array_pop":
		return c.Pop(list, -1)
	case "delete":
		c.Remove(list, c.Arg(1))
		return interp.Unknown
	case "unshift":
		c.SetItems(list, slices.Concat(interp.Words(c.List[1:]...), c.Items(list)))
	case "concat":
		c.Append(list, c.Elements(c.Arg(1))...)
	default:
		for _, item := range interp.Words(c.List[1:]...) {
			if list.Kind.Keyed() {
				item.Key = nextKey(c, list)
			}
			c.Append(list, item)
		}
	}
	return list
}

// nextKey is the one that PHP gives an element that is appended. It avoids counting, which would make filling an array quadratic.
func nextKey(c *call, list *interp.Object) value {
	if items := c.Items(list); len(items) > 0 && items[len(items)-1].Present() == engine.Success {
		if last, numbered := interp.AsInt(items[len(items)-1].Key); numbered {
			return interp.Int(last + 1)
		}
	}
	return c.Len(list)
}

// blockFunction finds one that calls a function for each element.
func blockFunction(name string) Body {
	return interp.Library{
		{"map,collect,array_map,each,each_pair", func(c *call) value {
			f := cmp.Or[value](Block(c), interp.Identity())
			return c.Collect(c.Elements(c.Arg(0)), func(v value, add func(value)) { add(c.Call(f, v)) })
		}},
		{"flat_map", func(c *call) value { return flatMap(c, Block(c)) }},
		{"grep,select,filter,compact,array_filter,preg_grep,reject,grep_v", func(c *call) value {
			return selected(c, name != "reject" && name != "grep_v")
		}},
		{"find,detect,first", func(c *call) value {
			if _, counted := interp.AsInt(c.Arg(1)); counted {
				return c.Slice(c.Arg(0), nil, c.Arg(1))
			}
			return c.Index(selected(c, true), 0.0)
		}},
		{"any,any?", func(c *call) value {
			return interp.Bool(c.Some(c.Items(selected(c, true)), func(value) engine.Status { return engine.Success }))
		}},
	}.Find(name)
}

// Block returns the function that a call was given, or nil.
func Block(c *call) value {
	if f := c.Arg(max(1, len(c.List)-1), syntax.Block); interp.Callable(f) {
		return f
	}
	if f := c.Arg(-1, syntax.Block); !interp.IsNone(f) {
		return f
	}
	return nil
}

func selected(c *call, wanted bool) *interp.Object {
	return c.Filter(c.Elements(c.Arg(0)), func(v value) value {
		if IsPattern(c.Arg(1)) {
			v = Match(c, v, c.Arg(1))
		} else if f := cmp.Or(Block(c), c.Arg(1)); f != nil {
			v = c.Call(f, v)
		}
		if wanted {
			return v
		}
		return interp.Bool(c.Truth(v).Not())
	})
}

func flatMap(c *call, f value) value {
	return c.Collect(c.Elements(c.Arg(0)), func(v value, add func(value)) { c.Each(Flatten(c, []value{c.Call(f, v)}), add) })
}

// Values lists what an array or a table holds.
func Values(c *call, container value) []interp.Item {
	if o, ok := container.(*interp.Object); ok && o.Kind.Keyed() {
		return c.Values(o)
	}
	return c.Elements(container)
}

// Flatten lists values, with the elements of arrays in their place.
func Flatten(c *call, values []value) []interp.Item { return c.Flatten(interp.Words(values...)) }

// OneOrMany lists an argument that may be a list of choices.
func OneOrMany(c *call, arg value) []interp.Item {
	if list, ok := arg.(*interp.Object); ok {
		return c.Items(list)
	}
	return interp.Words(arg)
}

// Formatted is the % operator of Python and Ruby, whose operand is one value unless it is a list of a kind.
func Formatted(m *interp.Machine, format string, operand value, kind tree.Kind) value {
	args := interp.Args{List: []value{operand}, Open: interp.IsUnknown(operand)}
	if list, ok := operand.(*interp.Object); ok && list.Kind == kind {
		args.List = nil
		args.Spread(m.Items(list))
	}
	next := args.InTurn()
	return m.Sprintf(format, func(name string, verb byte) value {
		if name != "" {
			return m.Index(operand, name)
		}
		return next(name, verb)
	})
}
