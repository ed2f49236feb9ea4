package python

import (
	"cmp"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// iteration finds the built-ins that go through a sequence. Iterators are lists, evaluated at once.
func iteration(name string) func(*call) value {
	switch name {
	case "range":
		return func(c *call) value {
			if len(c.List) < 2 {
				return interp.Range(0.0, c.Arg(0), 1.0)
			}
			return interp.Range(c.Arg(0), c.Arg(1), cmp.Or[value](c.Arg(2), 1.0))
		}
	case "iter":
		return func(c *call) value {
			if len(c.List) > 1 {
				return interp.AnyNumberOf(unknown)
			}
			return interp.Array(c.Elements(c.Arg(0)))
		}
	case "next":
		return next
	case "enumerate":
		return func(c *call) value {
			start, _ := interp.AsInt(c.Arg(1, "start"))
			return interp.Array(interp.Numbered(c.Elements(c.Arg(0)), start))
		}
	case "zip":
		return zip
	case "map":
		return mapItems
	case "filter":
		return func(c *call) value {
			return c.Filter(c.Elements(c.Arg(1)), keyFunction(c, c.Arg(0)))
		}
	case "reversed":
		return func(c *call) value { return interp.Array(interp.Reversed(c.Elements(c.Arg(0)))) }
	case "sorted":
		return func(c *call) value { return interp.Array(sorted(c, c.Elements(c.Arg(0)))) }
	case "min", "max":
		return func(c *call) value {
			items := interp.Words(c.List...)
			if len(items) == 1 {
				items = c.Elements(c.Arg(0))
			}
			if items = sorted(c, items); name == "max" {
				items = interp.Reversed(items)
			}
			first, _ := c.At(items, 0)
			return cmp.Or[value](first, c.Arg(-1, "default"), unknown)
		}
	case "any":
		return func(c *call) value { return interp.Bool(c.Some(c.Elements(c.Arg(0)), c.Truth)) }
	case "all":
		return func(c *call) value {
			return interp.Bool(c.Some(c.Elements(c.Arg(0)), func(v value) engine.Status { return c.Truth(v).Not() }).Not())
		}
	}
	return nil
}

func keyFunction(c *call, key value) func(value) value {
	return func(v value) value {
		if interp.IsNone(key) {
			return v
		}
		return c.Call(key, v)
	}
}

func sorted(c *call, items []item) []item {
	items = c.Sorted(items, keyFunction(c, c.Arg(-1, "key")))
	if c.Flag("reverse") {
		return interp.Reversed(items)
	}
	return items
}

func next(c *call) value {
	list, ok := c.Arg(0).(*object)
	if !ok {
		if read := c.FindAttr(c.Arg(0), "readline"); read != nil {
			return c.Call(read)
		}
		return interp.Blur(c.Arg(0))
	}
	first, found := c.At(c.Elements(list), 0)
	if c.Pop(list, 0); found == engine.Success {
		return first
	}
	if c.Arg(1) == nil {
		c.Require(found, "StopIteration")
	}
	return interp.Join(first, c.Arg(1))
}

// zip has a row for each element of its first sequence that the others may have a partner for.
func zip(c *call) value {
	return c.Collect(interp.Numbered(c.Elements(c.Arg(0)), 0), func(numbered value, add func(value)) {
		position := c.Index(numbered, 0.0)
		row := []value{c.Index(numbered, 1.0)}
		for _, sequence := range c.From(1).List {
			column := c.Elements(sequence)
			cell, _ := c.At(column, count(position))
			if count(position) < 0 {
				cell = interp.AnyOf(column)
			}
			if cell == nil {
				return
			}
			row = append(row, cell)
		}
		add(interp.NewObject(tree.Tuple, interp.Words(row...)))
	})
}

func mapItems(c *call) value {
	if len(c.List) == 2 {
		return c.Collect(c.Elements(c.Arg(1)), func(v value, add func(value)) { add(c.Call(c.Arg(0), v)) })
	}
	rows := c.Invoke(function(zip), c.From(1))
	return c.Collect(c.Elements(rows), func(row value, add func(value)) { add(c.Invoke(c.Arg(0), packed(c.Machine, row, nil))) })
}
