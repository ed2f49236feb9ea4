package shell

import (
	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const (
	// maxIdleRounds bounds the exact rounds of a loop that reads no input.
	maxIdleRounds = 300
	// maxExits bounds the rounds after which a loop may have ended.
	maxExits = 8
)

// A loop holds the targets of break and continue.
type loop struct{ end, next *junction }

// round evaluates a loop's body once.
func (s *shell) round(c engine.Context, end *junction, body []*syntax.Stmt) {
	next := s.newJunction()
	s.loops = append(s.loops, loop{end, next})
	s.statements(c, body, false)
	s.loops = s.loops[:len(s.loops)-1]
	s.join(c, next)
}

func (s *shell) whileClause(c engine.Context, clause *syntax.WhileClause) {
	s.repeat(c, clause.Do, func(end *junction) {
		s.asTest(func() { s.round(c, end, clause.Cond) })
		if clause.Until {
			s.status = s.status.Not()
		}
	})
}

// repeat runs a loop exactly while it can, and then once more with whatever it changes unknown.
// What follows a loop is always evaluated: most that look endless wait for something outside.
func (s *shell) repeat(c engine.Context, body []*syntax.Stmt, condition func(end *junction)) {
	end, allowance, doubts := s.newJunction(), c.Allowance(), s.doubts
	last, idleRounds, widened := engine.Success, 0, false
	for !s.dead {
		mark, out, unread := s.vars.Mark(), s.out, s.unreadBytes(c)
		condition(end)
		going := s.status
		if s.status = last; s.dead || !going.MaySucceed() {
			break
		}
		if going == engine.Undecided {
			s.send(c, end)
			s.doubts = doubts + 1
		}
		s.round(c, end, body)
		last = s.status
		idle := s.unreadBytes(c) == unread
		if idle {
			idleRounds++
		}
		if s.lastRounds > 0 && !widened { // one round each, or nested loops would double the work
			s.widen(c, mark)
		}
		if s.lastRounds > 0 || idle && len(s.changedSince(mark)) == 0 {
			if s.out != out {
				s.print(c, engine.Text(engine.Unknown))
			}
			break
		}
		if widened = allowance.Spent() || idleRounds > maxIdleRounds || idle && len(end.vars) > maxExits; widened {
			s.lastRounds++
			defer func() { s.lastRounds-- }()
			s.widen(c, mark)
			if !idle {
				c.Stdin.Blur()
				for _, input := range s.descriptors {
					input.Blur()
				}
			}
		}
	}
	s.doubts = doubts
	s.join(c, end)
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
			if !head.InPos.IsValid() {
				return e.binding(argsKey).values
			}
			return e.fields(head.Items)
		})
		each(s, c, lists, func(items []string) { s.iterate(c, head.Name.Value, items, clause) })
	case *syntax.CStyleLoop:
		step := head.Init
		s.repeat(c, clause.Do, func(*junction) {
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

func (s *shell) iterate(c engine.Context, name string, items []string, clause *syntax.ForClause) {
	end, allowance := s.newJunction(), c.Allowance()
	s.status = engine.Success
	for i := 0; i < len(items) && !s.dead; i++ {
		switch item := items[i]; {
		case allowance.Spent() || s.lastRounds > 0:
			s.widen(c, end.mark)
			rest := variable{bindings: []binding{scalar(item)}}
			for _, item := range items[i+1:] {
				rest = rest.or(variable{bindings: []binding{scalar(item)}})
			}
			s.vars.Set(name, rest)
			s.lastRounds++
			s.round(c, end, clause.Do)
			s.lastRounds--
			s.print(c, engine.Text(engine.Unknown))
			i = len(items)
		case clause.Select || wholly(item):
			s.maybe(c, func() {
				s.set(name, c.Own(item))
				s.round(c, end, clause.Do)
			})
		default:
			s.set(name, c.Own(item))
			s.round(c, end, clause.Do)
		}
	}
	s.join(c, end)
}
