package python

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func builtinType(m *machine, name string) value {
	return &native{
		Kind: name,
		Call: func(c *call) value { return convert(c, name) },
		Get: func(method string) value { // as in filter(str.isdigit, names)
			return function(func(c *call) value { return m.Invoke(m.Attr(cmp.Or[value](c.Arg(0), unknown), method), c.From(1)) })
		},
	}
}

func convert(c *call, to string) value {
	arg := c.Arg(0)
	switch to {
	case "str", "bytes":
		return c.Text(cmp.Or[value](arg, ""))
	case "int", "float":
		return toNumber(c, to == "int")
	case "bool":
		return interp.Bool(c.Truth(arg))
	case "set", "frozenset":
		return c.NewSet(c.Elements(arg))
	case "dict":
		dict := interp.NewObject(tree.Dict, c.Entries(arg))
		c.Update(dict, interp.NewObject(tree.Dict, c.Named))
		return dict
	case "tuple":
		return interp.NewObject(tree.Tuple, c.Elements(arg))
	}
	return interp.Array(c.Elements(arg))
}

func toNumber(c *call, whole bool) value {
	arg := cmp.Or[value](c.Arg(0), 0.0)
	if number, ok := arg.(float64); ok && whole {
		return math.Trunc(number)
	}
	literal := strings.TrimSpace(c.Text(arg))
	base, known := interp.AsInt(cmp.Or[value](c.Arg(1, "base"), 10.0))
	if _, truth := arg.(bool); truth || !known || !engine.Known(literal) {
		c.Risk()
		return interp.Blur(arg)
	}
	if number, err := strconv.ParseInt(literal, base, 64); err == nil {
		return float64(number)
	}
	if number, ok := interp.ParseNumber(literal); ok && !whole {
		return number
	}
	if !whole || len(literal) > len("9223372036854775807") {
		c.Risk()
		return unknown
	}
	return c.Throw("ValueError")
}

// oneOrTuple lists an argument that may be a tuple of choices.
func oneOrTuple(c *call, arg value) []item {
	if tuple, ok := arg.(*object); ok {
		return c.Items(tuple)
	}
	return interp.Words(arg)
}

func isInstance(c *call) value {
	return interp.Bool(c.Some(oneOrTuple(c, c.Arg(1)), func(kind value) engine.Status {
		class, defined := kind.(*interp.Class)
		builtin, _ := kind.(*native)
		names := typeNames(c.Arg(0))
		switch {
		case defined && interp.InstanceOf(c.Arg(0), class):
			return engine.Success
		case names == nil || !defined && (builtin == nil || builtin.Kind == ""):
			return engine.Undecided
		case defined || !slices.Contains(names, builtin.Kind):
			return engine.Failure
		}
		return engine.Success.Or(engine.StatusOf(builtin.Kind == names[0]))
	}))
}

// typeNames lists the built-in types that v may have, the likeliest first.
func typeNames(v value) []string {
	switch v := v.(type) {
	case string:
		if !interp.IsUnknown(v) {
			return []string{"str", "bytes"}
		}
	case float64:
		return []string{"int", "float"}
	case tree.Null:
		return []string{"NoneType"}
	case *object:
		if v.Kind != tree.Record {
			return []string{[...]string{tree.Array: "list", tree.Tuple: "tuple", tree.Set: "set", tree.Dict: "dict"}[v.Kind]}
		}
	}
	return nil
}
