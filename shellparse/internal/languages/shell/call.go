package shell

import (
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// An invocation is a simple command after expansion.
type invocation struct {
	argv      []string
	temporary map[string]variable // the assignments before it
	status    engine.Status       // if it has no words
	failed    bool
	unmatched bool
}

func (s *shell) simple(c engine.Context, call *syntax.CallExpr, final bool) {
	invocations := expandAll(s, c, func(e *expander) invocation {
		e.noGlob = len(call.Args) > 0 && call.Args[0].Lit() == "noglob"
		in, mark := invocation{argv: e.fields(call.Args)}, s.vars.Mark()
		for _, a := range call.Assigns {
			if e.assign(a); len(in.argv) > 0 && a.Name != nil {
				s.mark(a.Name.Value, exported)
			}
		}
		if len(in.argv) > 0 {
			in.temporary = s.vars.Changes(mark)
			s.vars.Rewind(mark)
		}
		in.status = e.lastExit
		in.failed = e.failed
		in.unmatched = e.unmatched
		return in
	})
	each(s, c, invocations, func(in invocation) {
		switch {
		case in.failed:
			s.status = engine.Failure
			s.failExpansion(c, call)
		case in.unmatched:
			s.status = engine.Failure
		case len(in.argv) == 0:
			s.status = in.status
		default:
			s.withVariables(in.temporary, func() { s.invoke(c, call.Args[0], in.argv, final) })
		}
		if c.Typed() {
			s.blameFile()
		}
	})
}

// failExpansion ends a shell on ${unset:?}. An interactive one only gives up the line.
func (s *shell) failExpansion(c engine.Context, call *syntax.CallExpr) {
	if shell := c.Persistent(); shell == nil || !shell.Interactive {
		s.endShell(c, engine.ByExit, s.sourceOf(call))
		s.leave(c)
	}
}

func (s *shell) withVariables(temporary map[string]variable, evaluate func()) {
	for name, v := range temporary {
		temporary[name] = s.get(name)
		s.vars.Set(name, v)
	}
	evaluate()
	for name, v := range temporary {
		s.vars.Set(name, v)
	}
}

// invoke runs a command by its name: as an alias, a function, a builtin or a program.
func (s *shell) invoke(c engine.Context, first *syntax.Word, argv []string, final bool) {
	name := argv[0]
	alias := s.get(aliasesKey + name)
	if !alias.mayBeSet() || first.Lit() != name || slices.Contains(s.expanding, name) {
		s.invokeUnaliased(c, argv, final)
		return
	}
	bindings := alias.bindings
	if s.dialect == model.Bash && !s.option("expand_aliases") { // a runtime may have turned it on
		bindings = append(slices.Clip(bindings), binding{})
	}
	each(s, c, bindings, func(b binding) {
		// A line is read whole before any of it runs.
		if len(b.values) == 0 || slices.Contains(b.values[1:], s.lineID(c)) {
			s.invokeUnaliased(c, argv, final)
			return
		}
		s.expanding = append(s.expanding, name)
		s.eval(c.Via("alias "+name), b.first()+" "+engine.Join(argv[1:]))
		s.expanding = s.expanding[:len(s.expanding)-1]
	})
}

func (s *shell) lineID(c engine.Context) string {
	return strconv.Itoa(len(s.text)) + ":" + strconv.Itoa(c.Line())
}

func (s *shell) invokeUnaliased(c engine.Context, argv []string, final bool) {
	s.importFunction(c, argv[0])
	each(s, c, s.get(functionsKey+argv[0]).bindings, func(b binding) {
		if b.function != nil {
			s.call(c, b.function, argv)
		} else {
			s.builtinOrProgram(c, argv, final)
		}
	})
}

func (s *shell) builtinOrProgram(c engine.Context, argv []string, final bool) {
	if s.builtin(c, argv, final) {
		return
	}
	if !final || len(s.trapNames) > 0 {
		s.finish(c, c.Run(argv))
		return
	}
	input, asked := c.Stdin.Rest(), c.Self.ParentAsked()
	result := c.Exec().Run(argv)
	// A sweep that spares its own parent spares the runtime only if the shell really was replaced.
	// Bash starts its last command as a child if it is redirected, and some runtimes have more to run after it.
	if c.Self.ParentAsked() > asked && (s.redirecting > 0 || c.ShellStays()) {
		result = result.Or(c.WithStdin(input).Run(argv))
	}
	s.finish(c, result)
}
