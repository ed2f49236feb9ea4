// Package shell evaluates bash, sh and zsh abstractly.
//
// After paths have joined a variable may have several values. A command is expanded once for each.
package shell

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// A shell is the state of one shell process. Its subshells share it, and undo what they change.
type shell struct {
	dialect model.Dialect
	process *topology.Process // $$
	env     engine.Env        // as inherited
	name    string            // $0
	dir     string            // until the first cd
	text    string            // the source of the statements being evaluated
	file    string            // and its file, if it has one
	nested  bool              // started by the command, not by the runtime

	vars   engine.Paths[string, variable, carried]
	status engine.Status
	ownState

	function      *activation
	inTest        int  // how many conditions do, where errexit is off
	redirecting   int  // how many redirections enclose it
	mayHaveFailed bool // so that a trap on ERR may fire
	trapNames     []string
	expanding     []string // aliases

	descriptors map[string]*engine.Input
	readers     []reader

	persistent   *engine.Persistent // nil unless the shell outlives the command
	awaitsSignal bool               // a handler is being evaluated that may never run
	endInFile    func()             // reports the place where a file on disk has ended it
}

// ownState is what a subshell starts afresh with.
type ownState struct {
	out     *output
	outer   []*output // the output that each open redirection hides
	exit    junction
	loops   []loop
	exiting bool
}

// Evaluate is the engine.Language of the POSIX shells.
func Evaluate(c engine.Context, source engine.Source) engine.Result {
	if persistent := c.Persistent(); persistent != nil {
		return newShell(c, source).resume(c, source, persistent)
	}
	return newShell(c, source).main(c, source)
}

func newShell(c engine.Context, source engine.Source) *shell {
	s := &shell{dialect: source.Dialect, process: c.Self, env: c.Env, name: source.Name, dir: c.Dir, descriptors: map[string]*engine.Input{}}
	s.vars = engine.NewPaths(c, domain{s})
	if len(source.Args) > 0 {
		s.setList(argsKey, source.Args)
	}
	return s
}

func (s *shell) main(c engine.Context, source engine.Source) engine.Result {
	// Only the last command of an inline script may take the shell's place.
	return s.asProcess(c, func() { s.script(c, source, source.Path == "") })
}

// asProcess evaluates all that a shell or subshell does, and returns what its parent sees of it.
func (s *shell) asProcess(c engine.Context, body func()) engine.Result {
	parent, status := s.ownState, s.status
	s.ownState = ownState{exit: junction{Junction: s.vars.Junction()}}
	s.exit.Final = true
	for _, name := range s.trapNames { // a subshell has none
		s.vars.Set(trapsKey+name, unset)
	}
	body()
	s.leave(c)
	s.land(s.exit)
	result := engine.Result{Out: s.out.since(nil), Status: s.status}
	s.vars.Restart(s.exit.Junction)
	s.ownState = parent
	s.status = status
	return result
}

// leave ends the present path as `exit` does.
func (s *shell) leave(c engine.Context) {
	if !s.vars.Ended() && !s.exiting {
		status := s.status
		s.exiting = true
		s.runTraps(c)
		s.exiting = false
		s.status = status
	}
	s.jump(s.exit)
}

// finish takes the result of a command.
func (s *shell) finish(c engine.Context, result engine.Result) {
	s.print(c, result.Out)
	s.status = result.Status
}

func (s *shell) print(c engine.Context, text engine.Value) {
	if !c.Unread {
		s.out = s.out.add(text)
	}
}

// script parses and evaluates source in this shell.
func (s *shell) script(c engine.Context, source engine.Source, final bool) {
	// Shells pass over NUL and accept any bytes, while the parser wants UTF-8.
	source.Text = strings.ToValidUTF8(strings.ReplaceAll(source.Text, "\x00", ""), "\uFFFD")
	type script struct {
		statements []*syntax.Stmt
		repaired   string
	}
	parsed, err := engine.Parsed(c, source, func() (parsed script, err error) {
		parsed.statements, parsed.repaired, err = parse(c, source.Text, s.dialect)
		return parsed, err
	})
	if errors.Is(err, errTooDeep) {
		c.TooDeep()
	}
	var rest engine.Result
	if err != nil {
		rest = c.Unparsed(source, err)
	}
	text, file := s.text, s.file
	s.text = parsed.repaired
	if source.Path != "" {
		s.file = source.Name
	}
	s.statements(c, parsed.statements, final && err == nil)
	s.text, s.file = text, file
	if err != nil && !s.vars.Ended() {
		s.finish(c, rest)
	}
}

// eval evaluates text in this shell, as the builtin does.
func (s *shell) eval(c engine.Context, text string) {
	s.status = engine.Success
	s.within(c, func(c engine.Context, collect engine.Language) engine.Result {
		return c.Inline(engine.Source{Dialect: s.dialect, Text: text, Name: s.name}, collect)
	})
}

// within evaluates in this shell whatever load hands over, so that each alternative is a path of its own.
func (s *shell) within(c engine.Context, load func(engine.Context, engine.Language) engine.Result) {
	c, ok := c.Nested()
	if !ok {
		s.finish(c, engine.Unmodelled())
		return
	}
	scripts, result := engine.Gather(func(keep engine.Language) engine.Result { return load(c, keep) })
	if len(scripts) == 0 {
		s.finish(c, result)
		return
	}
	each(s, c, scripts, func(script engine.Script) { s.script(script.Context, script.Source, false) })
}
