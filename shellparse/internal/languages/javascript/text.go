package javascript

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

const regExpKind = "regexp"

func member(m *machine, receiver value, name string) value {
	if method := promiseMethod(receiver, name); method != nil {
		return function(method)
	}
	switch r := receiver.(type) {
	case string:
		if interp.IsUnknown(r) {
			return methodOfUnknown(r, name)
		} else if name == "length" {
			return m.Len(r)
		}
		return interp.Modelled(textMethod(r, name))
	case *object:
		return containerMember(m, r, name)
	case tree.Null:
		return nil
	}
	if name == "toString" {
		return interp.Returning(m.Text(receiver))
	} else if interp.Callable(receiver) {
		return interp.Modelled(functionMethod(receiver, name))
	}
	return nil
}

// methodOfUnknown takes a value for an array when it is used as one, so that what the callback collects is not lost.
func methodOfUnknown(receiver, name string) value {
	switch name {
	case "forEach", "map", "flatMap":
		return function(callbackMethod(interp.AnyNumberOf(receiver), name))
	case "command":
		return function(declareCommand)
	}
	return nil
}

func functionMethod(f value, name string) func(*call) value {
	switch name {
	case "call":
		return func(c *call) value { return c.Invoke(interp.Bind(f, c.Arg(0)), c.From(1)) }
	case "apply":
		return func(c *call) value {
			var args interp.Args
			args.Spread(c.Elements(c.Arg(1)))
			return c.Invoke(interp.Bind(f, c.Arg(0)), args)
		}
	case "bind":
		return func(bound *call) value {
			return function(func(c *call) value {
				args := interp.Args{List: append(append([]value{}, bound.From(1).List...), c.List...), Open: c.Open}
				return c.Invoke(interp.Bind(f, bound.Arg(0)), args)
			})
		}
	}
	return nil
}

func textMethod(s, name string) func(*call) value {
	const space = " \t\r\n"
	switch name {
	case "trim":
		return func(*call) value { return strings.Trim(s, space) }
	case "trimEnd":
		return func(*call) value { return strings.TrimRight(s, space) }
	case "trimStart":
		return func(*call) value { return strings.TrimLeft(s, space) }
	case "toLowerCase":
		return func(*call) value { return strings.ToLower(s) }
	case "toUpperCase":
		return func(*call) value { return strings.ToUpper(s) }
	case "toString":
		return func(c *call) value { return interp.Encode(s, c.Str(0)) }
	case "includes":
		return func(c *call) value { return interp.Bool(interp.Contains(s, c.Str(0))) }
	case "startsWith":
		return func(c *call) value { return interp.Bool(interp.HasPrefix(s, c.Str(0))) }
	case "endsWith":
		return func(c *call) value { return interp.Bool(interp.HasSuffix(s, c.Str(0))) }
	case "indexOf":
		return func(c *call) value { return interp.Find(s, c.Str(0), strings.Index) }
	case "lastIndexOf":
		return func(c *call) value { return interp.Find(s, c.Str(0), strings.LastIndex) }
	case "slice", "substring":
		return func(c *call) value { return c.Slice(s, c.Arg(0), c.Arg(1)) }
	case "split":
		return func(c *call) value {
			if pattern, ok := patternOf(c.Arg(0)); ok {
				return c.Slice(c.SplitAt(pattern, s, -1), nil, c.Arg(1))
			}
			return c.Slice(interp.Split(s, c.Text(c.Arg(0)), -1), nil, c.Arg(1))
		}
	case "replace", "replaceAll":
		return func(c *call) value { return replace(c, s, name == "replaceAll") }
	case "match", "matchAll":
		return func(c *call) value { return match(c, s, name == "matchAll") }
	}
	return nil
}

func newRegExp(pattern interp.Pattern) value {
	return &native{Kind: regExpKind, Data: pattern.Source, Get: func(name string) value {
		switch name {
		case "flags":
			return pattern.Flags
		case "test":
			return function(func(c *call) value {
				return interp.Bool(c.Truth(c.Search(pattern, c.Text(c.Arg(0)), func(interp.Match) value { return true })))
			})
		case "exec":
			return function(func(c *call) value {
				if strings.Contains(pattern.Flags, "g") { // each call gives the next match, and at last null
					return interp.Join(interp.AnyOf(c.Items(c.SearchAll(pattern, c.Str(0), matchArray(c.Machine)))), interp.None)
				}
				return c.Search(pattern, c.Str(0), matchArray(c.Machine))
			})
		}
		return nil
	}}
}

func patternOf(v value) (interp.Pattern, bool) {
	re := interp.Is(v, regExpKind)
	if re == nil {
		return interp.Pattern{}, false
	}
	return interp.Pattern{Source: re.Data.(string), Flags: re.Get("flags").(string)}, true
}

// matchArray is a match as exec returns it.
func matchArray(m *machine) func(interp.Match) value {
	return func(match interp.Match) value {
		list := interp.NewList(match.Groups...)
		m.SetState(list, "groups", interp.Module(match.Named))
		return list
	}
}

func match(c *call, s string, all bool) value {
	pattern, ok := patternOf(c.Arg(0))
	if !ok {
		pattern.Source = c.Str(0)
	}
	switch {
	case all:
		return c.SearchAll(pattern, s, matchArray(c.Machine))
	case !strings.Contains(pattern.Flags, "g"):
		return c.Search(pattern, s, matchArray(c.Machine))
	}
	found := c.SearchAll(pattern, s, func(match interp.Match) value { return match.Groups[0] })
	if len(c.Items(found)) == 0 {
		return interp.None
	}
	return found
}

func replace(c *call, s string, all bool) value {
	pattern, ok := patternOf(c.Arg(0))
	if !ok {
		pattern.Source = interp.QuotePattern(c.Str(0))
	}
	count := 1
	if all || strings.Contains(pattern.Flags, "g") {
		count = -1
	}
	return c.Substitute(pattern, s, count, func(match interp.Match) string {
		if interp.Callable(c.Arg(1)) {
			return c.Text(c.Call(c.Arg(1), match.Groups...))
		}
		return match.Expand(c.Text(cmp.Or[value](c.Arg(1), "")), '$')
	})
}
