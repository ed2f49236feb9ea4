package python

import (
	"cmp"

	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

const (
	ignoreCase = 2
	multiline  = 8
	dotAll     = 16
	verbose    = 64
)

func reMember(m *machine, name string) value {
	switch name {
	case "I", "IGNORECASE":
		return interp.Int(ignoreCase)
	case "M", "MULTILINE":
		return interp.Int(multiline)
	case "S", "DOTALL":
		return interp.Int(dotAll)
	case "escape":
		return function(func(c *call) value { return interp.QuotePattern(c.Str(0)) })
	case "compile":
		return function(func(c *call) value { return compile(c.Str(0), c.Arg(1, "flags")) })
	}
	if patternMethod(interp.Pattern{}, name) == nil {
		return nil
	}
	return function(func(c *call) value {
		compiled := c.Arg(0)
		if source, ok := compiled.(string); ok {
			flagsAt := cmp.Or(map[string]int{"sub": 4, "split": 3}[name], 2)
			compiled = compile(source, c.Arg(flagsAt, "flags"))
		}
		return m.Invoke(m.Attr(compiled, name), c.From(1))
	})
}

func compile(source string, flags value) value {
	pattern := interp.Pattern{Source: source}
	bits, known := interp.AsInt(cmp.Or[value](flags, 0.0))
	if !known {
		pattern.Flags = unknown
	}
	for i, bit := range []int{ignoreCase, multiline, dotAll, verbose} {
		if bits&bit != 0 {
			pattern.Flags += "imsx"[i : i+1]
		}
	}
	return interp.Module(func(method string) value { return interp.Modelled(patternMethod(pattern, method)) })
}

func patternMethod(p interp.Pattern, name string) func(*call) value {
	switch name {
	case "search", "match", "fullmatch":
		if name != "search" {
			p.Source = `\A(?:` + p.Source + `)`
		}
		if name == "fullmatch" {
			p.Source += `\z`
		}
		return func(c *call) value { return c.Search(p, c.Str(0, "string"), matchObject) }
	case "finditer":
		return func(c *call) value { return c.SearchAll(p, c.Str(0, "string"), matchObject) }
	case "findall":
		return func(c *call) value {
			return c.SearchAll(p, c.Str(0, "string"), func(match interp.Match) value {
				if len(match.Groups) > 2 {
					return interp.NewList(match.Groups[1:]...)
				}
				return match.Groups[len(match.Groups)-1]
			})
		}
	case "split":
		return func(c *call) value {
			limit := -1
			if cuts := count(c.Arg(1, "maxsplit")); cuts > 0 {
				limit = cuts + 1
			}
			return c.SplitAt(p, c.Str(0, "string"), limit)
		}
	case "sub":
		return func(c *call) value {
			return c.Substitute(p, c.Str(1, "string"), cmp.Or(count(c.Arg(2, "count")), -1), func(match interp.Match) string {
				if interp.Callable(c.Arg(0)) {
					return c.Text(c.Call(c.Arg(0), matchObject(match)))
				}
				return match.Expand(c.Str(0, "repl"), '\\')
			})
		}
	}
	return nil
}

func matchObject(match interp.Match) value {
	group := func(key value) value {
		if name, ok := key.(string); ok {
			return cmp.Or[value](match.Named(name), unknown)
		}
		if at := count(cmp.Or[value](key, 0.0)); at >= 0 && at < len(match.Groups) {
			return match.Groups[at]
		}
		return unknown
	}
	return &native{Index: group, Get: func(name string) value {
		switch name {
		case "group":
			return function(func(c *call) value {
				if len(c.List) > 1 {
					return interp.Array(interp.Transform(interp.Words(c.List...), func(i *item) { i.Value = group(i.Value) }))
				}
				return group(c.Arg(0))
			})
		case "groups":
			return interp.Returning(interp.NewList(match.Groups[1:]...))
		}
		return nil
	}}
}
