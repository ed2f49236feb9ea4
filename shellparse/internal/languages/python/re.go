package python

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

// flagLetters has each of re's flags at the place of its bit.
const flagLetters = " I MS X"

func reMember(m *machine, name string) value {
	switch name {
	case "I", "IGNORECASE", "M", "MULTILINE":
		return interp.Int(1 << strings.Index(flagLetters, name[:1]))
	case "S", "DOTALL":
		return interp.Int(1 << strings.Index(flagLetters, "S"))
	case "escape":
		return function(func(c *call) value { return regexp.QuoteMeta(c.Str(0)) })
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
	for bit, letter := range strings.ToLower(flagLetters) {
		if bits&(1<<bit) != 0 {
			pattern.Flags += string(letter)
		}
	}
	return interp.Module(func(method string) value { return interp.Modelled(patternMethod(pattern, method)) })
}

func patternMethod(p interp.Pattern, name string) func(*call) value {
	search := func(before, after string) func(*call) value {
		anchored := interp.Pattern{Source: before + p.Source + after, Flags: p.Flags}
		return func(c *call) value { return c.Search(anchored, c.Str(0, "string"), matchObject) }
	}
	return interp.Library{
		{"search", search("", "")},
		{"match", search(`\A(?:`, `)`)},
		{"fullmatch", search(`\A(?:`, `)\z`)},
		{"finditer", func(c *call) value { return c.SearchAll(p, c.Str(0, "string"), matchObject) }},
		{"findall", func(c *call) value {
			return c.SearchAll(p, c.Str(0, "string"), func(match interp.Match) value {
				if len(match.Groups) > 2 {
					return interp.NewList(match.Groups[1:]...)
				}
				return match.Groups[len(match.Groups)-1]
			})
		}},
		{"split", func(c *call) value {
			limit := -1
			if cuts := count(c.Arg(1, "maxsplit")); cuts > 0 {
				limit = cuts + 1
			}
			return c.SplitAt(p, c.Str(0, "string"), limit)
		}},
		{"sub", func(c *call) value {
			return c.Substitute(p, c.Str(1, "string"), cmp.Or(count(c.Arg(2, "count")), -1), func(match interp.Match) string {
				if interp.Callable(c.Arg(0)) {
					return c.Text(c.Call(c.Arg(0), matchObject(match)))
				}
				return match.Expand(c.Str(0, "repl"), '\\')
			})
		}},
	}.Find(name)
}

func matchObject(match interp.Match) value {
	group := func(key value) value {
		if at, numbered := interp.AsInt(cmp.Or[value](key, 0.0)); numbered {
			key = strconv.Itoa(at)
		}
		name, _ := key.(string)
		return cmp.Or[value](match.Group(name), unknown)
	}
	return &native{Index: group, Get: interp.Library{
		{"groups", func(*call) value { return interp.NewList(match.Groups[1:]...) }},
		{"group", func(c *call) value {
			if len(c.List) > 1 {
				return interp.Array(interp.Transform(interp.Words(c.List...), func(i *item) { i.Value = group(i.Value) }))
			}
			return group(c.Arg(0))
		}},
	}.Function}
}
