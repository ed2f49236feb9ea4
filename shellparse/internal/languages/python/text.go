package python

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func member(m *machine, receiver value, name string) value {
	switch receiver := receiver.(type) {
	case string:
		if interp.IsUnknown(receiver) {
			return schedulerMethod(name)
		}
		return interp.Modelled(textMethod(receiver, name), loose.Bound(receiver, loose.TextFunction(name)))
	case *object:
		return interp.Modelled(containerMethod(receiver, name))
	case *native:
		if name == "__dict__" {
			return &native{Index: func(key value) value { return m.Attr(receiver, m.Text(key)) }}
		}
	case float64:
		if name == "value" { // of a signal or another enumeration
			return receiver
		}
	case *interp.Func:
		if name == "__name__" {
			return receiver.Name()
		}
	}
	return nil
}

func binary(m *machine, op string, a, b value) value {
	left, _ := a.(*object)
	switch format, isText := a.(string); {
	case op == "%" && isText && !interp.IsUnknown(format):
		return loose.Formatted(m, format, b, tree.Tuple)
	case op == "/" && (interp.Is(a, pathKind) != nil || interp.Is(b, pathKind) != nil):
		return newPath(m, interp.JoinPath(m.Text(a), m.Text(b)))
	case left == nil:
	case op == "|" && left.Kind == tree.Dict:
		merged := interp.NewObject(tree.Dict, m.Items(left))
		m.Update(merged, b)
		return merged
	case op == "|":
		return m.NewSet(slices.Concat(m.Elements(a), m.Elements(b)))
	case op == "-" || op == "&":
		return m.Select(m.Elements(a), b, op == "&")
	}
	return nil
}

func textMethod(s, name string) func(*call) value {
	return interp.Library{
		{"encode,decode", func(*call) value { return s }},
		{"split,rsplit", func(c *call) value { return split(c, s, name == "rsplit") }},
		{"splitlines", func(c *call) value { return interp.Lines(s, c.Arg(0, "keepends") == true) }},
		{"join", func(c *call) value { return c.JoinText(c.Elements(c.Arg(0)), s) }},
		{"replace", func(c *call) value { return interp.Replace(s, c.Str(0), c.Str(1), count(c.Arg(2, "count"))) }},
		{"format", func(c *call) value { return formatFields(c, s) }},
		{"find,index", func(c *call) value { return loose.Bound(s, loose.TextFunction("indexOf"))(c) }},
		{"count", func(c *call) value { return ifKnown(s, c.Binary("-", c.Len(interp.Split(s, c.Str(0), -1)), 1.0)) }},
		{"isdigit,isnumeric,isdecimal", func(*call) value { return ifKnown(s, engine.IsDigits(s)) }},
	}.Find(name)
}

// ifKnown gives a result that holds only if all of some text is known.
func ifKnown(text string, result value) value {
	if engine.Known(text) {
		return result
	}
	return interp.Blur(text)
}

// count reads a limit, which is negative if there is none.
func count(v value) int {
	if n, ok := interp.AsInt(v); ok {
		return n
	}
	return -1
}

func split(c *call, s string, fromRight bool) value {
	separator, cuts := c.Str(0, "sep"), count(c.Arg(1, "maxsplit"))
	limit := cuts + 1
	if cuts < 0 || fromRight {
		limit = -1
	}
	pieces := interp.Fields(s, limit)
	if separator != "" {
		pieces = interp.Split(s, separator, limit)
	}
	if items := c.Items(pieces); fromRight && cuts >= 0 && len(items) > cuts+1 {
		head := item{Value: c.JoinText(items[:len(items)-cuts], cmp.Or(separator, " "))}
		return interp.Array(append([]item{head}, items[len(items)-cuts:]...))
	}
	return pieces
}

func formatFields(c *call, template string) value {
	next := c.InTurn()
	return c.FormatFields(template, func(field string) value {
		field, spec, _ := strings.Cut(field, ":")
		field, conversion, _ := strings.Cut(field, "!")
		name, attribute, _ := strings.Cut(field, ".")
		operand := c.Arg(-1, name)
		if number, err := strconv.Atoi(name); err == nil {
			operand = c.Arg(number)
		} else if name == "" {
			operand = next(name, 0)
		}
		if operand = cmp.Or[value](operand, unknown); attribute != "" {
			operand = c.Attr(operand, attribute)
		}
		return format(c.Machine, operand, spec, conversion)
	})
}

// format applies a format specification. Padding is left out, since it does not change what a word means.
func format(m *machine, v value, spec, conversion string) value {
	return interp.Map(v, func(v value) value {
		switch {
		case strings.HasSuffix(conversion, "r"):
			return m.Quoted(v)
		case strings.Trim(spec, "<>^0123456789sd") == "" && !strings.HasPrefix(spec, "0"):
			return m.Text(v)
		case strings.Trim(spec[:len(spec)-1], ".0123456789") == "":
			return m.Format(v, spec[:len(spec)-1], spec[len(spec)-1])
		}
		return interp.Blur(v)
	})
}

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
