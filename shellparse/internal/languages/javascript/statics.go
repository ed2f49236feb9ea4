package javascript

import (
	"cmp"
	"math"

	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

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
