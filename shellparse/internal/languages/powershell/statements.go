package powershell

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// exitLabel is that of a script file's body, which exit leaves.
const exitLabel = "%exit"

func (f frame) eval(node syntax.Node) value { return f.EvalTree(node, f.scope) }

// own evaluates the nodes that are PowerShell's.
func (s *session) own(node syntax.Node, scope *interp.Scope) (v value) {
	f := frame{s, scope}
	switch n := node.(type) {
	case *syntax.Pipeline:
		f.inPipeline(n, func() { f.pipeline(n) })
	case *syntax.Assign:
		f.Visit(n, f.Context(), func() { v = f.assignment(n) })
	case *syntax.Switch:
		f.Visit(n, f.Context(), func() { f.switchStatement(n) })
	case *syntax.ForEach:
		f.Visit(n, f.Context(), func() { f.forEach(n) })
	case *syntax.Trap:
		f.trapped = true
		f.contained(func() { f.eval(n.Body) })
	case *syntax.Exit:
		f.exit(n)
	default:
		return f.expression(node)
	}
	return v
}

func (f frame) assignment(s *syntax.Assign) value {
	v, operator, old := f.eval(s.Value), s.Operator, interp.None
	if operator == "++" || operator == "--" {
		v, operator = 1.0, operator[1:]
	}
	if operator != "" {
		old = f.eval(s.Target)
		v = f.binary(operator, old, v)
	}
	if f.Continues() {
		f.assign(s.Target, v)
	}
	if s.Postfix {
		return old
	}
	return v
}

func (f frame) assign(target syntax.Node, v value) {
	switch t := target.(type) {
	case *syntax.Variable:
		f.setVariable(t.Name, v)
	case *syntax.Type:
		f.assign(t.Operand, f.cast(t.Name, v))
	case *tree.List:
		items, last := f.items(v), len(t.Items)-1
		for i := range last {
			f.assign(t.Items[i], f.itemAt(items, i))
		}
		if t.Kind == tree.Tuple {
			f.assign(t.Items[last], collapse(f.skipItems(items, last)))
		}
	case *syntax.Member:
		f.assignInside(t.Target, f.eval(t.Name), v)
	case *syntax.Binary:
		f.assignInside(t.Left, f.eval(t.Right), v)
	}
}

func (f frame) assignInside(container syntax.Node, key, v value) {
	f.ForEach(f.eval(container), func(target value) value {
		if reference, ok := target.(slot); ok {
			f.set(reference, v)
		} else if isArray(target) {
			f.assign(container, array(uncertain(append(f.items(target), item{Value: v}))))
		} else if o, ok := target.(*object); ok {
			f.setField(o, key, v)
		}
		return nil
	})
}

func (f frame) forEach(s *syntax.ForEach) {
	f.Loop(s.Label, f.items(f.eval(s.In)), func(item value) {
		if f.setVariable(s.Variable, item) {
			f.eval(s.Body)
		}
	})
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
		subjects = f.readLines(f.flat(f.eval(s.Subject)))
	} else if subjects = f.items(f.eval(s.Subject)); len(subjects) == 0 {
		subjects = interp.Words(interp.None)
	}
	f.Loop(s.Label, subjects, func(subject value) {
		f := f.withItem(subject)
		f.switchClauses(s.Clauses, func(test value) engine.Status {
			if is[closure](test) {
				return f.passes(test, subject)
			}
			return f.truth(f.comparison(operator, has("casesensitive"), f.text(subject), test))
		})
	})
}

func (f frame) switchClauses(clauses []tree.If, matches func(test value) engine.Status) {
	matched := engine.Failure
	var fallback syntax.Node
	for _, clause := range clauses {
		if clause.Cond == nil {
			fallback = clause.Then
			continue
		}
		test := matches(f.eval(clause.Cond))
		matched = matched.AnyOf(test)
		f.When(test, func() { f.eval(clause.Then) })
	}
	f.When(matched.Not(), func() { f.eval(fallback) })
}

func (f frame) exit(s *syntax.Exit) {
	f.mayExit = true
	switch {
	case s.Throws:
		silenced := strings.EqualFold(f.flat(f.variable("erroractionpreference")), "silentlycontinue")
		f.When(sure(!silenced && !f.trapped), func() { f.Throw("") })
	case f.sheltered > 0:
		f.eval(&tree.Break{Label: exitLabel})
	default:
		f.Context().EndShell(engine.ByExit, "exit")
		f.Exit(unknown)
	}
}
