package ruby

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func member(m *interp.Machine, receiver value, name string) value {
	switch name {
	case "to_s", "to_sym":
		return interp.Returning(m.Text(receiver))
	case "to_i":
		return interp.Returning(loose.Integer(m.Text(receiver)))
	case "nil?":
		return interp.Returning(interp.Bool(m.Equal(receiver, interp.None)))
	case "freeze", "dup", "to_a":
		return interp.Returning(receiver)
	case "size", "length", "count":
		return interp.Returning(m.Len(receiver))
	case "empty?":
		return interp.Returning(m.Binary("==", m.Len(receiver), 0.0))
	case "include?", "key?":
		return interp.Function(func(c *call) value { return interp.Bool(m.Has(receiver, c.Arg(0))) })
	case "send", "public_send":
		return interp.Function(func(c *call) value { return m.Invoke(m.Attr(receiver, c.Str(0)), c.From(1)) })
	case "call":
		return receiver
	case "times":
		return interp.Modelled(listMethod(interp.Range(0.0, receiver, 1.0), "each"))
	}
	switch receiver := receiver.(type) {
	case string:
		if interp.IsUnknown(receiver) {
			return interp.Modelled(listMethod(interp.AnyNumberOf(receiver), name))
		}
		return interp.Modelled(textMethod(receiver, name))
	case *interp.Object:
		return interp.Modelled(listMethod(receiver, name))
	}
	return nil
}

func textMethod(s, name string) loose.Body {
	switch name {
	case "strip", "chomp":
		return func(*call) value { return strings.TrimSpace(s) }
	case "downcase":
		return func(*call) value { return strings.ToLower(s) }
	case "split":
		return func(c *call) value { return loose.Split(c, s, c.Arg(0), c.Arg(1)) }
	case "lines", "each_line":
		return listMethod(interp.Lines(s, true), "each")
	case "start_with?":
		return func(c *call) value { return interp.Bool(interp.HasPrefix(s, c.Str(0))) }
	case "end_with?":
		return func(c *call) value { return interp.Bool(interp.HasSuffix(s, c.Str(0))) }
	case "match", "match?":
		return func(c *call) value { return loose.Match(c, interp.NewScope(""), s, c.Arg(0)) }
	case "scan":
		return func(c *call) value {
			pattern, _ := loose.PatternOf(c.Machine, c.Arg(0))
			return c.SearchAll(pattern, s, func(match interp.Match) value {
				if len(match.Groups) > 1 {
					return interp.NewList(match.Groups[1:]...)
				}
				return match.Groups[0]
			})
		}
	}
	return nil
}

func listMethod(o *interp.Object, name string) loose.Body {
	apply := func(c *call, v value) value { return c.Call(cmp.Or[value](block(c), interp.Identity()), v) }
	selected := func(c *call) *interp.Object {
		return c.Filter(c.Elements(o), func(v value) value { return apply(c, v) })
	}
	switch name {
	case "each":
		return func(c *call) value { c.Each(c.Elements(o), func(v value) { apply(c, v) }); return o }
	case "map", "collect":
		return func(c *call) value {
			return c.Collect(c.Elements(o), func(v value, add func(value)) { add(apply(c, v)) })
		}
	case "select", "filter", "compact":
		return func(c *call) value { return selected(c) }
	case "find", "first":
		return func(c *call) value { return c.Index(selected(c), 0.0) }
	case "any?":
		return func(c *call) value { return c.Binary(">", c.Len(selected(c)), 0.0) }
	case "reject":
		return func(c *call) value {
			return c.Filter(c.Elements(o), func(v value) value { return interp.Bool(c.Truth(apply(c, v)).Not()) })
		}
	case "grep":
		return func(c *call) value {
			return c.Filter(c.Elements(o), func(v value) value { return loose.Match(c, interp.NewScope(""), v, c.Arg(0)) })
		}
	case "last":
		return func(c *call) value { return c.Index(o, -1.0) }
	case "shift":
		return func(c *call) value { return c.Pop(o, 0) }
	case "drop":
		return func(c *call) value { return c.Slice(o, c.Arg(0), nil) }
	case "uniq", "sort":
		return func(c *call) value { return interp.Array(c.Shuffled(c.Elements(o))) }
	case "flatten":
		return func(c *call) value {
			return c.Collect(c.Elements(o), func(v value, add func(value)) { c.Each(loose.Flatten(c, []value{v}), add) })
		}
	case "join":
		return func(c *call) value { return c.JoinText(c.Elements(o), c.Str(0)) }
	case "push":
		return func(c *call) value {
			return c.Call(interp.Modelled(loose.Intrinsic(nil, "%push")), o, cmp.Or(c.Arg(0), interp.None))
		}
	case "fetch":
		return func(c *call) value {
			if found := c.Index(o, c.Arg(0)); found != interp.None || o.Kind != tree.Dict {
				return found
			} else if c.Arg(1) == nil {
				return c.Throw("KeyError")
			}
			return c.Arg(1)
		}
	}
	return nil
}
