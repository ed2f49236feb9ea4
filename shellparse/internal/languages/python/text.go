package python

import (
	"cmp"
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
