package awk

import (
	"math"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

// global is asked for the names that are no variables: intrinsics, and functions that the program does not define.
func (r *runner) global(_ *interp.Machine, _ *interp.Scope, name string) value {
	if name == "%unset" {
		return newArray()
	}
	return r.Once(name, func() value { return interp.Function(func(c *interp.Call) value { return r.call(name, c) }) })
}

func (r *runner) call(name string, c *interp.Call) value {
	switch name {
	case "%print":
		r.print(c)
	case "%getline":
		return r.getline(c)
	case "%nextfile":
		r.open(mainInput, "")
	case "%exit":
		if c.Arg(0) != nil {
			r.set("%status", r.Binary("+", c.Arg(0), 0.0))
		}
		r.Exit(interp.None)
	case "%set $":
		return r.setField(c.Arg(1), c.Arg(0))
	case "%set NF":
		return r.setFieldCount(c.Arg(0))
	case "%element":
		return r.element(c.Arg(0), text(c.Arg(1)))
	case "%set element":
		return r.setElement(c.Arg(0), text(c.Arg(1)), c.Arg(2))
	case "%delete":
		r.setElement(c.Arg(0), text(c.Arg(1)), absent{})
	case "%clear":
		r.fill(c.Arg(0), 0, nil)
	case "%keys":
		return r.keys(c.Arg(0))
	default:
		return r.builtin(name, c)
	}
	return nil
}

func (r *runner) builtin(name string, c *interp.Call) value {
	switch name {
	case "system":
		return r.shell(interp.Command{Via: name, Line: text(c.Arg(0))})
	case "close":
		return r.close(text(c.Arg(0)))
	case "fflush":
		return 0.0
	case "sprintf", "%sprintf":
		return r.sprintf(c)
	case "split":
		return r.split(c)
	case "match":
		return r.match(c)
	case "sub", "gsub":
		result, count := r.substitute(c, text(c.Arg(2)), integer(name == "sub"), false)
		r.set("%result", result)
		return count
	}
	if !known(c.List...) {
		return r.unmodelled(c)
	}
	r.c.SpendOn(text(c.Arg(0)))
	return r.pureBuiltin(name, c)
}

// pureBuiltin evaluates a function of known arguments.
func (r *runner) pureBuiltin(name string, c *interp.Call) value {
	s := text(c.Arg(0))
	switch name {
	case "length":
		if a, exact := r.exact(c.Arg(0)); exact {
			return r.Len(r.keys(a))
		} else if a != nil {
			return r.unknownKey(a)
		}
		return interp.Int(len(s))
	case "substr":
		s = s[min(max(integer(c.Arg(1)), 1)-1, len(s)):]
		if c.Arg(2) == nil {
			return s
		}
		return s[:min(max(integer(c.Arg(2)), 0), len(s))]
	case "gensub":
		nth := max(integer(c.Arg(2)), 1)
		if strings.HasPrefix(strings.ToLower(text(c.Arg(2))), "g") {
			nth = 0
		}
		result, _ := r.substitute(c, text(c.Arg(3)), nth, true)
		return result
	case "index":
		return interp.Int(1 + strings.Index(s, text(c.Arg(1))))
	case "tolower":
		return strings.ToLower(s)
	case "toupper":
		return strings.ToUpper(s)
	case "int":
		return math.Trunc(number(c.Arg(0)))
	}
	return r.unmodelled(c)
}

// unmodelled is a function such as rand, or asort, which rewrites its array.
func (r *runner) unmodelled(c *interp.Call) value {
	for _, arg := range c.List {
		r.setElement(arg, vague, interp.Unknown)
	}
	return interp.Blur(c.List...)
}

func (r *runner) split(c *interp.Call) value {
	separator := c.Arg(2)
	if separator == nil {
		separator = r.setting("FS")
	}
	parts, ok := r.splitText(text(c.Arg(0)), separator)
	if !ok || len(parts) > maxFields {
		r.fill(c.Arg(1), 1, nil)
		return r.unmodelled(c)
	}
	r.fill(c.Arg(1), 1, parts)
	return interp.Int(len(parts))
}
