package php

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func textFunction(name string) loose.Body {
	switch name {
	case "intval":
		return loose.Posix("int")
	case "stringval", "strval", "escapeshellcmd":
		return func(c *call) value { return c.Str(0) }
	case "trim", "rtrim":
		return func(c *call) value { return strings.TrimSpace(c.Str(0)) }
	case "escapeshellarg":
		return func(c *call) value { return engine.Quote(c.Str(0)) }
	case "base64_decode":
		return func(c *call) value { return interp.Decode(c.Str(0), "base64") }
	case "str_contains":
		return func(c *call) value { return interp.Bool(interp.Contains(c.Str(0), c.Str(1))) }
	case "strpos":
		return func(c *call) value {
			if at := interp.Find(c.Str(0), c.Str(1), strings.Index); at != -1.0 {
				return at
			}
			return false
		}
	case "explode":
		return func(c *call) value { return interp.Split(c.Str(1), c.Str(0), -1) }
	case "preg_split":
		return func(c *call) value { return c.SplitAt(pattern(c.Str(0)), c.Str(1), -1) }
	case "preg_match":
		return func(c *call) value {
			return loose.Match(c, interp.NewScope(""), c.Str(1), loose.NewPattern(pattern(c.Str(0))))
		}
	case "json_decode":
		return func(c *call) value { return c.ParseJSON(c.Str(0), tree.Record) }
	}
	return nil
}

// pattern reads one with its delimiters and flags.
func pattern(literal string) interp.Pattern {
	if literal == "" || strings.LastIndexByte(literal, literal[0]) == 0 {
		return interp.Pattern{Source: interp.Blur(literal)}
	}
	end := strings.LastIndexByte(literal, literal[0])
	return interp.Pattern{Source: literal[1:end], Flags: literal[end+1:]}
}

func arrayFunction(scope *interp.Scope, name string) loose.Body {
	callback := func(c *call, f value) func(value) value {
		return func(v value) value { return c.Call(callable(c, scope, cmp.Or[value](f, interp.Identity())), v) }
	}
	switch name {
	case "%callable":
		return func(c *call) value { return callable(c, scope, c.Arg(0)) }
	case "call_user_func":
		return func(c *call) value { return c.Invoke(callable(c, scope, c.Arg(0)), c.From(1)) }
	case "%values", "array_values", "array_unique":
		return func(c *call) value { return interp.Array(values(c, c.Arg(0))) }
	case "%pairs":
		return func(c *call) value {
			if o, ok := c.Arg(0).(*interp.Object); ok && o.Kind.Keyed() {
				return interp.Array(c.Pairs(o))
			}
			return interp.Array(interp.Numbered(c.Elements(c.Arg(0)), 0))
		}
	case "implode":
		return func(c *call) value { return c.JoinText(values(c, c.Arg(1)), c.Str(0)) }
	case "count":
		return func(c *call) value { return c.Len(c.Arg(0)) }
	case "empty":
		return func(c *call) value { return interp.Bool(c.Truth(c.Arg(0)).Not()) }
	case "isset":
		return func(c *call) value { return interp.Bool(c.Equal(c.Arg(0), interp.None).Not()) }
	case "array_slice":
		return func(c *call) value { return c.Slice(c.Arg(0), c.Arg(1), nil) }
	case "array_filter":
		return func(c *call) value { return c.Filter(values(c, c.Arg(0)), callback(c, c.Arg(1))) }
	case "array_map":
		return func(c *call) value {
			return c.Collect(values(c, c.Arg(1)), func(v value, add func(value)) { add(callback(c, c.Arg(0))(v)) })
		}
	}
	return nil
}

// callable resolves a function that is given by its name.
func callable(c *call, scope *interp.Scope, f value) value {
	if name, ok := f.(string); ok && name != "" && engine.Known(name) {
		return cmp.Or[value](c.Variable(scope, name), global(c.Machine, scope, name), interp.Unknown)
	}
	return f
}

func values(c *call, array value) []interp.Item {
	if o, ok := array.(*interp.Object); ok && o.Kind.Keyed() {
		return c.Values(o)
	}
	return c.Elements(array)
}
