package python

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func global(m *machine, scope *interp.Scope, name string) value {
	switch name {
	case "__file__":
		return cmp.Or(scope.Module().File, unknown)
	case "object":
		return interp.Module(nil)
	case "%import":
		return function(func(c *call) value { return importModule(m, c.Str(0), scope.Module().File) })
	case "__import__": // it gives the outermost package
		return function(func(c *call) value {
			module := importModule(m, c.Str(0), "")
			if top, _, nested := strings.Cut(c.Str(0), "."); nested && c.Arg(3, "fromlist") == nil {
				return importModule(m, top, "")
			}
			return module
		})
	case "%star":
		return procedure(func(c *call) { scope.Include(c.Arg(0)) })
	case "exec", "eval":
		return function(func(c *call) value { return evalText(c, scope) })
	case "globals", "locals":
		return interp.Returning(&native{Index: func(key value) value { return m.Variable(scope, m.Text(key)) }, Set: m.Namespace(scope).Set})
	case "super":
		return interp.Returning(m.Super(scope))
	case "str", "bytes", "int", "float", "bool", "list", "tuple", "set", "frozenset", "dict":
		return m.Once(name, func() value { return builtinType(m, name) })
	}
	return interp.Modelled(intrinsic(name), builtin(name), iteration(name))
}

func intrinsic(name string) func(*call) value {
	return interp.Library{
		{"%decorate", decorate},
		{"%enter", func(c *call) value { return c.Call(managerMethod(c, "enter", interp.Returning(c.Arg(0)))) }},
		{"%leave", func(c *call) value {
			return c.Call(managerMethod(c, "exit", interp.Returning(nil)), unknown, unknown, unknown)
		}},
		{"%slice", slice},
		{"%format,format", func(c *call) value { return format(c.Machine, c.Arg(0), c.Str(1), c.Str(2)) }},
		{"%delete", func(c *call) value {
			if o, ok := c.Arg(0).(*object); ok && o.Kind.Keyed() {
				c.Remove(o, c.Arg(1))
			} else if at, known := interp.AsInt(c.Arg(1)); ok && known {
				c.Pop(o, at)
			}
			return nil
		}},
		{"%add", func(c *call) value {
			if list, ok := c.Arg(0).(*object); ok && list.Kind == tree.Array {
				c.Append(list, c.Elements(c.Arg(1))...)
				return list
			}
			return c.Binary("+", c.Arg(0), c.Arg(1))
		}},
		{"%matches", hasLength},
		{"%caught", caught},
		{"%isinstance,isinstance", isInstance},
		{"%exit,exit,quit", exit},
	}.Find(name)
}

func managerMethod(c *call, name string, otherwise value) value {
	return cmp.Or(c.FindAttr(c.Arg(0), "__"+name+"__"), c.FindAttr(c.Arg(0), "__a"+name+"__"), otherwise)
}

// hasLength tests a subject against a sequence pattern with a number of parts, of which one may be starred.
func hasLength(c *call) value {
	list, isContainer := c.Arg(0).(*object)
	switch {
	case !interp.IsUnknown(c.Arg(0)) && (!isContainer || list.Kind.Keyed()):
		return false
	case c.Arg(2) == true:
		return c.Binary(">=", c.Len(c.Arg(0)), interp.Int(count(c.Arg(1))-1))
	}
	return c.Binary("==", c.Len(c.Arg(0)), c.Arg(1))
}

// decorate assumes that an unknown decorator leaves the function callable, and may call it itself.
func decorate(c *call) value {
	if interp.IsUnknown(c.Arg(0)) {
		c.Escape(c.Arg(1))
		return c.Arg(1)
	}
	return interp.Map(c.Call(c.Arg(0), c.Arg(1)), func(v value) value {
		if interp.IsUnknown(v) {
			return c.Arg(1)
		}
		return v
	})
}

func slice(c *call) value {
	switch step := c.Arg(3); {
	case interp.IsNone(step) || step == 1.0:
		return c.Slice(c.Arg(0), c.Arg(1), c.Arg(2))
	case step != -1.0 || !interp.IsNone(c.Arg(1)) || !interp.IsNone(c.Arg(2)):
		return interp.Blur(c.Arg(0))
	}
	reversed := interp.Reversed(c.Elements(c.Arg(0)))
	if _, isText := c.Arg(0).(string); isText {
		return c.JoinText(reversed, "")
	}
	return interp.Array(reversed)
}

func exit(c *call) value {
	if text, ok := c.Arg(0).(string); ok && !interp.IsUnknown(text) {
		return c.Exit(1.0)
	} else if interp.IsNone(c.Arg(0)) {
		return c.Exit(0.0)
	}
	return c.Exit(c.Arg(0))
}

func builtin(name string) func(*call) value {
	return interp.Library{
		{"print", printValues},
		{"input", func(c *call) value {
			return interp.Map(c.Stdin().Line(), func(line value) value { return strings.TrimSuffix(c.Text(line), "\n") })
		}},
		{"open", func(c *call) value { return open(c.Machine, c.Str(0, "file"), c.Str(1, "mode")) }},
		{"len", func(c *call) value { return c.Len(c.Arg(0)) }},
		{"repr", func(c *call) value { return c.Quoted(c.Arg(0)) }},
		{"compile", interp.Identity().Call},
		{"getattr", func(c *call) value {
			if found := c.FindAttr(c.Arg(0), c.Str(1)); found != nil || c.Arg(2) == nil {
				return cmp.Or[value](found, interp.Blur(c.List...))
			}
			return interp.Join(c.Arg(2), interp.Blur(c.Arg(0)))
		}},
		{"hasattr", func(c *call) value {
			return interp.Bool(engine.Success.Or(engine.StatusOf(c.FindAttr(c.Arg(0), c.Str(1)) != nil)))
		}},
		{"setattr", interp.Action(func(c *call) { c.SetAttr(c.Arg(0), c.Str(1), c.Arg(2)) })},
		{"vars", func(c *call) value { return interp.NewObject(tree.Dict, c.Entries(c.Arg(0))) }},
		{"staticmethod", styled(interp.Static)},
		{"classmethod", styled(interp.OfClass)},
		{"property", styled(interp.Getter)},
		{"chr", func(c *call) value { return c.Format(c.Arg(0), "", 'c') }},
		{"callable,type,id,dir,help,issubclass", func(*call) value { return unknown }},
	}.Find(name)
}

func styled(style interp.Style) func(*call) value {
	return func(c *call) value { return interp.WithStyle(c.Arg(0, "fget"), style) }
}

func printValues(c *call) value {
	line := c.Concat(c.JoinText(interp.Words(c.List...), c.Text(cmp.Or[value](c.Arg(-1, "sep"), " "))), cmp.Or[value](c.Arg(-1, "end"), "\n"))
	if file := c.Arg(-1, "file"); !interp.IsNone(file) {
		c.Call(c.Attr(file, "write"), line)
	} else {
		c.Print(line)
	}
	return nil
}

func builtinType(m *machine, name string) value {
	return &native{
		Kind: name,
		Call: func(c *call) value { return convert(c, name) },
		Get: func(method string) value { // as in filter(str.isdigit, names)
			if method == "fromhex" {
				return function(func(c *call) value { return interp.Decode(c.Str(0), "hex") })
			}
			return function(func(c *call) value { return m.Invoke(m.Attr(cmp.Or[value](c.Arg(0), unknown), method), c.From(1)) })
		},
	}
}

func convert(c *call, to string) value {
	arg := c.Arg(0)
	switch to {
	case "str", "bytes":
		if codes, ok := arg.(*object); ok && to == "bytes" {
			return c.FromCodes(c.Items(codes))
		}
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

func isInstance(c *call) value {
	return interp.Bool(c.Some(loose.OneOrMany(c, c.Arg(1)), func(kind value) engine.Status {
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
