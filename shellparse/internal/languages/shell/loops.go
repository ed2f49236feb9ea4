package shell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"mvdan.cc/sh/v3/syntax"
)

// A loop holds the targets of break and continue.
type loop struct{ end, next junction }

// round evaluates a loop's body once.
func (s *shell) round(c engine.Context, end junction, body []*syntax.Stmt) {
	next := s.newJunction()
	s.loops = append(s.loops, loop{end, next})
	s.statements(c, body, false)
	s.loops = s.loops[:len(s.loops)-1]
	s.land(next)
}

func (s *shell) whileClause(c engine.Context, clause *syntax.WhileClause) {
	dependsOnVariables := func(test *syntax.Stmt) bool { return strings.ContainsAny(s.sourceOf(test), "$(") }
	endless := !slices.ContainsFunc(clause.Cond, dependsOnVariables)
	s.repeat(c, engine.Loop{Site: clause, Endless: endless}, clause.Do, func(c engine.Context, end junction) {
		s.asTest(func() { s.round(c, end, clause.Cond) })
		if clause.Until {
			s.status = s.status.Not()
		}
	})
}

// repeat runs a body while a condition leaves a status of success.
func (s *shell) repeat(c engine.Context, l engine.Loop, body []*syntax.Stmt, condition func(engine.Context, junction)) {
	end := s.newJunction()
	bodyStatus := engine.Success
	outBefore, unreadBefore := s.out, 0
	l.Progress = func() int { return s.unreadBytes(c) }
	l.Round = func(c engine.Context) engine.Status {
		outBefore = s.out
		unreadBefore = s.unreadBytes(c)
		condition(c, end)
		held := s.status
		s.status = bodyStatus
		if held == engine.Undecided {
			s.send(end)
		} else if held != engine.Success {
			s.jump(end)
		}
		s.round(c, end, body)
		bodyStatus = s.status
		return held
	}
	l.Cut = func(unknown string) {
		if s.out != outBefore {
			s.print(c, engine.Text(unknown))
		}
		if s.unreadBytes(c) != unreadBefore {
			c.Stdin.Blur(c, unknown)
			for _, input := range s.descriptors {
				input.Blur(c, unknown)
			}
		}
	}
	s.vars.Repeat(c, l)
	s.land(end)
}

func (s *shell) unreadBytes(c engine.Context) int {
	size := len(c.Stdin.Rest())
	for _, input := range s.descriptors {
		size += len(input.Rest())
	}
	return size
}

func (s *shell) forClause(c engine.Context, clause *syntax.ForClause) {
	switch head := clause.Loop.(type) {
	case *syntax.WordIter:
		lists := expandAll(s, c, func(e *expander) []string {
			if !head.InPos.IsValid() && !head.Lparen.IsValid() {
				return e.binding(argsKey).values
			}
			items := e.fields(head.Items)
			if e.unmatched {
				return nil
			}
			return items
		})
		each(s, c, lists, func(items []string) { s.iterate(c, textsOf(head.Name, head.Names), items, clause) })
	case *syntax.CStyleLoop:
		step := head.Init
		s.repeat(c, engine.Loop{Site: clause, Endless: head.Cond == nil}, clause.Do, func(c engine.Context, _ junction) {
			s.decide(c, func(e *expander) engine.Status {
				e.arithmetic(step)
				if head.Cond == nil {
					return engine.Success
				}
				return e.arithmetic(head.Cond).truth()
			})
			step = head.Post
		})
	}
}

// textsOf lists a name, such as a function's, or else the several that zsh allows in its place.
func textsOf(only *syntax.Lit, several []*syntax.Lit) (names []string) {
	if only != nil {
		return []string{only.Value}
	}
	for _, name := range several {
		names = append(names, name.Value)
	}
	return names
}

func (s *shell) repeatClause(c engine.Context, clause *syntax.RepeatClause) {
	counter := " repeat " + clause.Pos().String()
	s.expand(c, func(e *expander) { s.set(counter, e.arithmetic(clause.Count).String()) })
	s.repeat(c, engine.Loop{Site: clause}, clause.Do, func(c engine.Context, _ junction) {
		s.decide(c, func(e *expander) engine.Status {
			left := e.evaluateText(e.binding(counter).first())
			s.set(counter, calculate(left, "-", number{value: 1}).String())
			return calculate(left, ">", number{}).truth()
		})
	})
}

func (s *shell) iterate(c engine.Context, names, items []string, clause *syntax.ForClause) {
	end := s.newJunction()
	s.status = engine.Success
	rounds := (len(items) + len(names) - 1) / len(names)
	s.vars.Each(c, clause, rounds, func(c engine.Context, i int, unknown string) {
		i *= len(names)
		round := func() {
			for n, name := range names {
				item, _ := binding{values: items}.at(strconv.Itoa(i + n))
				s.set(name, c.Own(item))
				if unknown != "" {
					c.NoteDropped(items[i:]...)
					s.vars.Set(name, anyOf(engine.Rest(items[i:], unknown)))
				}
			}
			outBefore := s.out
			s.round(c, end, clause.Do)
			if s.out != outBefore {
				s.print(c, engine.Text(unknown))
			}
		}
		if clause.Select || unknown != "" || engine.IsUnknown(items[i]) {
			s.maybe(c, round)
		} else {
			round()
		}
	})
	s.land(end)
}
