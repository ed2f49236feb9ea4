package awk

import (
	"regexp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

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
	patterns map[patternKey]*regexp.Regexp
}

func (p *program) run(c engine.Context, o engine.Options, operands []string) engine.Result {
	r := &runner{c: c, globals: interp.NewScope(""), sources: interp.NewScope(""), patterns: map[patternKey]*regexp.Regexp{}}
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
