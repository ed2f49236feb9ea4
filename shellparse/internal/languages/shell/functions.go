package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

type function struct {
	body       *syntax.Stmt
	home       engine.Home
	text, file string // as in shell, where it was defined

	kept model.Kept // stands for body and text until a function of an earlier command is called
}

// source returns the text of the body.
func (f *function) source() string {
	if f.body == nil {
		return f.kept.Text
	}
	return (&shell{text: f.text}).sourceOf(f.body)
}

// An activation is a running function or sourced file.
type activation struct {
	caller   *activation
	name     string
	function *function
	end      junction
	exit     junction // of the process that it runs in
	saved    map[string]variable
}

// save keeps a variable to be restored on return, and reports whether it was not local yet.
func (a *activation) save(s *shell, name string) bool {
	for a.function == nil && a.caller != nil {
		a = a.caller
	}
	if _, local := a.saved[name]; local || a.function == nil {
		return false
	}
	outer := s.get(name)
	a.saved[name] = outer
	s.vars.Set(name, variable{bindings: outer.bindings, attributes: outer.attributes & exported})
	return true
}

func (s *shell) define(c engine.Context, declaration *syntax.FuncDecl) {
	if list, ok := declaration.Body.Cmd.(*syntax.BinaryCmd); ok {
		s.command(c, hoist(declaration, list), false)
		return
	}
	f := &function{body: declaration.Body, home: c.Home(), text: s.text, file: s.file}
	names := textsOf(declaration.Name, declaration.Names)
	for _, name := range names {
		s.bind(functionsKey+name, binding{function: f})
		if condition, isTrap := strings.CutPrefix(name, "TRAP"); isTrap && s.dialect == model.Zsh {
			s.trap(c, []string{name, condition})
		}
	}
	s.status = engine.Success
	if len(names) == 0 { // zsh runs an anonymous function at once
		lists := expandAll(s, c, func(e *expander) []string { return e.fields(declaration.Args) })
		each(s, c, lists, func(args []string) { s.call(c, f, append([]string{"(anon)"}, args...)) })
	}
}

func exportedName(function string) string { return "BASH_FUNC_" + function + "%%" }

func (s *shell) exportFunction(name string) {
	for _, b := range s.get(functionsKey + name).bindings {
		if f := b.function; f != nil {
			definition := "() " + f.source()
			s.vars.Set(exportedName(name), variable{bindings: []binding{scalar(definition)}, attributes: exported})
		}
	}
}

// importFunction defines a function that a parent shell exported.
func (s *shell) importFunction(c engine.Context, name string) {
	if _, defined := s.vars.Get(functionsKey + name); defined || !s.nested {
		return
	}
	if definition, ok := s.env.Lookup(exportedName(name)); ok {
		s.vars.Set(functionsKey+name, unset)
		s.eval(c, name+definition.Flat())
	}
}

func (s *shell) call(c engine.Context, f *function, argv []string) {
	if f.body == nil {
		s.parseKept(c, f)
	}
	callee := engine.Callee[string]{Body: f.body, Name: argv[0], Same: engine.Equal[string], Vague: !engine.AllKnown(argv), State: &s.vars}
	for _, arg := range argv[1:] {
		callee.Args = append(callee.Args, c.Own(arg))
	}
	c, args, skipped := engine.Admit(c, callee)
	if skipped != "" {
		s.finish(c, engine.Skipped(skipped))
		return
	}
	text, file := s.text, s.file
	s.text, s.file = f.text, f.file
	a := &activation{name: argv[0], function: f}
	s.activate(a, func() {
		a.save(s, argsKey)
		s.setList(argsKey, args)
		s.statement(c.Enter("function "+argv[0], f.home), f.body, false)
	})
	s.text, s.file = text, file
}

// activate evaluates a body from which `return` returns.
func (s *shell) activate(a *activation, body func()) {
	a.caller = s.function
	a.end = s.newJunction()
	a.exit = s.exit
	a.saved = map[string]variable{}
	loops := s.loops
	s.function, s.loops = a, nil
	body()
	s.function, s.loops = a.caller, loops
	s.land(a.end)
	for name, v := range a.saved {
		s.vars.Set(name, v)
	}
}

// source is the builtin of that name.
func (s *shell) source(c engine.Context, args []string) {
	if len(args) == 0 {
		s.status = engine.Failure
		return
	}
	file := findScript(c, args[0])
	s.status = engine.Success
	a := &activation{name: "source"}
	s.activate(a, func() {
		if len(args) > 1 {
			a.saved[argsKey] = s.get(argsKey)
			s.setList(argsKey, args[1:])
		}
		s.within(c.Via("source"), func(c engine.Context, collect engine.Language) engine.Result {
			result := c.Include(engine.Source{Dialect: s.dialect, Name: file}, file, collect)
			result.Status = result.Status.Or(c.Presence(file))
			return result
		})
	})
}
