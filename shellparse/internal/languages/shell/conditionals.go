package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

func (s *shell) ifClause(c engine.Context, clause *syntax.IfClause, final bool) {
	end := s.newJunction()
	for ; clause != nil && !s.vars.Ended(); clause = clause.Else {
		s.asTest(func() { s.statements(c, clause.Cond, false) })
		rest := clause.Else
		isElse := rest != nil && len(rest.Cond) == 0
		s.branch(c, func() {
			s.statements(c, clause.Then, final)
			if rest != nil && !isElse {
				s.jump(end)
			}
		}, func() {
			if isElse {
				s.statements(c, rest.Then, final)
			} else if rest == nil {
				s.status = engine.Success
			}
		})
		if isElse {
			break
		}
	}
	s.land(end)
}

func (s *shell) caseClause(c engine.Context, clause *syntax.CaseClause, final bool) {
	subjects := expandAll(s, c, func(e *expander) string { return e.literal(clause.Word) })
	var starts []int
	for _, subject := range subjects {
		starts = append(starts, s.matchingItems(c, clause.Items, subject)...)
	}
	slices.Sort(starts)
	subject := engine.OneOf(subjects...).Flat()
	each(s, c, slices.Compact(starts), func(start int) { s.caseItems(c, clause.Items[start:], subject, final) })
}

// matchingItems lists the items that may be the first to match, and len(items) if none need.
func (s *shell) matchingItems(c engine.Context, items []*syntax.CaseItem, subject string) (starts []int) {
	for i, item := range items {
		matched := s.itemMatches(c, item, subject)
		if matched.MaySucceed() {
			starts = append(starts, i)
		}
		if matched == engine.Success {
			return starts
		}
	}
	return append(starts, len(items))
}

func (s *shell) itemMatches(c engine.Context, item *syntax.CaseItem, subject string) engine.Status {
	return engine.JoinStatuses(expandAll(s, c, func(e *expander) engine.Status {
		matched := engine.Failure
		for _, word := range item.Patterns {
			matched = matched.AnyOf(matches(c, e.pattern(word), subject))
		}
		return matched
	}))
}

func (s *shell) caseItems(c engine.Context, items []*syntax.CaseItem, subject string, final bool) {
	s.status = engine.Success
	for i, item := range items {
		resumed := i > 0 && items[i-1].Op != syntax.Fallthrough
		if s.vars.Ended() || resumed && !s.itemMatches(c, item, subject).MaySucceed() {
			continue
		}
		if s.statements(c, item.Stmts, final && item.Op == syntax.Break); item.Op == syntax.Break {
			return
		}
	}
}

// decide sets the status from a test that is evaluated for every alternative.
func (s *shell) decide(c engine.Context, test func(*expander) engine.Status) {
	s.status = engine.JoinStatuses(expandAll(s, c, test))
}
