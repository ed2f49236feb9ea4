package powershell

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
)

func (f frame) run(statements []syntax.Node) {
	if len(statements) > 0 {
		f.sequence(0, func(f frame, i int) bool {
			f.statement(statements[i])
			return i < len(statements)-1
		})
	}
}

func (f frame) statement(node syntax.Node) {
	f.c.Spend(1)
	switch s := node.(type) {
	case *syntax.Pipeline:
		f.pipeline(s)
	case *syntax.Chain:
		f.statement(s.Left)
		test := f.status
		if !s.And {
			test = test.Not()
		}
		if f.flow&onward != 0 {
			f.when(test, func(f frame) { f.statement(s.Right) }, nil)
		}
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
	}
}

// valueOf evaluates a statement where a value is wanted.
func (f frame) valueOf(node syntax.Node) value {
	switch s := node.(type) {
	case nil:
		return nil
	case *syntax.Assign:
		return f.assignment(s)
	case *syntax.Pipeline:
		if only := s.Stages[0]; len(s.Stages) == 1 && only.Value != nil && only.Redirects == nil {
			f.c = f.c.AtLine(s.Line)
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
	f.assign(s.Target, v)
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
			if at, ok := integer(key); ok && at >= 0 && at < len(target) && allCertain(target) {
				f.assign(container, bounded(slices.Concat(target[:at], list{v}, target[at+1:])))
			} else {
				f.assign(container, bounded(uncertain(append(slices.Clip(target), v))))
			}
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
	f.sequence(0, func(f frame, i int) bool {
		switch {
		case i == len(clauses):
			f.when(matched, nil, func(f frame) { f.run(fallback) })
		case clauses[i].Test == nil:
			fallback = clauses[i].Body
		default:
			test := matches(f, f.eval(clauses[i].Test))
			matched = winsys.Or(matched, test)
			f.when(test, func(f frame) { f.run(clauses[i].Body) }, nil)
		}
		return i < len(clauses)
	})
}

func (f frame) loop(s *syntax.Loop) {
	body := func(f frame) {
		f.run(s.Body)
		f.absorb(continued)
		if s.Step != nil && f.flow&onward != 0 {
			f.valueOf(s.Step)
		}
	}
	test := func(f frame, then func(frame)) {
		goesOn := engine.Success
		if s.Test != nil {
			goesOn = truth(f.valueOf(s.Test))
		}
		if s.Until {
			goesOn = goesOn.Not()
		}
		f.when(goesOn, then, func(f frame) { f.flow = broke })
	}
	f.valueOf(s.Init)
	f.repeat(func(f frame) {
		if !s.TestLast {
			test(f, body)
		} else if body(f); f.flow&onward != 0 {
			left := f.flow &^ onward
			f.flow = onward
			test(f, nil)
			f.flow |= left
		}
	})
}

// try takes any statement of the body to be one that may fail.
func (f frame) try(s *syntax.Try) {
	mark := f.store.Mark()
	f.run(s.Body)
	before, ways, paths := f.store.Before(mark), f.flow&^threw, len(s.Catches)
	if ways != 0 {
		paths++
	}
	if len(s.Catches) > 0 {
		f.flow = onward
		f.branch(paths, func(f frame, i int) {
			if i == len(s.Catches) {
				f.flow = ways
				return
			}
			for changed, old := range before {
				if now := f.present(changed); old != nil && ways != 0 {
					f.store.Set(changed, either(old, now))
				}
			}
			f.item = unknown
			f.run(s.Catches[i])
			if s.Body == nil { // a trap, after which the script goes on
				f.flow = onward
			}
		})
	}
	ways, f.flow = f.flow, onward
	if f.run(s.Finally); f.flow&onward != 0 {
		f.flow = f.flow&^onward | ways
	}
}

func (f frame) jump(s *syntax.Jump) {
	if s.Keyword == "return" && s.Value != nil {
		f.statement(s.Value)
	} else if s.Keyword != "break" && s.Keyword != "continue" {
		f.valueOf(s.Value)
	}
	switch s.Keyword {
	case "return":
		f.flow = returned
	case "break":
		f.flow = broke
	case "continue":
		f.flow = continued
	case "throw":
		f.flow, f.mayExit = threw, true
	default:
		f.flow, f.mayExit = exited, true
	}
}
