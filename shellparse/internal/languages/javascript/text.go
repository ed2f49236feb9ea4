package javascript

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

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
		return interp.Modelled(textMethod(r, name), loose.Bound(r, loose.TextFunction(name)))
	case *object:
		return containerMember(m, r, name)
	case tree.Null:
		return nil
	case *interp.Func:
		if name == "prototype" {
			return prototype(m, r)
		}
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

// prototype holds the methods of a plain function's instances. It goes by name, since binding a function copies it.
func prototype(m *machine, f *interp.Func) value {
	return m.Once("prototype "+f.Name(), func() value { return interp.NewRecord() })
}

// constructor is a value as `new` calls it.
func constructor(outer *call) value {
	f, plain := outer.Arg(0).(*interp.Func)
	if !plain {
		return outer.Arg(0)
	}
	return function(func(c *call) value {
		instance := interp.NewObject(tree.Record, c.Entries(prototype(c.Machine, f)))
		instance.Tag = f.Name() + " instance" // which may have further methods from elsewhere
		if result := c.Invoke(interp.Bind(f, instance), c.Args); result != interp.None {
			return result
		}
		return instance
	})
}

func functionMethod(f value, name string) func(*call) value {
	return interp.Library{
		{"call", func(c *call) value { return c.Invoke(interp.Bind(f, c.Arg(0)), c.From(1)) }},
		{"apply", func(c *call) value {
			var args interp.Args
			args.Spread(c.Elements(c.Arg(1)))
			return c.Invoke(interp.Bind(f, c.Arg(0)), args)
		}},
		{"bind", func(c *call) value { return interp.Partial(interp.Bind(f, c.Arg(0)), c.From(1)) }},
	}.Find(name)
}

func textMethod(s, name string) func(*call) value {
	return interp.Library{
		{"toString", func(c *call) value { return interp.Encode(s, c.Str(0)) }},
		{"includes", func(c *call) value { return interp.Bool(interp.Contains(s, c.Str(0))) }},
		{"slice,substring", func(c *call) value { return c.Slice(s, c.Arg(0), c.Arg(1)) }},
		{"split", func(c *call) value {
			if loose.IsPattern(c.Arg(0)) {
				return c.Slice(c.SplitAt(loose.PatternOf(c, c.Arg(0)), s, -1), nil, c.Arg(1))
			}
			return c.Slice(interp.Split(s, c.Text(c.Arg(0)), -1), nil, c.Arg(1))
		}},
		{"replace,replaceAll", func(c *call) value { return replace(c, s, name == "replaceAll") }},
		{"match,matchAll", func(c *call) value { return match(c, s, name == "matchAll") }},
	}.Find(name)
}

func newRegExp(pattern interp.Pattern) value {
	re := loose.NewPattern(pattern)
	re.Get = interp.Library{
		{"test", func(c *call) value {
			return interp.Bool(c.Truth(c.Search(pattern, c.Text(c.Arg(0)), matchArray(c.Machine))))
		}},
		{"exec", func(c *call) value {
			if strings.Contains(pattern.Flags, "g") { // each call gives the next match, and at last null
				return interp.Join(interp.AnyOf(c.Items(c.SearchAll(pattern, c.Str(0), matchArray(c.Machine)))), interp.None)
			}
			return c.Search(pattern, c.Str(0), matchArray(c.Machine))
		}},
	}.Function
	return re
}

// matchArray is a match as exec returns it.
func matchArray(m *machine) func(interp.Match) value {
	return func(match interp.Match) value {
		list := interp.NewList(match.Groups...)
		m.SetState(list, "groups", interp.Module(match.Group))
		return list
	}
}

func match(c *call, s string, all bool) value {
	pattern := loose.PatternOf(c, c.Arg(0))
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
	pattern := loose.Sought(c, c.Arg(0))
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
