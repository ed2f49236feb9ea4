package python

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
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
	switch name {
	case "%decorate":
		return decorate
	case "%enter":
		return func(c *call) value { return c.Call(managerMethod(c, "enter", interp.Returning(c.Arg(0)))) }
	case "%leave":
		return func(c *call) value {
			return c.Call(managerMethod(c, "exit", interp.Returning(nil)), unknown, unknown, unknown)
		}
	case "%slice":
		return slice
	case "%format", "format":
		return func(c *call) value { return format(c.Machine, c.Arg(0), c.Str(1), c.Str(2)) }
	case "%delete":
		return func(c *call) value {
			if o, ok := c.Arg(0).(*object); ok && o.Kind.Keyed() {
				c.Remove(o, c.Arg(1))
			} else if at, known := interp.AsInt(c.Arg(1)); ok && known {
				c.Pop(o, at)
			}
			return nil
		}
	case "%add":
		return func(c *call) value {
			if list, ok := c.Arg(0).(*object); ok && list.Kind == tree.Array {
				c.Append(list, c.Elements(c.Arg(1))...)
				return list
			}
			return c.Binary("+", c.Arg(0), c.Arg(1))
		}
	case "%matches":
		return hasLength
	case "%caught":
		return caught
	case "%isinstance", "isinstance":
		return isInstance
	case "%exit", "exit", "quit":
		return exit
	}
	return nil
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
	switch name {
	case "print":
		return printValues
	case "input":
		return func(c *call) value {
			return interp.Map(c.Stdin().Line(), func(line value) value { return strings.TrimSuffix(c.Text(line), "\n") })
		}
	case "open":
		return func(c *call) value { return open(c.Machine, c.Str(0, "file"), c.Str(1, "mode")) }
	case "len":
		return func(c *call) value { return c.Len(c.Arg(0)) }
	case "repr":
		return func(c *call) value { return c.Quoted(c.Arg(0)) }
	case "compile":
		return interp.Identity().Call
	case "getattr":
		return func(c *call) value {
			if found := c.FindAttr(c.Arg(0), c.Str(1)); found != nil || c.Arg(2) == nil {
				return cmp.Or[value](found, interp.Blur(c.List...))
			}
			return interp.Join(c.Arg(2), interp.Blur(c.Arg(0)))
		}
	case "hasattr":
		return func(c *call) value {
			return interp.Bool(engine.Success.Or(engine.StatusOf(c.FindAttr(c.Arg(0), c.Str(1)) != nil)))
		}
	case "setattr":
		return interp.Action(func(c *call) { c.SetAttr(c.Arg(0), c.Str(1), c.Arg(2)) })
	case "vars":
		return func(c *call) value { return interp.NewObject(tree.Dict, c.Entries(c.Arg(0))) }
	case "staticmethod":
		return styled(interp.Static)
	case "classmethod":
		return styled(interp.OfClass)
	case "property":
		return styled(interp.Getter)
	case "chr":
		return func(c *call) value { return c.Format(c.Arg(0), "", 'c') }
	case "callable", "type", "id", "dir", "help", "issubclass":
		return func(*call) value { return unknown }
	}
	return nil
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
