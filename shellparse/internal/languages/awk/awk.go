// Package awk interprets awk programs, over input that may be partly unknown.
//
// Known input gives what POSIX awk prints, with gawk's gensub and three-argument
// match. For an unknown record every action that may run is evaluated with unknown
// fields, so the commands that it starts with system, print and getline are still found.
package awk

import (
	"regexp"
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
	if o.Invalid != "" && len(operands) == 0 && source == "" || o.Has("W") && source == "" {
		return engine.Unmodelled()
	}
	shellsOut, inPlace := strings.Contains(source, "system") || strings.Contains(source, "|"), o.Value("i") == "inplace"
	if c.Unread && !shellsOut && !inPlace && !strings.Contains(source, ">") && !strings.Contains(source, "exit") {
		return engine.Unmodelled()
	}
	c.Spend(len(source) / 32)
	parsed, err := parse(source)
	switch {
	case err != nil && shellsOut:
		return c.Unparsed(engine.Source{Dialect: "awk program", Text: source}, err)
	case err != nil:
		return engine.Result{Out: engine.Text(engine.UnknownFrom(source, c.Stdin.ReadAll())), Status: engine.Undecided}
	case inPlace:
		for _, file := range operands {
			c.WriteFile(file, newInterpreter(c.Captured(), parsed, o, []string{file}).run().Out)
		}
		return engine.Exit(engine.Undecided)
	case len(o.Values("f")) == 1 && !o.Has("e"): // so that its effects count as the file's
		return c.Include(engine.Source{}, o.Value("f"), func(c engine.Context, _ engine.Source) engine.Result {
			return newInterpreter(c, parsed, o, operands).run()
		})
	}
	return newInterpreter(c.Context, parsed, o, operands).run()
}

func newInterpreter(c engine.Context, parsed *program, o engine.Options, operands []string) *interpreter {
	in := &interpreter{
		program: parsed, c: c, allowance: c.Allowance(), globals: map[string]*cell{}, patterns: map[string]*regexp.Regexp{},
		calledLate: map[string]bool{},
		inRange:    slices.Repeat([]engine.Status{engine.Failure}, len(parsed.rules)),
		streams:    streams{operands: operands, sources: map[string]*string{}},
	}
	for _, assignment := range [...]string{"FS= ", "OFS= ", "RS=\n", "ORS=\n", "SUBSEP=\034", "NR=0", "FNR=0"} {
		in.preset(assignment)
	}
	in.fill(in.array("ARGV"), operands)
	in.array("ARGV").cells["0"] = &cell{value: text("awk")}
	in.global("ARGC").value = integer(len(operands) + 1)
	if o.Has("F") {
		in.preset("FS=" + o.Value("F"))
	}
	for _, assignment := range o.Values("v") {
		in.preset(assignment)
	}
	if !slices.ContainsFunc(operands, func(operand string) bool { return !isAssignment(operand) }) {
		in.operands = append(slices.Clip(operands), "-")
	}
	return in
}

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && name != "" && strings.Trim(name, nameLetters) == ""
}

// preset carries out NAME=VALUE from the command line, and reports whether the word had that form.
func (in *interpreter) preset(word string) bool {
	if !isAssignment(word) {
		return false
	}
	name, given, _ := strings.Cut(word, "=")
	in.set(in.global(name), input(unescape(given)))
	return true
}
