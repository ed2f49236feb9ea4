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
	return r.Once(name, func() value { return interp.Modelled(r.function(name), r.pureFunction(name)) })
}

func (r *runner) function(name string) func(*call) value {
	return interp.Library{
		{"%print", interp.Action(r.print)},
		{"%getline", r.getline},
		{"%nextfile", interp.Action(func(*call) { r.open(mainInput, "") })},
		{"%exit", func(c *call) value {
			if c.Arg(0) != nil {
				r.set("%status", r.Binary("+", c.Arg(0), 0.0))
			}
			return r.Exit(interp.None)
		}},
		{"%set $", func(c *call) value { return r.setField(c.Arg(1), c.Arg(0)) }},
		{"%set NF", func(c *call) value { return r.setFieldCount(c.Arg(0)) }},
		{"%element", func(c *call) value { return r.element(c.Arg(0), text(c.Arg(1))) }},
		{"%set element", func(c *call) value { return r.setElement(c.Arg(0), text(c.Arg(1)), c.Arg(2)) }},
		{"%delete", interp.Action(func(c *call) { r.setElement(c.Arg(0), text(c.Arg(1)), absent{}) })},
		{"%clear", interp.Action(func(c *call) { r.fill(c.Arg(0), 0, nil) })},
		{"%keys", func(c *call) value { return r.keys(c.Arg(0)) }},
		{"system", func(c *call) value { return r.shell(interp.Command{Via: name, Line: text(c.Arg(0))}) }},
		{"close", func(c *call) value { return r.close(text(c.Arg(0))) }},
		{"fflush", interp.Returning(0.0).Call},
		{"sprintf,%sprintf", r.sprintf},
		{"split", r.split},
		{"match", r.match},
		{"sub,gsub", func(c *call) value {
			result, count := r.substitute(c, text(c.Arg(2)), integer(name == "sub"), false)
			r.set("%result", result)
			return count
		}},
	}.Find(name)
}

// pureFunction finds one whose result is unknown if any argument is.
func (r *runner) pureFunction(name string) func(*call) value {
	body := interp.Library{
		{"length", func(c *call) value {
			if a, exact := r.exact(c.Arg(0)); exact {
				return r.Len(r.keys(a))
			} else if a != nil {
				return r.unknownKey(a)
			}
			return interp.Int(len(text(c.Arg(0))))
		}},
		{"substr", func(c *call) value {
			s := text(c.Arg(0))
			s = s[min(max(integer(c.Arg(1)), 1)-1, len(s)):]
			if c.Arg(2) == nil {
				return s
			}
			return s[:min(max(integer(c.Arg(2)), 0), len(s))]
		}},
		{"gensub", func(c *call) value {
			nth := max(integer(c.Arg(2)), 1)
			if strings.HasPrefix(strings.ToLower(text(c.Arg(2))), "g") {
				nth = 0
			}
			result, _ := r.substitute(c, text(c.Arg(3)), nth, true)
			return result
		}},
		{"index", func(c *call) value { return interp.Int(1 + strings.Index(text(c.Arg(0)), text(c.Arg(1)))) }},
		{"tolower", func(c *call) value { return strings.ToLower(text(c.Arg(0))) }},
		{"toupper", func(c *call) value { return strings.ToUpper(text(c.Arg(0))) }},
		{"int", func(c *call) value { return math.Trunc(number(c.Arg(0))) }},
	}.Find(name)
	return func(c *call) value {
		if body == nil || !known(c.List...) {
			return r.unmodelled(c)
		}
		r.c.SpendOn(text(c.Arg(0)))
		return body(c)
	}
}

// unmodelled is a function such as rand, or asort, which rewrites its array.
func (r *runner) unmodelled(c *call) value {
	for _, arg := range c.List {
		r.setElement(arg, vague, interp.Unknown)
	}
	return interp.Blur(c.List...)
}

func (r *runner) split(c *call) value {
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
