package php

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func processFunction(name string) loose.Body {
	return interp.Library{
		{"posix_kill", func(c *call) value { return interp.Bool(c.Kill(name, loose.Integer(c.Str(0)), c.Arg(1))) }},
		{"system,passthru", func(c *call) value { return loose.Spawn(c, interp.Command{Via: name, Line: c.Str(0)}).Out }},
		{"exec,%execinto", func(c *call) value {
			output := loose.Spawn(c, interp.Command{Via: "exec", Line: c.Str(0), Capture: true}).Out
			lines := c.NewReader(output).Lines(false)
			if name == "exec" {
				return c.Index(interp.Array(lines), -1.0)
			}
			if earlier, ok := c.Arg(1).(*interp.Object); ok {
				lines = slices.Concat(loose.Values(c, earlier), lines)
			}
			return interp.Array(lines)
		}},
		{"shell_exec", func(c *call) value {
			return replaced(loose.Spawn(c, interp.Command{Via: name, Line: c.Str(0), Capture: true}).Out, "", interp.None)
		}},
		{"%status", func(c *call) value { return loose.Status(c.Machine) }},
		{"popen", func(c *call) value { return loose.Pipe(c, interp.Command{Via: name, Line: c.Str(0)}, c.Str(1)) }},
		{"pcntl_exec", func(c *call) value {
			return loose.Exec(c, interp.Command{Via: name, Argv: loose.Flatten(c, c.List[:min(2, len(c.List))])})
		}},
		{"proc_open", func(c *call) value {
			command := interp.Command{Via: name, Line: c.Arg(0), Background: true}
			if list, ok := c.Arg(0).(*interp.Object); ok {
				command = interp.Command{Via: name, Argv: c.Elements(list), Background: true}
			}
			return interp.NewObject(tree.Dict, []interp.Item{{Key: "pid", Value: c.Spawn(command).PID}})
		}},
		{"getenv", func(c *call) value { return orFalse(c.Index(c.Environ(tree.Dict), c.Str(0))) }},
		{"putenv", interp.Action(func(c *call) {
			name, text, _ := strings.Cut(c.Str(0), "=")
			c.Put(c.Environ(tree.Dict), name, text)
		})},
	}.Find(name)
}

func fileFunction(scope *interp.Scope, name string) loose.Body {
	return interp.Library{
		{"require,require_once,include,include_once", func(c *call) value {
			if !strings.Contains(c.Str(0), "vendor/") {
				c.Include(c.Str(0), scope)
			}
			return interp.Unknown
		}},
		{"fopen", func(c *call) value { return orFalse(open(c, c.Str(1))) }},
		{"fgets", func(c *call) value { return orFalse(loose.Method(name)(c)) }},
		{"file_get_contents", contents},
		{"file", func(c *call) value { // its flags drop the ends of lines
			return interp.Array(c.NewReader(c.Concat("", contents(c))).Lines(c.Arg(1) == nil))
		}},
		{"file_put_contents", func(c *call) value { c.WriteFile(c.Str(0), c.Str(1), c.Arg(2) != nil); return interp.Unknown }},
		{"parse_ini_file", func(c *call) value { return interp.NewObject(tree.Dict, c.DotenvValues(contents(c))) }},
	}.Find(name)
}

func replaced(result, old, with value) value {
	return interp.Map(result, func(v value) value {
		if v == old {
			return with
		}
		return v
	})
}

// orFalse gives false, as PHP does for a failure, in place of None.
func orFalse(result value) value { return replaced(result, interp.None, false) }

func open(c *call, mode string) value {
	file := strings.Replace(c.Str(0), "php://", "/dev/", 1)
	if strings.Contains(file, "://") {
		return interp.Unknown
	}
	return loose.Open(c, file, mode)
}

func contents(c *call) value {
	return interp.Map(open(c, "r"), func(stream value) value {
		if stream == interp.None {
			return false
		}
		return c.Call(loose.Function("read"), stream)
	})
}

func dataFunction(scope *interp.Scope, name string) loose.Body {
	return interp.Library{
		{"%array,%bool,%boolean,%float,%object,proc_get_status", interp.Identity().Call},
		{"%super", func(c *call) value { return c.Super(scope) }},
		{"%callable", func(c *call) value { return callable(c, scope, c.Arg(0)) }},
		{"call_user_func", func(c *call) value { return c.Invoke(callable(c, scope, c.Arg(0)), c.From(1)) }},
		{"define", interp.Action(func(c *call) { c.Define(scope.Module(), c.Str(0), c.Arg(1)) })},
		{"%pairs", func(c *call) value {
			if o, ok := c.Arg(0).(*interp.Object); ok && o.Kind.Keyed() {
				return interp.Array(c.Pairs(o))
			}
			return interp.Array(interp.Numbered(c.Elements(c.Arg(0)), 0))
		}},
		{"count", loose.Method("size")},
		{"empty", func(c *call) value { return interp.Bool(c.Truth(c.Arg(0)).Not()) }},
		{"array_merge", func(c *call) value {
			return interp.Array(slices.Concat(loose.Values(c, c.Arg(0)), loose.Values(c, c.Arg(1))))
		}},
		{"base64_decode", func(c *call) value { return interp.Decode(c.Str(0), "base64") }},
		{"strpos", func(c *call) value {
			if at := interp.Find(c.Str(0), c.Str(1), strings.Index); at != -1.0 {
				return at
			}
			return false
		}},
		{"explode", func(c *call) value {
			limit, _ := interp.AsInt(c.Arg(2))
			return interp.Split(c.Str(1), c.Str(0), cmp.Or(limit, -1))
		}},
		{"preg_match_all", func(c *call) value {
			group := func(n int) value {
				return c.SearchAll(pattern(c.Str(0)), c.Str(1), func(match interp.Match) value { return match.Groups[min(n, len(match.Groups)-1)] })
			}
			return interp.NewList(group(0), group(1), group(2))
		}},
		{"json_decode", func(c *call) value { return c.ParseJSON(c.Str(0), tree.Record) }},
	}.Find(name)
}

// shared adapts PHP's arguments to a function of the shared library.
func shared(scope *interp.Scope, name string) value {
	f := loose.Function(strings.TrimPrefix(name, "posix_"))
	subject, adapts := subjectPosition(name)
	if !adapts {
		return f
	}
	return interp.Function(func(c *call) value {
		if subject >= len(c.List) {
			return interp.Blur(c.List...)
		}
		args := slices.Concat(c.List[subject:subject+1], c.List[:subject], c.List[subject+1:])
		if _, isArray := args[0].(*interp.Object); isArray && name != "array_key_exists" {
			args[0] = interp.Array(loose.Values(c, args[0]))
		}
		switch {
		case strings.HasPrefix(name, "preg_"):
			args[1] = loose.NewPattern(pattern(c.Text(args[1])))
		case name == "array_map" || name == "array_filter" && len(args) > 1:
			args[1] = callable(c, scope, args[1])
		}
		return c.Call(f, args...)
	})
}

// subjectPosition says which argument is the text or array that a function works on.
func subjectPosition(name string) (position int, known bool) {
	switch name {
	case "array_filter", "array_slice", "array_unique", "array_reverse", "end":
		return 0, true
	case "implode", "join", "array_map", "in_array", "array_key_exists", "preg_match", "preg_split", "preg_grep":
		return 1, true
	case "str_replace", "preg_replace":
		return 2, true
	}
	return 0, false
}

// pattern reads one with its delimiters and flags.
func pattern(literal string) interp.Pattern {
	if literal == "" || strings.LastIndexByte(literal, literal[0]) == 0 {
		return interp.Pattern{Source: interp.Blur(literal)}
	}
	end := strings.LastIndexByte(literal, literal[0])
	return interp.Pattern{Source: literal[1:end], Flags: literal[end+1:]}
}

// callable resolves a function that is given by its name.
func callable(c *call, scope *interp.Scope, f value) value {
	if name, ok := f.(string); ok && name != "" && engine.Known(name) {
		return cmp.Or[value](c.Variable(scope, name), global(c.Machine, scope, name), interp.Unknown)
	}
	return f
}
