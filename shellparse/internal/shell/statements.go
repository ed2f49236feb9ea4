package shell

import (
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/core"
)

// statements evaluates a list. With final, nothing follows it in this process.
func (s *shell) statements(c core.Context, list []*syntax.Stmt, final bool) {
	for i, statement := range list {
		s.statement(c, statement, final && i == len(list)-1)
	}
}

func (s *shell) statement(c core.Context, statement *syntax.Stmt, final bool) {
	if s.dead {
		return
	}
	c.Spend(1)
	c, c.Env = c.AtLine(int(statement.Pos().Line())), environment{s}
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
func (s *shell) placed(c core.Context) core.Context {
	c.Dir, c.Env = s.get(dirKey).value().Flat(), environment{s}
	return c
}

func (s *shell) asTest(evaluate func()) {
	s.inTest++
	evaluate()
	s.inTest--
}

// exitOnError is `set -e`. Once an opaque program has run, no failure is certain enough to end the analysis on.
func (s *shell) exitOnError(c core.Context, statement *syntax.Stmt) {
	_, simple := statement.Cmd.(*syntax.CallExpr)
	if simple && !s.dead && !s.status.MaySucceed() && s.inTest == 0 && s.option("errexit") && !c.OpaqueRan() {
		s.leave(c)
	}
}

func (s *shell) command(c core.Context, command syntax.Command, final bool) {
	switch command := command.(type) {
	case nil:
		s.status = core.Success
	case *syntax.CallExpr:
		s.simple(c, command, final)
	case *syntax.BinaryCmd:
		if command.Op == syntax.Pipe || command.Op == syntax.PipeAll {
			s.pipeline(c, command)
		} else {
			s.andOr(c, command, final)
		}
	case *syntax.DeclClause:
		s.declareClause(c, command)
	case *syntax.FuncDecl:
		s.define(c, command)
	case *syntax.TestClause:
		s.decide(c, func(e *expander) core.Status { return e.test(command.X) })
	case *syntax.ArithmCmd:
		s.decide(c, func(e *expander) core.Status { return e.arithmetic(command.X).truth() })
	case *syntax.LetClause:
		for _, expression := range command.Exprs {
			s.decide(c, func(e *expander) core.Status { return e.arithmetic(expression).truth() })
		}
	default:
		if c, ok := c.Nested(); ok {
			s.compound(c, command, final)
		} else {
			s.finish(c, core.Opaque())
		}
	}
}

func (s *shell) compound(c core.Context, command syntax.Command, final bool) {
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
	case *syntax.TimeClause:
		if command.Stmt != nil {
			s.statement(c, command.Stmt, false)
		}
	case *syntax.CoprocClause:
		s.coprocess(c, command)
	default:
		s.finish(c, core.Opaque())
	}
}

// subshell evaluates statements in the child that c stands for.
func (s *shell) subshell(c core.Context, list []*syntax.Stmt) core.Result {
	return s.asProcess(c, func() { s.statements(c, list, true) })
}

func (s *shell) background(c core.Context, statement *syntax.Stmt) {
	child := c.Background()
	if s.option("monitor") {
		child.Self = child.Self.InOwnGroup()
	}
	result := s.asProcess(child, func() { s.redirected(child, statement, true) })
	s.finish(c, core.Result{Out: result.Out})
	s.addJob(strconv.Itoa(child.Self.PID()))
}

func (s *shell) addJob(pid string) {
	const most = 256
	jobs := s.get(jobsKey)
	longest := slices.MaxFunc(jobs.bindings, func(a, b binding) int { return len(a.values) - len(b.values) })
	s.setList(jobsKey, append(slices.Clip(longest.values[:min(len(longest.values), most)]), pid))
	s.set(lastJobKey, pid)
}

func (s *shell) coprocess(c core.Context, clause *syntax.CoprocClause) {
	child := c.Background().WithStdin(core.Unknown)
	child.Unread = true
	s.subshell(child, []*syntax.Stmt{clause.Stmt})
	name, pid := "COPROC", strconv.Itoa(child.Self.PID())
	if clause.Name != nil {
		name = clause.Name.Lit()
	}
	s.addJob(pid)
	s.set(name, core.Unknown)
	s.set(name+"_PID", pid)
	s.status = core.Success
}

// chain flattens operators that the parser nests on the left, so that long chains need no deep recursion.
func chain(command *syntax.BinaryCmd, a, b syntax.BinCmdOperator) (first *syntax.Stmt, links []*syntax.BinaryCmd) {
	for {
		links = append(links, command)
		left, ok := command.X.Cmd.(*syntax.BinaryCmd)
		if !ok || left.Op != a && left.Op != b || command.X.Negated || len(command.X.Redirs) > 0 {
			slices.Reverse(links)
			return command.X, links
		}
		command = left
	}
}

// andOr keeps the paths that skip a link apart until an operator takes them in again,
// so that in `cd dir && ./run` the second command is only ever in dir.
func (s *shell) andOr(c core.Context, command *syntax.BinaryCmd, final bool) {
	first, links := chain(command, syntax.AndStmt, syntax.OrStmt)
	s.asTest(func() { s.statement(c, first, false) })
	for len(links) > 0 {
		op, count := links[0].Op, 1
		for count < len(links) && links[count].Op == op {
			count++
		}
		run, last := links[:count], count == len(links)
		links = links[count:]
		if op == syntax.AndStmt {
			s.branch(c, func() { s.sameOperator(c, run, last, final) }, func() {})
		} else {
			s.branch(c, func() {}, func() { s.sameOperator(c, run, last, final) })
		}
	}
}

func (s *shell) sameOperator(c core.Context, links []*syntax.BinaryCmd, last, final bool) {
	end, goOn, stop := s.newJunction(), core.Success, someFailure
	if links[0].Op == syntax.OrStmt {
		goOn, stop = stop, goOn
	}
	doubts := s.doubts
	for i, link := range links {
		if i > 0 && s.status == core.Undecided {
			s.status = stop
			s.send(c, end)
			s.status, s.doubts = goOn, doubts+1
		} else if i > 0 && (s.status == core.Success) != (goOn == core.Success) {
			break
		}
		if last && i == len(links)-1 {
			s.statement(c, link.Y, final)
		} else {
			s.asTest(func() { s.statement(c, link.Y, false) })
		}
	}
	s.doubts = doubts
	s.join(c, end)
}

func (s *shell) pipeline(c core.Context, command *syntax.BinaryCmd) {
	first, links := chain(command, syntax.Pipe, syntax.PipeAll)
	stages, children := []*syntax.Stmt{first}, []core.Context{c.Fork()}
	for _, link := range links { // all start before any runs
		stages, children = append(stages, link.Y), append(children, c.Fork())
	}
	result := s.subshell(children[0].Captured(), stages[:1])
	failed := result.Status
	for i := 1; i < len(stages); i++ {
		child, last := children[i], i == len(stages)-1
		if last && (s.dialect == model.Zsh || s.option("lastpipe")) {
			each(s, c, result.Out.Alternatives(), func(text string) { s.statement(c.WithStdin(text), stages[i], false) })
			return
		}
		if !last {
			child = child.Captured()
		}
		result = c.ForEach(result.Out, func(text string) core.Result { return s.subshell(child.WithStdin(text), stages[i:i+1]) })
		if failed == core.Success || !result.Status.MaySucceed() {
			failed = result.Status
		}
	}
	if s.option("pipefail") {
		result.Status = failed
	}
	s.finish(c, result)
}

func (s *shell) ifClause(c core.Context, clause *syntax.IfClause, final bool) {
	end := s.newJunction()
	for ; clause != nil && !s.dead; clause = clause.Else {
		if len(clause.Cond) == 0 {
			s.statements(c, clause.Then, final)
			break
		}
		s.asTest(func() { s.statements(c, clause.Cond, false) })
		rest := clause.Else
		isElse := rest != nil && len(rest.Cond) == 0
		s.branch(c, func() {
			s.statements(c, clause.Then, final)
			if rest != nil && !isElse {
				s.jump(c, end)
			}
		}, func() {
			if isElse {
				s.statements(c, rest.Then, final)
			} else if rest == nil {
				s.status = core.Success
			}
		})
		if isElse {
			break
		}
	}
	s.join(c, end)
}

func (s *shell) caseClause(c core.Context, clause *syntax.CaseClause, final bool) {
	each(s, c, expandAll(s, c, func(e *expander) string { return e.literal(clause.Word) }), func(subject string) {
		starts := s.matchingItems(c, clause.Items, subject)
		each(s, c, starts, func(start int) { s.caseItems(c, clause.Items[start:], subject, final) })
	})
}

// matchingItems lists the items that may be the first to match, and len(items) if none need.
func (s *shell) matchingItems(c core.Context, items []*syntax.CaseItem, subject string) (starts []int) {
	for i, item := range items {
		matched := s.itemMatches(c, item, subject)
		if matched.MaySucceed() {
			starts = append(starts, i)
		}
		if matched == core.Success {
			return starts
		}
	}
	return append(starts, len(items))
}

func (s *shell) itemMatches(c core.Context, item *syntax.CaseItem, subject string) core.Status {
	return joinStatuses(expandAll(s, c, func(e *expander) core.Status {
		matched := core.Failure
		for _, word := range item.Patterns {
			matched = matched.AnyOf(matches(c, e.pattern(word), subject))
		}
		return matched
	}))
}

func (s *shell) caseItems(c core.Context, items []*syntax.CaseItem, subject string, final bool) {
	s.status = core.Success
	for i, item := range items {
		resumed := i > 0 && items[i-1].Op != syntax.Fallthrough
		if resumed && !s.itemMatches(c, item, subject).MaySucceed() {
			continue
		}
		if s.statements(c, item.Stmts, final && item.Op == syntax.Break); item.Op == syntax.Break {
			return
		}
	}
}

// decide sets the status from a test that is evaluated for every alternative.
func (s *shell) decide(c core.Context, test func(*expander) core.Status) {
	s.status = joinStatuses(expandAll(s, c, test))
}

func joinStatuses(statuses []core.Status) core.Status {
	status := statuses[0]
	for _, other := range statuses[1:] {
		status = status.Or(other)
	}
	return status
}
