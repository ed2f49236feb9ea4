package python

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// usageError is argparse's exit status.
const usageError = 2.0

// An argumentParser is argparse's. Arguments added on any path count on all.
type argumentParser struct {
	m          *machine
	arguments  []*argument
	defaults   []item
	subparsers map[string]*argumentParser
	commandKey string
	noHelp     bool
}

type argument struct {
	flags               []string // none for a positional argument
	dest, action, nargs string
	options             interp.Args
}

func argparseMember(m *machine, name string) value {
	switch name {
	case "ArgumentParser":
		return function(func(c *call) value { return newParser(c).value() })
	case "REMAINDER":
		return "..."
	case "BooleanOptionalAction":
		return name
	case "Namespace":
		return function(func(c *call) value { return interp.NewObject(tree.Record, c.Named) })
	}
	return nil
}

func newParser(c *call) *argumentParser {
	p := &argumentParser{m: c.Machine, noHelp: c.Arg(-1, "add_help") == false}
	for _, parent := range c.Elements(c.Arg(-1, "parents")) {
		if inherited, ok := c.FindAttr(parent.Value, "%parser").(*argumentParser); ok {
			c.Context().Spend(len(inherited.arguments) * (1 + len(p.arguments)))
			own := func(a *argument) bool { return slices.Contains(p.arguments, a) }
			p.arguments = append(p.arguments, slices.DeleteFunc(slices.Clone(inherited.arguments), own)...)
		}
	}
	return p
}

func (p *argumentParser) value() value {
	return &native{Get: func(name string) value {
		if name == "%parser" {
			return p
		}
		return interp.Modelled(p.method(name))
	}}
}

func (p *argumentParser) method(name string) func(*call) value {
	return interp.Library{
		{"add_argument", interp.Action(p.add)},
		{"add_argument_group,add_mutually_exclusive_group", func(*call) value { return p.value() }},
		{"add_subparsers", func(c *call) value {
			p.commandKey, p.subparsers = c.Str(-1, "dest"), map[string]*argumentParser{}
			return p.value()
		}},
		{"add_parser", func(c *call) value {
			sub := newParser(c)
			for _, name := range append(interp.Words(c.Arg(0, "name")), c.Elements(c.Arg(-1, "aliases"))...) {
				if p.subparsers != nil {
					p.subparsers[c.Text(name.Value)] = sub
				}
			}
			return sub.value()
		}},
		{"set_defaults", interp.Action(func(c *call) { p.defaults = append(p.defaults, c.Named...) })},
		{"parse_args,parse_intermixed_args", p.parse},
		{"parse_known_args", func(c *call) value { return interp.Pair(p.parse(c), interp.AnyNumberOf(unknown)) }},
		{"error,exit", func(c *call) value { return c.Exit(usageError) }},
		{"print_help,print_usage", func(*call) value { return nil }},
	}.Find(name)
}

func (p *argumentParser) add(c *call) {
	a := &argument{dest: c.Str(-1, "dest"), action: c.Str(-1, "action"), nargs: c.Str(-1, "nargs"), options: interp.Args{Named: c.Named}}
	name := c.Str(0)
	if strings.HasPrefix(name, "-") {
		a.flags = c.Texts()
		if at := slices.IndexFunc(a.flags, func(flag string) bool { return strings.HasPrefix(flag, "--") }); at >= 0 {
			name = a.flags[at]
		}
		name = strings.ReplaceAll(strings.TrimLeft(name, "-"), "-", "_")
	}
	a.dest = cmp.Or(a.dest, name)
	p.arguments = append(p.arguments, a)
}

func (p *argumentParser) parse(c *call) value {
	given := arguments(p.m)
	if list := c.Arg(0, "args"); !interp.IsNone(list) {
		given = c.Elements(list)
	}
	words := make([]string, len(given))
	for i, word := range given {
		words[i] = c.Text(word.Value)
	}
	namespace := interp.NewRecord()
	p.fill(namespace, words)
	return namespace
}

func (p *argumentParser) setDefaults(namespace *object) {
	for _, a := range p.arguments {
		initial := a.options.Arg(-1, "default")
		if text, ok := initial.(string); ok {
			initial = p.convert(a, text)
		} else if initial == nil && (a.action == "store_true" || a.action == "store_false") {
			initial = a.action == "store_false"
		}
		if present, _ := p.m.Lookup(namespace, a.dest); present == nil || initial != nil {
			p.m.Put(namespace, a.dest, cmp.Or(initial, interp.None))
		}
	}
	if p.commandKey != "" {
		p.m.Put(namespace, p.commandKey, interp.None)
	}
	p.m.Update(namespace, interp.NewObject(tree.Record, p.defaults))
}

func (p *argumentParser) fill(namespace *object, words []string) {
	p.setDefaults(namespace)
	positional := slices.DeleteFunc(slices.Clone(p.arguments), func(a *argument) bool { return a.flags != nil })
	for len(words) > 0 {
		p.m.Context().Spend(1 + len(p.arguments)/engine.MaxAlternatives)
		switch word := words[0]; {
		case word == "--":
			words = words[1:]
		case isFlag(word) && (len(positional) == 0 || positional[0].nargs != "..."):
			words = p.option(namespace, words)
		case len(positional) > 0:
			words, positional = p.store(namespace, positional[0], words, len(positional)-1), positional[1:]
		case p.subparsers != nil:
			p.command(namespace, words)
			return
		default:
			words = words[1:]
		}
	}
	for _, a := range positional {
		if a.nargs == "*" || a.nargs == "..." {
			p.m.Put(namespace, a.dest, cmp.Or[value](a.options.Arg(-1, "default"), interp.Array(nil)))
		} else if a.nargs != "?" && engine.Known(a.dest) {
			p.m.Exit(usageError)
		}
	}
}

func isFlag(word string) bool {
	_, isNumber := interp.ParseNumber(word)
	return len(word) > 1 && word[0] == '-' && !isNumber && !strings.Contains(word, " ")
}

func (p *argumentParser) command(namespace *object, words []string) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(p.subparsers)), func(name string) bool { return !p.m.Equal(name, words[0]).MaySucceed() })
	if len(names) == 0 {
		p.m.Exit(usageError)
	}
	p.m.Paths(len(names), func(i int) value {
		p.m.Put(namespace, p.commandKey, names[i])
		p.subparsers[names[i]].fill(namespace, words[1:])
		return nil
	})
}

func (p *argumentParser) find(flag string) (found *argument) {
	for _, a := range p.arguments {
		for _, candidate := range a.flags {
			if candidate == flag || a.action == "BooleanOptionalAction" && flag == "--no"+candidate[1:] {
				return a
			} else if strings.HasPrefix(flag, "--") && strings.HasPrefix(candidate, flag) {
				found = a
			}
		}
	}
	return found
}

func (p *argumentParser) option(namespace *object, words []string) (rest []string) {
	flag, attached, hasValue := strings.Cut(words[0], "=")
	a, rest := p.find(flag), words[1:]
	if a == nil && len(words[0]) > 2 && words[0][1] != '-' {
		flag, attached, hasValue = words[0][:2], words[0][2:], true
		a = p.find(flag)
	}
	if a == nil {
		if (flag == "-h" || flag == "--help") && !p.noHelp {
			p.m.Exit(0.0)
		}
		return rest
	}
	if constant := a.constant(flag); constant != nil {
		if p.m.Put(namespace, a.dest, constant); a.action == "version" {
			p.m.Exit(0.0)
		}
		if hasValue && len(flag) == len("-x") {
			return append([]string{"-" + attached}, rest...)
		}
		return rest
	}
	if hasValue {
		p.store(namespace, a, []string{attached}, 0)
		return rest
	}
	return p.store(namespace, a, rest, 0)
}

// constant is what an option without a value stores, or nil if it takes one.
func (a *argument) constant(flag string) value {
	switch a.action {
	case "store_true", "store_false":
		return a.action == "store_true"
	case "BooleanOptionalAction":
		return !strings.HasPrefix(flag, "--no-")
	case "store_const":
		return cmp.Or[value](a.options.Arg(-1, "const"), unknown)
	case "count", "version", "append_const":
		return unknown
	}
	return nil
}

// store takes an argument's words, leaving some for the positional arguments after it.
func (p *argumentParser) store(namespace *object, a *argument, words []string, leave int) (rest []string) {
	available := len(words)
	if at := slices.IndexFunc(words, isFlag); at >= 0 && a.nargs != "..." {
		available = at
	}
	taken := min(1, available)
	var stored value
	if a.nargs != "" && a.nargs != "?" {
		if taken = max(taken, available-leave); count(interp.Numeric(a.nargs)) >= 0 {
			taken = min(available, count(interp.Numeric(a.nargs)))
		}
		stored = interp.Array(interp.Transform(interp.Words(words[:taken]...), func(i *item) { i.Value = p.convert(a, p.m.Text(i.Value)) }))
	} else if stored = cmp.Or(a.options.Arg(-1, "const"), interp.None); taken == 1 {
		stored = p.convert(a, words[0])
		if choices := a.options.Arg(-1, "choices"); choices != nil && p.m.Has(choices, stored) == engine.Failure {
			p.m.Exit(usageError)
		}
	}
	if a.action == "append" {
		stored = interp.Array(append(p.m.Elements(p.m.Attr(namespace, a.dest)), item{Value: stored}))
	}
	p.m.Put(namespace, a.dest, stored)
	return words[taken:]
}

func (p *argumentParser) convert(a *argument, word string) value {
	if converter := a.options.Arg(-1, "type"); converter != nil {
		return p.m.Call(converter, word)
	}
	return word
}
