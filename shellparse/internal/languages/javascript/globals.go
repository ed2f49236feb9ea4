package javascript

import (
	"cmp"
	"math"
	"path"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func global(m *machine, scope *interp.Scope, name string) value {
	file := cmp.Or(scope.Module().File, path.Join(m.Context().Dir, "[eval]"))
	switch name {
	case "undefined":
		return interp.None
	case "NaN":
		return math.NaN()
	case "process", "child_process", "fs", "os", "path", "util": // node -e has its modules as globals
		return library(m, name)
	case "Deno", "Bun":
		return library(m, strings.ToLower(name))
	case "$":
		return packageMember(m, "zx", name)
	case "globalThis", "global":
		return &native{Set: m.Namespace(scope.Module()).Set, Get: func(name string) value {
			return cmp.Or(m.Variable(scope.Module(), name), global(m, scope, name))
		}}
	case "require", "%import":
		return requireFunction(m, scope)
	case "%export":
		return function(interp.Action(func(c *call) { export(c, scope) }))
	case "arguments":
		return m.Arguments()
	case "%super":
		return m.Super(scope)
	case "%meta":
		return interp.NewRecord("url", "file://"+file, "filename", file, "path", file, "dirname", path.Dir(file), "dir", path.Dir(file),
			"main", scope.Module().File == m.Source.Path, "env", m.Environ(tree.Record))
	case "__filename":
		return file
	case "__dirname":
		return path.Dir(file)
	case "eval":
		return function(func(c *call) value { return m.Eval(c.Str(0), scope) })
	case "Function":
		return function(func(c *call) value {
			texts := append([]string{""}, c.Texts()...)
			last := len(texts) - 1
			return m.Eval("(function("+strings.Join(texts[min(1, last):last], ",")+"){"+texts[last]+"\n})", scope.Module())
		})
	case "console":
		return interp.Module(consoleMember)
	case "JSON":
		return interp.Module(jsonMember)
	case "Promise":
		return &native{Call: newPromise, Get: promiseMember}
	case "Object", "Array", "Number", "String", "Math", "Buffer":
		return &native{Call: globalFunction(name), Get: func(member string) value { return interp.Modelled(staticFunction(name + "." + member)) }}
	}
	return interp.Modelled(globalFunction(name), staticFunction(name))
}

func globalFunction(name string) func(*call) value {
	return interp.Library{
		{"%member", importedMember},
		{"%constructor", constructor},
		{"%await", await},
		{"%caught", func(c *call) value { return caught(c.Machine, c.Arg(0)) }},
		{"%rejected", reject},
		{"%typeof", typeOf},
		{"%delete", func(c *call) value {
			if o, ok := c.Arg(0).(*object); ok && o.Kind == tree.Record {
				c.Remove(o, c.Str(1))
			}
			return true
		}},
		{"%regexp,RegExp", func(c *call) value { return newRegExp(interp.Pattern{Source: c.Str(0), Flags: c.Str(1)}) }},
		{"setTimeout", func(c *call) value { c.Later(c.Arg(0), c.From(2)); return unknown }},
		{"setInterval", func(c *call) value { c.Every(c.Arg(0), c.From(2)); return unknown }},
		{"setImmediate,queueMicrotask", func(c *call) value { c.Later(c.Arg(0), c.From(1)); return unknown }},
		{"parseInt,parseFloat", func(c *call) value {
			if !engine.Known(c.Str(0)) || name == "parseFloat" || c.Arg(1) == 16.0 {
				return interp.Blur(c.Arg(0))
			} else if number, ok := interp.LeadingInt(c.Str(0)); ok {
				return number
			}
			return math.NaN()
		}},
		{"Number", func(c *call) value { return toNumber(c.Arg(0)) }},
		{"isNaN", func(c *call) value { return testNumber(toNumber(c.Arg(0)), math.IsNaN) }},
		{"String", func(c *call) value { return toText(c.Machine, c.Arg(0)) }},
		{"Boolean", func(c *call) value { return interp.Bool(c.Truth(c.Arg(0))) }},
		{"atob", func(c *call) value { return interp.Decode(c.Str(0), "base64") }},
		{"Set", func(c *call) value { return c.NewSet(c.Elements(c.Arg(0))) }},
		{"Map", func(c *call) value { return interp.NewObject(tree.Dict, c.Entries(c.Arg(0))) }},
		{"TextDecoder,TextEncoder", func(*call) value { return interp.NewRecord("decode", interp.Identity(), "encode", interp.Identity()) }},
		{"Response", func(c *call) value {
			return interp.NewRecord("text", interp.Returning(streamText(c.Machine, c.Arg(0))))
		}},
		{"URL", func(c *call) value {
			if base, ok := strings.CutPrefix(c.Str(1), "file://"); ok {
				return fileURL(path.Join(path.Dir(base), c.Str(0)))
			}
			return unknown
		}},
	}.Find(name)
}

func toNumber(v value) value {
	switch v := v.(type) {
	case float64:
		return v
	case nil, tree.Null:
		return math.NaN()
	case string:
		if number, ok := interp.ParseNumber(v); ok || strings.TrimSpace(v) == "" {
			return number
		} else if engine.Known(v) && !strings.HasPrefix(v, "0") {
			return math.NaN()
		}
	}
	return interp.Blur(v)
}

func testNumber(v value, test func(float64) bool) value {
	if number, ok := v.(float64); ok || !interp.IsUnknown(v) {
		return ok && test(number)
	}
	return v
}

func toText(m *machine, v value) value {
	if list, ok := v.(*object); ok && list.Kind == tree.Array {
		return m.JoinText(m.Items(list), ",")
	}
	return m.Text(v)
}

func typeOf(c *call) value {
	switch v := c.Arg(0).(type) {
	case string:
		if interp.IsUnknown(v) {
			return v
		}
		return "string"
	case float64:
		return "number"
	case bool:
		return "boolean"
	case tree.Null:
		return "undefined"
	}
	if interp.Callable(c.Arg(0)) {
		return "function"
	}
	return "object"
}

func binary(m *machine, op string, a, b value) value {
	_, aIsText := a.(string)
	_, bIsText := b.(string)
	switch {
	case op == "===" || aIsText && bIsText && strings.Contains("== <= >=", op):
		return nil
	case op == "+" && (aIsText && !interp.IsUnknown(a) || bIsText && !interp.IsUnknown(b)):
		return m.Concat(toText(m, a), toText(m, b))
	case op == "+" || op == "instanceof" || interp.IsUnknown(a) || interp.IsUnknown(b):
		return nil
	case aIsText || bIsText:
		x, y := toNumber(a), toNumber(b)
		if testNumber(x, math.IsNaN) == true || testNumber(y, math.IsNaN) == true {
			return false // as NaN is, and every comparison with it
		}
		return m.Binary(op, x, y)
	}
	return nil
}

func consoleMember(name string) value {
	return function(interp.Action(func(c *call) {
		if name == "log" || name == "info" {
			c.Print(c.Concat(formatLine(c), "\n"))
		}
	}))
}

func formatLine(c *call) value {
	if len(c.List) > 1 && strings.Contains(c.Str(0), "%") {
		return c.Sprintf(c.Str(0), c.From(1).InTurn())
	}
	return c.JoinText(interp.Words(c.List...), " ")
}

func jsonMember(name string) value {
	return interp.Library{
		{"parse", func(c *call) value { return c.ParseJSON(c.Str(0), tree.Record) }},
		{"stringify", func(c *call) value { return c.JSON(c.Arg(0)) }},
	}.Function(name)
}
