package python

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// iteration finds the built-ins that go through a sequence. Iterators are lists, evaluated at once.
func iteration(name string) func(*call) value {
	return interp.Library{
		{"range", func(c *call) value {
			if len(c.List) < 2 {
				return interp.Range(0.0, c.Arg(0), 1.0)
			}
			return interp.Range(c.Arg(0), c.Arg(1), cmp.Or[value](c.Arg(2), 1.0))
		}},
		{"iter", func(c *call) value {
			if len(c.List) > 1 {
				return interp.AnyNumberOf(unknown)
			}
			return interp.Array(c.Elements(c.Arg(0)))
		}},
		{"next", next},
		{"enumerate", func(c *call) value {
			start, _ := interp.AsInt(c.Arg(1, "start"))
			return interp.Array(interp.Numbered(c.Elements(c.Arg(0)), start))
		}},
		{"zip", zip},
		{"map", mapItems},
		{"filter", func(c *call) value {
			return c.Filter(c.Elements(c.Arg(1)), keyFunction(c, c.Arg(0)))
		}},
		{"reversed", func(c *call) value { return interp.Array(interp.Reversed(c.Elements(c.Arg(0)))) }},
		{"sorted", func(c *call) value { return interp.Array(sorted(c, c.Elements(c.Arg(0)))) }},
		{"min,max", func(c *call) value {
			items := interp.Words(c.List...)
			if len(items) == 1 {
				items = c.Elements(c.Arg(0))
			}
			if items = sorted(c, items); name == "max" {
				items = interp.Reversed(items)
			}
			first, _ := c.At(items, 0)
			return cmp.Or[value](first, c.Arg(-1, "default"), unknown)
		}},
		{"sum", func(c *call) value {
			total := cmp.Or[value](c.Arg(1, "start"), 0.0)
			for _, term := range c.Elements(c.Arg(0)) {
				total = c.Binary("+", total, term.Value)
				if term.Maybe || term.Many {
					return interp.Blur(total)
				}
			}
			return total
		}},
		{"any", func(c *call) value { return interp.Bool(c.Some(c.Elements(c.Arg(0)), c.Truth)) }},
		{"all", func(c *call) value {
			return interp.Bool(c.Some(c.Elements(c.Arg(0)), func(v value) engine.Status { return c.Truth(v).Not() }).Not())
		}},
	}.Find(name)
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
	return starMap(c, c.Invoke(function(zip), c.From(1)))
}

func starMap(c *call, rows value) value {
	return c.Collect(c.Elements(rows), func(row value, add func(value)) { add(c.Invoke(c.Arg(0), packed(c.Machine, row, nil))) })
}

func containerMethod(o *object, name string) func(*call) value {
	switch {
	case o.Kind == tree.Record:
		return nil
	case name == "copy":
		return func(c *call) value { return interp.NewObject(o.Kind, c.Items(o)) }
	case name == "clear":
		return interp.Action(func(c *call) { c.SetItems(o, nil) })
	case o.Kind == tree.Dict:
		return dictMethod(o, name)
	}
	return listMethod(o, name)
}

func listMethod(o *object, name string) func(*call) value {
	return interp.Library{
		{"append,add", interp.Action(func(c *call) { c.Append(o, item{Value: cmp.Or(c.Arg(0), interp.None)}) })},
		{"extend,update", interp.Action(func(c *call) { c.Append(o, c.Elements(c.Arg(0))...) })},
		{"insert", func(c *call) value {
			items := c.Items(o)
			at := min(max(count(c.Arg(0)), 0), len(items))
			c.SetItems(o, slices.Concat(items[:at], interp.Words(cmp.Or(c.Arg(1), interp.None)), items[at:]))
			return nil
		}},
		{"remove,discard", interp.Action(func(c *call) { c.Remove(o, c.Arg(0)) })},
		{"pop", func(c *call) value { return cmp.Or[value](c.Pop(o, count(c.Arg(0))), unknown) }},
		{"popleft", func(c *call) value { return cmp.Or[value](c.Pop(o, 0), unknown) }},
		{"sort", interp.Action(func(c *call) { c.SetItems(o, sorted(c, c.Items(o))) })},
		{"reverse", interp.Action(func(c *call) { c.SetItems(o, interp.Reversed(c.Items(o))) })},
		{"index", func(c *call) value { return c.Position(c.Items(o), c.Arg(0), unknown) }},
		{"union", func(c *call) value { return c.Binary("|", o, c.Arg(0)) }},
		{"difference", func(c *call) value { return c.Binary("-", o, c.Arg(0)) }},
		{"intersection", func(c *call) value { return c.Binary("&", o, c.Arg(0)) }},
	}.Find(name)
}

func dictMethod(o *object, name string) func(*call) value {
	return interp.Library{
		{"get,pop,setdefault", func(c *call) value {
			found, present := c.Lookup(o, c.Arg(0))
			if present != engine.Success {
				found = interp.Join(found, cmp.Or(c.Arg(1, "default"), interp.None))
			}
			if name == "pop" {
				c.Remove(o, c.Arg(0))
			} else if name == "setdefault" && c.Arg(0) != nil {
				c.Put(o, c.Arg(0), found)
			}
			return found
		}},
		{"popitem", func(c *call) value {
			last := c.Index(interp.Array(c.Pairs(o)), -1.0)
			c.Pop(o, -1)
			return last
		}},
		{"keys", func(c *call) value { return interp.Array(c.Keys(o)) }},
		{"values", func(c *call) value { return interp.Array(c.Values(o)) }},
		{"items", func(c *call) value { return interp.Array(c.Pairs(o)) }},
		{"update", func(c *call) value {
			c.Update(o, c.Arg(0))
			c.Update(o, interp.NewObject(tree.Dict, c.Named))
			return nil
		}},
	}.Find(name)
}
