package powershell

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
)

func (f frame) run(statements []syntax.Node) {
	for _, statement := range statements {
		f.statement(statement)
	}
}

func (f frame) statement(node syntax.Node) {
	if f.store.Ended() {
		return
	}
	f.c.Spend(1)
	f.c = f.c.Visit(node)
	f.site = node
	switch s := node.(type) {
	case *syntax.Pipeline:
		f.pipeline(s)
	case *syntax.Chain:
		f.statement(s.Left)
		test := f.status
		if !s.And {
			test = test.Not()
		}
		f.when(test, func(f frame) { f.statement(s.Right) }, nil)
	case *syntax.Assign:
		f.assignment(s)
	case *syntax.If:
		f.ifClauses(s.Clauses)
	case *syntax.Switch:
		f.switchStatement(s)
	case *syntax.Loop:
		f.loop(s)
	case *syntax.ForEach:
		f.forItems(f.items(f.valueOf(s.In)), func(f frame, item value) {
			if f.setVariable(s.Variable.Name, item) {
				f.run(s.Body)
			}
		})
	case *syntax.Labelled:
		f.label = s.Label
		f.statement(s.Loop)
	case *syntax.Try:
		f.try(s)
	case *syntax.Function:
		named := f.slotOf(s.Name)
		f.store.Set(slot{named.owner, "function:" + named.name}, closure{s.Body, f.c.Home()})
	case *syntax.Class:
		for _, method := range s.Methods {
			f.methods[strings.ToLower(method.Name)] = closure{method.Body, f.c.Home()}
		}
	case *syntax.Jump:
		f.jump(s)
	default:
		f.emit(f.items(f.eval(s))...)
	}
}

// valueOf evaluates a statement where a value is wanted.
func (f frame) valueOf(node syntax.Node) value {
	if f.store.Ended() {
		return nil
	}
	switch s := node.(type) {
	case nil:
		return nil
	case *syntax.Assign:
		return f.assignment(s)
	case *syntax.Pipeline:
		if only := s.Stages[0]; len(s.Stages) == 1 && only.Value != nil && only.Redirects == nil {
			f.c = f.c.AtLine(s.Line).At(model.PowerShell, s.Source, s.Start, s.End)
			return f.eval(only.Value)
		}
	}
	return collapse(f.capture(func(f frame) { f.statement(node) }))
}

func (f frame) assignment(s *syntax.Assign) value {
	v := f.valueOf(s.Value)
	if s.Operator != "" {
		v = f.binary(s.Operator, f.eval(s.Target), v)
	}
	if !f.store.Ended() {
		f.assign(s.Target, v)
	}
	return v
}

func (f frame) assign(target syntax.Node, v value) {
	switch t := target.(type) {
	case *syntax.Variable:
		f.setVariable(t.Name, v)
	case *syntax.Type:
		f.assign(t.Operand, f.cast(t.Name, v))
	case *syntax.Array:
		items := f.items(v)
		for i, part := range t.Items {
			if i == len(t.Items)-1 {
				f.assign(part, collapse(skipItems(items, i)))
			} else {
				f.assign(part, itemAt(items, i))
			}
		}
	case *syntax.Member:
		f.assignInside(t.Target, f.eval(t.Name), v)
	case *syntax.Index:
		f.assignInside(t.Target, f.eval(t.Index), v)
	}
}

func (f frame) assignInside(container syntax.Node, key, v value) {
	f.choose(f.eval(container), func(f frame, target value) value {
		switch target := target.(type) {
		case reference:
			f.store.Set(slot(target), v)
		case *object:
			f.setField(target, flat(key), v)
		case list:
			f.assign(container, bounded(uncertain(append(slices.Clip(target), v))))
		}
		return nil
	})
}

func (f frame) ifClauses(clauses []syntax.Clause) {
	if len(clauses) == 0 {
		return
	}
	test := engine.Success
	if clauses[0].Test != nil {
		test = truth(f.valueOf(clauses[0].Test))
	}
	f.when(test, func(f frame) { f.run(clauses[0].Body) }, func(f frame) { f.ifClauses(clauses[1:]) })
}

func (f frame) switchStatement(s *syntax.Switch) {
	has := func(option string) bool {
		return slices.ContainsFunc(s.Options, func(given string) bool { return strings.HasPrefix(option, given) })
	}
	operator := "eq"
	if has("regex") {
		operator = "match"
	} else if has("wildcard") {
		operator = "like"
	}
	var subjects list
	if has("file") {
		subjects = f.readLines(flat(f.eval(s.Subject)))
	} else if subjects = f.items(f.valueOf(s.Subject)); len(subjects) == 0 {
		subjects = list{nil}
	}
	f.forItems(subjects, func(f frame, subject value) {
		f.item = subject
		f.switchClauses(s.Clauses, func(f frame, test value) engine.Status {
			if block, ok := test.(closure); ok {
				return f.passes(block, subject)
			}
			return truth(f.comparison(operator, has("casesensitive"), fromText(text(subject)), test))
		})
	})
}

func (f frame) switchClauses(clauses []syntax.Clause, matches func(f frame, test value) engine.Status) {
	matched := engine.Failure
	var fallback []syntax.Node
	for _, clause := range clauses {
		if clause.Test == nil {
			fallback = clause.Body
			continue
		}
		test := matches(f, f.eval(clause.Test))
		matched = matched.AnyOf(test)
		f.when(test, func(f frame) { f.run(clause.Body) }, nil)
	}
	f.when(matched, nil, func(f frame) { f.run(fallback) })
}

func (f frame) loop(s *syntax.Loop) {
	test := func(f frame) engine.Status {
		goesOn := engine.Success
		if s.Test != nil {
			goesOn = truth(f.valueOf(s.Test))
		}
		if s.Until {
			goesOn = goesOn.Not()
		}
		f.when(goesOn, nil, func(f frame) { f.leave(f.breaks) })
		return goesOn
	}
	round := func(c engine.Context) (held engine.Status) {
		f.c = c
		if !s.TestLast {
			held = test(f)
		}
		f.turn(func(f frame) { f.run(s.Body) })
		f.valueOf(s.Step)
		if s.TestLast {
			held = test(f)
		}
		return held
	}
	f.valueOf(s.Init)
	f.until(func(end *junction) {
		f.breaks = end
		f.store.Repeat(f.c, engine.Loop{Site: s, Endless: isConstant(s.Test), Round: round})
	})
}

// isConstant reports whether a condition is absent, a number, $true or $false.
func isConstant(test syntax.Node) bool {
	pipeline, ok := test.(*syntax.Pipeline)
	if !ok {
		return test == nil
	}
	switch v := pipeline.Stages[0].Value.(type) {
	case *syntax.Number:
		return true
	case *syntax.Variable:
		return strings.EqualFold(v.Name, "true") || strings.EqualFold(v.Name, "false")
	}
	return false
}

// try takes any statement of the body to be one that may fail.
func (f frame) try(s *syntax.Try) {
	handle := func(f frame, i int) {
		f.item = unknown
		f.run(s.Catches[i])
	}
	body := func() {
		switch {
		case len(s.Catches) == 0:
			f.run(s.Body)
		case s.Body == nil: // a trap, after which the script goes on
			f.trapped = true
			f.when(engine.Undecided, func(f frame) { f.contained(func(f frame) { handle(f, 0) }) }, nil)
		default:
			f.catch(s, handle)
		}
	}
	f.store.Finally(body, func() { f.run(s.Finally) })
}

func (f frame) catch(s *syntax.Try, handle func(f frame, i int)) {
	f.until(func(after *junction) {
		f.until(func(caught *junction) {
			inner := f
			inner.throws = caught
			inner.run(s.Body)
			f.store.Interrupt(caught, engine.Undecided)
			f.leave(after)
		})
		f.c.Perhaps(func() bool {
			f.branch(len(s.Catches), handle)
			return !f.store.Ended()
		})
	})
}

func (f frame) jump(s *syntax.Jump) {
	for loop := f.around; s.Label != "" && loop != nil && !strings.EqualFold(f.label, s.Label); loop = loop.around {
		f.targets = *loop
	}
	switch s.Keyword {
	case "return":
		f.statement(s.Value)
		f.leave(f.returns)
	case "break":
		f.leave(f.breaks)
	case "continue":
		f.leave(f.continues)
	case "throw":
		f.valueOf(s.Value)
		f.mayExit = true
		silenced := strings.EqualFold(flat(f.variable("erroractionpreference")), "silentlycontinue")
		f.when(sure(!silenced && !f.trapped), func(f frame) { f.leave(f.throws) }, nil)
	default:
		f.valueOf(s.Value)
		f.mayExit = true
		if f.exits == f.end { // in a script it ends only that
			f.c.EndShell(engine.ByExit, "exit")
		}
		f.leave(f.exits)
	}
}
