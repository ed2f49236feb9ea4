package shell

import (
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// statements evaluates a list. With final, nothing follows it in this process.
func (s *shell) statements(c engine.Context, list []*syntax.Stmt, final bool) {
	for i, statement := range list {
		s.statement(c, statement, final && i == len(list)-1)
	}
}

func (s *shell) statement(c engine.Context, statement *syntax.Stmt, final bool) {
	if s.vars.Ended() {
		return
	}
	c.Spend(1)
	c.NextCommand()
	c = c.Visit(statement).AtLine(int(statement.Pos().Line()))
	c = c.At(s.dialect, s.text, int(statement.Pos().Offset()), int(statement.End().Offset()))
	c.Env = environment{s}
	if dir := s.get(dirKey); len(dir.bindings) > 1 {
		each(s, c, dir.bindings, func(b binding) {
			s.bind(dirKey, b)
			s.statement(c, statement, final)
		})
		return
	}
	c = s.placed(c)
	switch {
	case statement.Background || statement.Coprocess || statement.Disown:
		s.background(c, statement)
	case statement.Negated:
		s.asTest(func() { s.redirected(c, statement, false) })
		s.status = s.status.Not()
	default:
		s.redirected(c, statement, final)
		s.exitOnError(c, statement)
	}
}

// placed returns c with the shell's present directory and environment.
func (s *shell) placed(c engine.Context) engine.Context {
	c.Dir, c.Env = s.get(dirKey).value().Flat(), environment{s}
	return c
}

func (s *shell) asTest(evaluate func()) {
	s.inTest++
	evaluate()
	s.inTest--
}

// exitOnError is `set -e`. Once an opaque program has run, no failure is certain enough to end the analysis on.
func (s *shell) exitOnError(c engine.Context, statement *syntax.Stmt) {
	if s.vars.Ended() || s.inTest > 0 || !s.status.MayFail() || !failsOnItsOwn(statement.Cmd) {
		return
	}
	s.mayHaveFailed = true
	certain := !s.status.MaySucceed() && !c.OpaqueRan()
	if s.get(optionsKey+"errexit").mayBeSet() && (certain || c.Typed()) {
		s.endShell(c, engine.ByErrexit, s.sourceOf(statement.Cmd))
	}
	if !s.option("errexit") {
		return
	}
	c.StopOnFailure()
	if _, simple := statement.Cmd.(*syntax.CallExpr); simple && certain {
		s.leave(c)
	}
}

func (s *shell) command(c engine.Context, command syntax.Command, final bool) {
	switch command := command.(type) {
	case nil:
		s.status = engine.Success
	case *syntax.CallExpr:
		s.simple(c, command, final)
	case *syntax.BinaryCmd:
		if command.Op != syntax.Pipe && command.Op != syntax.PipeAll {
			s.andOr(c, command, final)
		} else {
			s.pipeline(c, command)
		}
	case *syntax.DeclClause:
		s.declareClause(c, command)
	case *syntax.FuncDecl:
		s.define(c, command)
	case *syntax.TestClause:
		s.decide(c, func(e *expander) engine.Status { return e.test(command.X) })
	case *syntax.ArithmCmd:
		s.decide(c, func(e *expander) engine.Status { return e.arithmetic(command.X).truth() })
	case *syntax.LetClause:
		for _, expression := range command.Exprs {
			s.decide(c, func(e *expander) engine.Status { return e.arithmetic(expression).truth() })
		}
	default:
		if c, ok := c.Nested(); ok {
			s.compound(c, command, final)
		} else {
			s.finish(c, engine.Unmodelled())
		}
	}
}

func (s *shell) compound(c engine.Context, command syntax.Command, final bool) {
	switch command := command.(type) {
	case *syntax.Block:
		s.statements(c, command.Stmts, final)
	case *syntax.Subshell:
		s.finish(c, s.subshell(c.Fork(), command.Stmts))
	case *syntax.IfClause:
		s.ifClause(c, command, final)
	case *syntax.CaseClause:
		s.caseClause(c, command, final)
	case *syntax.WhileClause:
		s.whileClause(c, command)
	case *syntax.ForClause:
		s.forClause(c, command)
	case *syntax.RepeatClause:
		s.repeatClause(c, command)
	case *syntax.TryClause:
		s.vars.Finally(func() { s.statements(c, command.Try.Stmts, false) }, func() {
			status := s.status
			s.statements(c, command.Always.Stmts, false)
			s.status = status
		})
	case *syntax.TimeClause:
		if command.Stmt != nil {
			s.statement(c, command.Stmt, false)
		}
	case *syntax.CoprocClause:
		s.coprocess(c, command)
	default:
		s.finish(c, engine.Unmodelled())
	}
}

// subshell evaluates statements in the child that c stands for.
func (s *shell) subshell(c engine.Context, list []*syntax.Stmt) engine.Result {
	return s.asProcess(c, func() { s.statements(c, list, true) })
}

func (s *shell) background(c engine.Context, statement *syntax.Stmt) {
	child := c.Background()
	if s.option("monitor") {
		child.Self = child.Self.InOwnGroup()
	}
	result := s.asProcess(child, func() { s.redirected(child, statement, true) })
	s.finish(c, engine.Result{Out: result.Out})
	s.addJob(strconv.Itoa(child.Self.PID()))
}

func (s *shell) addJob(pid string) {
	const most = 256
	jobs := s.get(jobsKey)
	longest := slices.MaxFunc(jobs.bindings, func(a, b binding) int { return len(a.values) - len(b.values) })
	s.setList(jobsKey, append(slices.Clip(longest.values[:min(len(longest.values), most)]), pid))
	s.set(lastJobKey, pid)
}

func (s *shell) coprocess(c engine.Context, clause *syntax.CoprocClause) {
	child := c.Background().WithStdin(engine.Unknown)
	child.Unread = true
	s.subshell(child, []*syntax.Stmt{clause.Stmt})
	name, pid := "COPROC", strconv.Itoa(child.Self.PID())
	if clause.Name != nil {
		name = clause.Name.Lit()
	}
	s.addJob(pid)
	s.set(name, engine.Unknown)
	s.set(name+"_PID", pid)
	s.status = engine.Success
}
