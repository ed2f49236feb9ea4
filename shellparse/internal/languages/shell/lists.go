package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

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

// andOr keeps the paths that skip an operator apart until another takes them in again,
// so that in `cd dir && ./run || echo failed` the second command is only ever in dir.
func (s *shell) andOr(c engine.Context, command *syntax.BinaryCmd, final bool) {
	first, links := chain(command, syntax.AndStmt, syntax.OrStmt)
	links = unswallow(links)
	s.asTest(func() { s.statement(c, first, false) })
	skipped := s.newJunction()
	for len(links) > 0 {
		count := 1
		for count < len(links) && links[count].Op == links[0].Op {
			count++
		}
		skip := junction{skipped.Sibling(), skipped.redirections}
		run := operatorRun{links: links[:count], skip: skip, last: count == len(links), final: final}
		s.gate(run)
		s.land(skipped) // what skipped && runs ||, and the reverse
		s.runLinks(c, run, 0)
		skipped, links = run.skip, links[count:]
	}
	s.land(skipped)
}

// An operatorRun is a stretch of a list that has only && or only ||.
type operatorRun struct {
	links       []*syntax.BinaryCmd
	skip        junction
	last, final bool
}

// gate sends away the present path, or that side of it, whose status skips the run.
func (s *shell) gate(run operatorRun) {
	goOn, stop := engine.Success, someFailure
	if run.links[0].Op == syntax.OrStmt {
		goOn, stop = stop, goOn
	}
	switch {
	case s.status == engine.Undecided:
		s.status = stop
		s.send(run.skip)
		s.status = goOn
	case (s.status == engine.Success) != (goOn == engine.Success):
		s.jump(run.skip)
	}
}

// runLinks evaluates a run, of which `forks` paths that skip it have been accounted for in the files.
func (s *shell) runLinks(c engine.Context, run operatorRun, forks int) {
	for len(run.links) > 0 && !s.vars.Ended() {
		if skips := run.skip.Waiting(); skips > forks && skips <= engine.MaxAlternatives {
			c.Perhaps(func() bool {
				s.runLinks(c, run, skips)
				return true
			})
			return
		}
		if run.links[0].Op == syntax.AndStmt {
			c = c.OnSuccess()
		}
		statement := run.links[0].Y
		if run.links = run.links[1:]; run.last && len(run.links) == 0 {
			s.statement(c, statement, run.final)
		} else {
			s.asTest(func() { s.statement(c, statement, false) })
		}
		if len(run.links) > 0 {
			s.gate(run)
		}
	}
}

func (s *shell) pipeline(c engine.Context, command *syntax.BinaryCmd) {
	first, links := chain(command, syntax.Pipe, syntax.PipeAll)
	stages, children := []*syntax.Stmt{first}, []engine.Context{c.Alongside()}
	for _, link := range links { // all start before any runs
		stages, children = append(stages, link.Y), append(children, c.Alongside())
	}
	result := s.subshell(children[0].Captured(), stages[:1])
	failed := result.Status
	for i := 1; i < len(stages); i++ {
		child, last := children[i], i == len(stages)-1
		if last && (s.dialect == model.Zsh || s.option("lastpipe")) {
			each(s, c, result.Out.Alternatives(), func(text string) { s.statement(c.WithStdin(text), stages[i], false) })
			if s.option("pipefail") && s.status.MaySucceed() {
				s.status = s.status.AllOf(failed)
			}
			return
		}
		if !last {
			child = child.Captured()
		}
		result = c.ForEach(result.Out, func(text string) engine.Result { return s.subshell(child.WithStdin(text), stages[i:i+1]) })
		if failed == engine.Success || !result.Status.MaySucceed() {
			failed = result.Status
		}
	}
	if s.option("pipefail") {
		result.Status = failed
	}
	s.finish(c, result)
}

// hoist repairs `f() { a; } && b`, in which the parser takes the whole list for the body.
func hoist(declaration *syntax.FuncDecl, list *syntax.BinaryCmd) *syntax.BinaryCmd {
	top := *list
	for link := &top; ; {
		left := *link.X
		link.X = &left
		inner, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok {
			alone, body := *declaration, left
			alone.Body = &body
			left = syntax.Stmt{Cmd: &alone, Position: declaration.Position}
			return &top
		}
		copied := *inner
		left.Cmd, link = &copied, &copied
	}
}

// unswallow gives a list back the links that a function declaration at its end took.
func unswallow(links []*syntax.BinaryCmd) []*syntax.BinaryCmd {
	for {
		last := *links[len(links)-1]
		declaration, ok := last.Y.Cmd.(*syntax.FuncDecl)
		if !ok {
			return links
		}
		list, ok := declaration.Body.Cmd.(*syntax.BinaryCmd)
		if !ok || list.Op != syntax.AndStmt && list.Op != syntax.OrStmt {
			return links
		}
		var rest []*syntax.BinaryCmd
		last.Y, rest = chain(hoist(declaration, list), syntax.AndStmt, syntax.OrStmt)
		links = append(append(links[:len(links)-1], &last), rest...)
	}
}
