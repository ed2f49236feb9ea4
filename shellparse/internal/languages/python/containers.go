package python

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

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
	switch name {
	case "append", "add":
		return interp.Action(func(c *call) { c.Append(o, item{Value: cmp.Or(c.Arg(0), interp.None)}) })
	case "extend", "update":
		return interp.Action(func(c *call) { c.Append(o, c.Elements(c.Arg(0))...) })
	case "insert":
		return func(c *call) value {
			items := c.Items(o)
			at := min(max(count(c.Arg(0)), 0), len(items))
			c.SetItems(o, slices.Concat(items[:at], interp.Words(cmp.Or(c.Arg(1), interp.None)), items[at:]))
			return nil
		}
	case "remove", "discard":
		return interp.Action(func(c *call) { c.Remove(o, c.Arg(0)) })
	case "pop":
		return func(c *call) value { return cmp.Or[value](c.Pop(o, count(c.Arg(0))), unknown) }
	case "popleft":
		return func(c *call) value { return cmp.Or[value](c.Pop(o, 0), unknown) }
	case "sort":
		return interp.Action(func(c *call) { c.SetItems(o, sorted(c, c.Items(o))) })
	case "reverse":
		return interp.Action(func(c *call) { c.SetItems(o, interp.Reversed(c.Items(o))) })
	case "index":
		return func(c *call) value { return c.Position(c.Items(o), c.Arg(0), unknown) }
	case "union":
		return func(c *call) value { return c.Binary("|", o, c.Arg(0)) }
	case "difference":
		return func(c *call) value { return c.Binary("-", o, c.Arg(0)) }
	case "intersection":
		return func(c *call) value { return c.Binary("&", o, c.Arg(0)) }
	}
	return nil
}

func dictMethod(o *object, name string) func(*call) value {
	switch name {
	case "get", "pop", "setdefault":
		return func(c *call) value {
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
		}
	case "popitem":
		return func(c *call) value {
			last := c.Index(interp.Array(c.Pairs(o)), -1.0)
			c.Pop(o, -1)
			return last
		}
	case "keys":
		return func(c *call) value { return interp.Array(c.Keys(o)) }
	case "values":
		return func(c *call) value { return interp.Array(c.Values(o)) }
	case "items":
		return func(c *call) value { return interp.Array(c.Pairs(o)) }
	case "update":
		return func(c *call) value {
			c.Update(o, c.Arg(0))
			c.Update(o, interp.NewObject(tree.Dict, c.Named))
			return nil
		}
	}
	return nil
}
