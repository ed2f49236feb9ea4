package engine

import (
	"cmp"
	"slices"
	"strings"
)

// An Option is one option as it was given.
type Option struct {
	Name  string // its first name in the grammar
	Value string
}

// Options is a parsed command line.
type Options struct {
	List     []Option
	Operands []string

	// Invalid is the first option that the grammar lacks, or that misses its value. Parsing goes on past it.
	Invalid string
	// Lacked is the first option that the grammar lacks.
	Lacked string
	// Inert says that an option was given with which the program does nothing that is modelled.
	Inert bool
}

// ParseOptions reads args as getopt_long does. A grammar lists options between
// spaces, each with its names between commas and then "=" if it takes a value,
// or "=?" if it may have one attached: "f,full signal= color=?". One that starts with "!" is inert.
// A long name may be abbreviated. Options may follow operands, unless the grammar starts with "+ ".
func ParseOptions(args []string, grammar string) Options {
	var o Options
	grammar, inOrder := strings.CutPrefix(grammar, "+ ")
	for len(args) > 0 {
		arg := args[0]
		switch {
		case arg == "--":
			o.Operands = append(o.Operands, args[1:]...)
			return o
		case len(arg) < 2 || arg[0] != '-':
			if inOrder {
				o.Operands = args
				return o
			}
			o.Operands, args = append(o.Operands, arg), args[1:]
		case arg[1] == '-':
			args = o.parseLong(arg, args[1:], grammar)
		default:
			args = o.parseCluster(arg, args[1:], grammar)
		}
	}
	return o
}

func (o *Options) parseLong(arg string, rest []string, grammar string) []string {
	given, value, attached := strings.Cut(arg[2:], "=")
	name, takes := o.find(grammar, given, true)
	if takes == "=" && !attached {
		return o.takeValue(name, arg, rest)
	}
	o.add(name, value, arg)
	return rest
}

func (o *Options) parseCluster(arg string, rest []string, grammar string) []string {
	for i := 1; i < len(arg); i++ {
		name, takes := o.find(grammar, arg[i:i+1], false)
		switch {
		case takes == "=" && i == len(arg)-1:
			return o.takeValue(name, arg, rest)
		case takes != "":
			o.add(name, arg[i+1:], arg)
			return rest
		}
		o.add(name, "", arg)
	}
	return rest
}

func (o *Options) takeValue(name, arg string, rest []string) []string {
	if len(rest) == 0 {
		o.Invalid = cmp.Or(o.Invalid, arg)
		return nil
	}
	o.add(name, rest[0], arg)
	return rest[1:]
}

func (o *Options) add(name, value, arg string) {
	if name != "" {
		o.List = append(o.List, Option{name, value})
		return
	}
	o.Invalid = cmp.Or(o.Invalid, arg)
	o.Lacked = cmp.Or(o.Lacked, arg)
}

// find returns an option's first name, or "" if there is no such option, and its suffix in the grammar.
func (o *Options) find(grammar, given string, long bool) (name, takes string) {
	abbreviated, abbreviatesInert := 0, false
	for spec := range strings.FieldsSeq(grammar) {
		spec, inert := strings.CutPrefix(spec, "!")
		names := cmp.Or(strings.TrimRight(spec, "=?"), "?")
		first, _, _ := strings.Cut(names, ",")
		for candidate := range strings.SplitSeq(names, ",") {
			switch {
			case long != (len(candidate) > 1):
			case candidate == given:
				o.Inert = o.Inert || inert
				return first, spec[len(names):]
			case long && given != "" && strings.HasPrefix(candidate, given) && name != first:
				name, takes = first, spec[len(names):]
				abbreviatesInert = inert
				abbreviated++
			}
		}
	}
	if abbreviated != 1 {
		return "", ""
	}
	o.Inert = o.Inert || abbreviatesInert
	return name, takes
}

// Then adds the options that follow a subcommand to those that came before it. The operands are those that follow.
func (o Options) Then(args []string, grammar string) Options {
	later := ParseOptions(args, grammar)
	later.List = append(o.List, later.List...)
	later.Inert = later.Inert || o.Inert
	return later
}

// Has reports whether any of the options was given.
func (o Options) Has(names ...string) bool {
	return slices.ContainsFunc(o.List, func(option Option) bool { return slices.Contains(names, option.Name) })
}

// Value returns the last value given for an option, or "".
func (o Options) Value(name string) string { return o.ValueOr(name, "") }

// ValueOr is Value with a default for an option that was not given.
func (o Options) ValueOr(name, fallback string) string {
	for _, option := range slices.Backward(o.List) {
		if option.Name == name {
			return option.Value
		}
	}
	return fallback
}

// Values returns every value given for an option.
func (o Options) Values(name string) []string {
	var values []string
	for _, option := range o.List {
		if option.Name == name {
			values = append(values, option.Value)
		}
	}
	return values
}

// Script joins the -e options and the -f files of sed or awk. If there are none, the first operand is the script.
func (o Options) Script(read func(file string) (Value, Status)) (script string, operands []string) {
	var pieces []string
	for _, option := range o.List {
		switch option.Name {
		case "e":
			pieces = append(pieces, option.Value)
		case "f":
			content, _ := read(option.Value)
			pieces = append(pieces, content.Flat())
		}
	}
	if len(pieces) == 0 && len(o.Operands) > 0 {
		return o.Operands[0], o.Operands[1:]
	}
	return strings.Join(pieces, "\n"), o.Operands
}
