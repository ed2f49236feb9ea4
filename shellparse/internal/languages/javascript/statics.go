package javascript

import (
	"cmp"
	"math"

	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func staticMethod(name string) func(*call) value {
	switch name {
	case "Object.keys":
		return func(c *call) value {
			if list, ok := c.Arg(0).(*object); ok && !list.Kind.Keyed() {
				return interp.Range(0.0, c.Len(list), 1.0)
			}
			return interp.Array(c.Keys(c.Arg(0)))
		}
	case "Object.values":
		return func(c *call) value { return interp.Array(c.Values(c.Arg(0))) }
	case "Object.entries":
		return func(c *call) value { return interp.Array(c.Pairs(c.Arg(0))) }
	case "Object.fromEntries":
		return func(c *call) value { return interp.NewObject(tree.Record, c.Entries(c.Arg(0))) }
	case "Object.assign":
		return func(c *call) value {
			if target, ok := c.Arg(0).(*object); ok && target.Kind == tree.Record {
				for _, source := range c.From(1).List {
					c.Update(target, source)
				}
			}
			return c.Arg(0)
		}
	case "Object.defineProperty":
		return func(c *call) value {
			c.SetAttr(c.Arg(0), c.Str(1), cmp.Or[value](c.Field(c.Arg(2), "value"), unknown))
			return c.Arg(0)
		}
	case "Object.freeze":
		return func(c *call) value { return c.Arg(0) }
	case "Array.from":
		return func(c *call) value {
			list := interp.Array(c.Elements(c.Arg(0)))
			if length := c.Field(c.Arg(0), "length"); length != nil {
				list = interp.Range(0.0, length, 1.0)
			}
			if c.Arg(1) == nil {
				return list
			}
			return c.Call(c.Attr(list, "map"), c.Arg(1))
		}
	case "Array.isArray":
		return func(c *call) value {
			if list, ok := c.Arg(0).(*object); !interp.IsUnknown(c.Arg(0)) {
				return ok && list.Kind == tree.Array
			}
			return unknown
		}
	case "Number.parseInt":
		return globalFunction("parseInt")
	case "Number.isNaN":
		return func(c *call) value { return testNumber(c.Arg(0), math.IsNaN) }
	case "Number.isInteger", "Number.isFinite", "Number.isSafeInteger":
		return func(c *call) value { return testNumber(c.Arg(0), func(n float64) bool { return !math.IsNaN(n) }) }
	case "String.fromCharCode":
		return func(c *call) value { return c.FromCodes(interp.Words(c.List...)) }
	case "String.raw":
		return func(c *call) value {
			var text value = ""
			for i, part := range c.Elements(c.Arg(0)) {
				text = c.Concat(c.Concat(text, part.Value), c.Str(i+1))
			}
			return text
		}
	case "Math.min", "Math.max":
		return func(c *call) value {
			sorted := c.Sorted(interp.Words(c.List...), toNumber)
			if name == "Math.max" {
				sorted = interp.Reversed(sorted)
			}
			return c.Index(interp.Array(sorted), 0.0)
		}
	case "Math.floor", "Math.trunc":
		return func(c *call) value { return c.Binary("//", c.Arg(0), 1.0) }
	case "Buffer.from":
		return func(c *call) value { return interp.Decode(c.Str(0), c.Str(1)) }
	case "Buffer.concat":
		return func(c *call) value { return c.JoinText(c.Elements(c.Arg(0)), "") }
	case "Reflect.apply":
		return func(c *call) value { return c.Invoke(c.Attr(cmp.Or[value](c.Arg(0), unknown), "apply"), c.From(1)) }
	case "Reflect.get":
		return func(c *call) value { return c.Index(c.Arg(0), c.Arg(1)) }
	}
	return nil
}
