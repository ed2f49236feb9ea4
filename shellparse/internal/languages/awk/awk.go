// Package awk is the front end for awk: it lowers a program to the shared tree, and supplies its library.
//
// Known input gives what POSIX awk prints, with gawk's gensub and three-argument
// match. A line with an unknown part stands for any number of unknown records, so
// the commands that they may start with system, print and getline are still found.
package awk

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const grammar = "+ F,field-separator= v,assign= f,file= e,source= i,include= W= posix traditional re-interval b,characters-as-bytes"

// Lookup returns the model of an awk, or nil.
func Lookup(name string) engine.Program {
	switch name {
	case "awk", "gawk", "mawk", "nawk", "original-awk":
		return awk
	}
	return nil
}

func awk(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, grammar)
	source, operands := o.Script(c.ReadFile)
	inPlace := o.Value("i") == "inplace"
	onlyPrints := !inPlace && !strings.ContainsAny(source, "|>") && !strings.Contains(source, "system") && !strings.Contains(source, "exit")
	if c.Unread && onlyPrints || source == "" && (o.Has("W") || o.Invalid != "") {
		return engine.Unmodelled()
	}
	evaluate := func(c engine.Context, _ engine.Source) engine.Result {
		text := engine.Source{Dialect: "awk program", Text: source}
		parsed, err := engine.Parsed(c, text, func() (*program, error) { return parse(source) })
		if err != nil {
			return c.Unparsed(text, err)
		}
		if !inPlace {
			return parsed.run(c, o, operands)
		}
		for _, file := range operands {
			c.WriteFile(file, parsed.run(c.Captured(), o, []string{file}).Out)
		}
		return engine.Exit(engine.Undecided)
	}
	if len(o.Values("f")) == 1 && !o.Has("e") { // so that its effects count as the file's
		return c.Include(engine.Source{}, o.Value("f"), evaluate)
	}
	given := append([]string{c.Stdin.Rest()}, c.Args...)
	inner, args, skipped := engine.Admit(c.Context, engine.Callee[string]{Body: source, Name: c.Name, Args: given, Same: engine.Equal[string]})
	if skipped == "" && slices.Equal(args, given) {
		return evaluate(inner, engine.Source{})
	}
	if !onlyPrints {
		c.NeedsToRun(engine.Dropped)
	}
	return engine.Skipped(engine.Dropped)
}
