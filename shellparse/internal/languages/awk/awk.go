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
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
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

// bytesPerStep converts text that is parsed, or searched for all its matches, into steps.
const bytesPerStep = 32

// A runner is the library's side of one run. Whatever differs between paths is in the Machine.
type runner struct {
	*interp.Machine
	c        engine.Context
	globals  *interp.Scope
	sources  *interp.Scope // what is unread of each, as a variable so that a long loop widens it
	operands []string      // those not yet opened
	counters []string      // those of NR and FNR that the program uses
	stdout   output
	outputs  []*output // the others that are open
}

func (p *program) run(c engine.Context, o engine.Options, operands []string) engine.Result {
	r := &runner{c: c, globals: interp.NewScope(""), sources: interp.NewScope("")}
	return interp.Run(c, &interp.Language{Global: r.global, Binary: r.operate}, engine.Source{}, func(m *interp.Machine) {
		r.Machine = m
		r.declare(p.variables)
		r.takeArguments(o, operands)
		r.Isolated(func() { // exit leads to the END rules
			r.EvalTree(tree.Sequence(slices.Concat(p.functions, p.begin)...), r.globals)
			if len(p.rules)+len(p.end) > 0 {
				r.readRecords(p.allRules())
			}
		})
		r.Isolated(func() { r.EvalTree(sequence(p.end), r.globals) })
		for _, open := range r.outputs {
			r.flush(open)
		}
		r.Print(r.content(&r.stdout))
		r.Exit(r.get("%status"))
	})
}

func (p *program) allRules() tree.Node {
	rules := &tree.Breakable{Label: recordLabel, Body: sequence(p.rules)}
	if p.nextInFunction {
		return &tree.Try{Body: rules, Handlers: []tree.Handler{{}}}
	}
	return rules
}

func (r *runner) get(name string) value      { return r.Variable(r.globals, name) }
func (r *runner) set(name string, v value)   { r.Define(r.globals, name, v) }
func (r *runner) setting(name string) string { return text(r.get(name)) }

// declare gives every variable its first value, which a path that does not assign it then keeps.
func (r *runner) declare(variables map[string]bool) {
	for name := range variables {
		r.set(name, newArray())
		if name == "NR" || name == "FNR" {
			r.counters = append(r.counters, name)
		}
	}
	for _, assignment := range [...]string{"FS= ", "OFS= ", "RS=\n", "ORS=\n", "SUBSEP=\034", "NR=0", "FNR=0", "%status=0"} {
		r.preset(assignment)
	}
	if variables["ENVIRON"] {
		for _, name := range r.c.Env.Names() {
			if v, set := r.c.Env.Lookup(name); set {
				r.setElement(r.get("ENVIRON"), name, interp.Map(interp.FromCore(v), func(v value) value { return input(text(v)) }))
			}
		}
	}
	r.setElement(r.get("PROCINFO"), "pid", interp.Int(r.c.Self.PID()))
	r.setElement(r.get("PROCINFO"), "ppid", interp.Int(r.c.Self.PPID()))
}

func (r *runner) takeArguments(o engine.Options, operands []string) {
	r.fill(r.get("ARGV"), 0, append([]string{"awk"}, operands...))
	r.set("ARGC", interp.Int(len(operands)+1))
	if o.Has("F") {
		r.preset("FS=" + o.Value("F"))
	}
	for _, assignment := range o.Values("v") {
		r.preset(assignment)
	}
	r.operands = operands
	if !slices.ContainsFunc(operands, func(operand string) bool { return !isAssignment(operand) }) {
		r.operands = append(slices.Clip(operands), "-")
	}
}

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && isName(name)
}

// preset carries out NAME=VALUE from the command line.
func (r *runner) preset(assignment string) {
	name, given, _ := strings.Cut(assignment, "=")
	r.set(name, input(unescape(given)))
}
