package python

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

const space = " \t\r\n\v\f"

func member(m *machine, receiver value, name string) value {
	switch receiver := receiver.(type) {
	case string:
		if interp.IsUnknown(receiver) {
			return schedulerMethod(name)
		}
		return interp.Modelled(textMethod(receiver, name))
	case *object:
		return interp.Modelled(containerMethod(receiver, name))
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
		return percent(m, format, b)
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

func percent(m *machine, format string, operand value) value {
	args := interp.Args{List: []value{operand}, Open: interp.IsUnknown(operand)}
	if tuple, ok := operand.(*object); ok && tuple.Kind == tree.Tuple {
		args.List = nil
		args.Spread(m.Items(tuple))
	}
	next := args.InTurn()
	return m.Sprintf(format, func(name string) value {
		if name != "" {
			return m.Index(operand, name)
		}
		return next(name)
	})
}

func textMethod(s, name string) func(*call) value {
	switch name {
	case "strip", "lstrip", "rstrip":
		return func(c *call) value { return strip(s, name, cmp.Or(c.Str(0), space)) }
	case "lower", "casefold":
		return func(*call) value { return strings.ToLower(s) }
	case "upper":
		return func(*call) value { return strings.ToUpper(s) }
	case "encode", "decode":
		return func(*call) value { return s }
	case "split", "rsplit":
		return func(c *call) value { return split(c, s, name == "rsplit") }
	case "splitlines":
		return func(c *call) value { return interp.Lines(s, c.Arg(0, "keepends") == true) }
	case "join":
		return func(c *call) value { return c.JoinText(c.Elements(c.Arg(0)), s) }
	case "replace":
		return func(c *call) value { return interp.Replace(s, c.Str(0), c.Str(1), count(c.Arg(2, "count"))) }
	case "format":
		return func(c *call) value { return formatFields(c, s) }
	case "startswith":
		return hasEnd(s, interp.HasPrefix)
	case "endswith":
		return hasEnd(s, interp.HasSuffix)
	case "removeprefix":
		return func(c *call) value { return strings.TrimPrefix(s, c.Str(0)) }
	case "removesuffix":
		return func(c *call) value { return strings.TrimSuffix(s, c.Str(0)) }
	case "partition", "rpartition":
		return func(c *call) value { return partition(s, c.Str(0), name == "rpartition") }
	case "find", "index":
		return search(s, strings.Index)
	case "rfind", "rindex":
		return search(s, strings.LastIndex)
	case "count":
		if engine.Known(s) {
			return func(c *call) value { return c.Binary("-", c.Len(interp.Split(s, c.Str(0), -1)), 1.0) }
		}
	case "isdigit", "isnumeric", "isdecimal":
		if engine.Known(s) {
			return func(*call) value { return engine.IsDigits(s) }
		}
	}
	return nil
}

// count reads a limit, which is negative if there is none.
func count(v value) int {
	if n, ok := interp.AsInt(v); ok {
		return n
	}
	return -1
}

func strip(s, method, characters string) string {
	if method != "rstrip" {
		s = strings.TrimLeft(s, characters)
	}
	if method != "lstrip" {
		s = strings.TrimRight(s, characters)
	}
	return s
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

func partition(s, separator string, fromRight bool) value {
	at := strings.Index(s, separator)
	if fromRight {
		at = strings.LastIndex(s, separator)
	}
	switch {
	case !engine.Known(s + separator):
		return interp.AnyNumberOf(interp.Blur(s))
	case at >= 0:
		return interp.NewList(s[:at], separator, s[at+len(separator):])
	case fromRight:
		return interp.NewList("", "", s)
	}
	return interp.NewList(s, "", "")
}

func search(s string, index func(s, part string) int) func(*call) value {
	return func(c *call) value {
		if len(c.List) > 1 {
			return unknown
		}
		return interp.Find(s, c.Str(0), index)
	}
}

func hasEnd(s string, has func(text, end string) engine.Status) func(*call) value {
	return func(c *call) value {
		return interp.Bool(c.Some(oneOrTuple(c, c.Arg(0)), func(end value) engine.Status { return has(s, c.Text(end)) }))
	}
}

func formatFields(c *call, template string) value {
	var out value = ""
	for position := 0; ; {
		at := strings.IndexAny(template, "{}")
		if at < 0 {
			return c.Concat(out, template)
		}
		brace, rest := template[at:at+1], template[at+1:]
		if out = c.Concat(out, template[:at]); brace == "}" || strings.HasPrefix(rest, brace) {
			out, template = c.Concat(out, brace), strings.TrimPrefix(rest, brace)
			continue
		}
		var field string
		field, template, _ = strings.Cut(rest, "}")
		field, spec, _ := strings.Cut(field, ":")
		field, conversion, _ := strings.Cut(field, "!")
		name, attribute, _ := strings.Cut(field, ".")
		operand := c.Arg(-1, name)
		if number, err := strconv.Atoi(name); err == nil {
			operand = c.Arg(number)
		} else if name == "" {
			operand, position = c.Arg(position), position+1
		}
		if operand = cmp.Or[value](operand, unknown); attribute != "" {
			operand = c.Attr(operand, attribute)
		}
		out = c.Concat(out, format(c.Machine, operand, spec, conversion))
	}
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
