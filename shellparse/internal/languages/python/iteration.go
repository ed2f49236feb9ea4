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
	case "range", "xrange":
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
		return func(c *call) value { return interp.Array(zip(c.Machine, c.List)) }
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
	case "sum":
		return func(c *call) value {
			total := cmp.Or[value](c.Arg(1, "start"), 0.0)
			for _, term := range c.Elements(c.Arg(0)) {
				if total = c.Binary("+", total, term.Value); term.Maybe || term.Many {
					return interp.Blur(total)
				}
			}
			return total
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

func zip(m *machine, sequences []value) (rows []item) {
	columns := make([][]item, len(sequences))
	for i, sequence := range sequences {
		columns[i] = m.Elements(sequence)
	}
	for at := 0; len(columns) > 0 && at < len(columns[0]) && !m.Context().Exhausted(); at++ {
		row, cells := item{Many: columns[0][at].Many}, make([]item, len(columns))
		m.Context().Spend(len(columns))
		for i, column := range columns {
			cell, found := m.At(column, at)
			if cell == nil {
				return rows
			}
			cells[i].Value, row.Maybe = cell, row.Maybe || found != engine.Success
		}
		row.Value = interp.NewObject(tree.Tuple, cells)
		rows = append(rows, row)
	}
	if len(columns) > 0 && len(rows) < len(columns[0]) {
		rows = append(rows, item{Value: unknown, Many: true})
	}
	return rows
}

func mapItems(c *call) value {
	return starMap(c, interp.Array(zip(c.Machine, c.From(1).List)))
}

func starMap(c *call, rows value) value {
	return c.Collect(c.Elements(rows), func(row value, add func(value)) {
		var args interp.Args
		args.Spread(c.Elements(row))
		add(c.Invoke(c.Arg(0), args))
	})
}
