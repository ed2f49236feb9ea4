package windows

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
	"github.com/guardctl/guardctl/topology"
)

// A filter is one /FI of taskkill or tasklist.
type filter struct{ text, field, operator, operand string }

// parseFilters returns false if the real program would refuse one of them.
func parseFilters(texts []string) ([]filter, bool) {
	var filters []filter
	for _, text := range texts {
		fields := strings.Fields(strings.ToLower(text))
		if !engine.Known(text) {
			filters = append(filters, filter{text: text})
			continue
		}
		if len(fields) < 3 {
			return nil, false
		}
		filters = append(filters, filter{text, fields[0], fields[1], strings.Join(fields[2:], " ")})
	}
	return filters, true
}

// test is undecided for what the table does not hold, such as a window's title or memory use.
func (f filter) test(p *topology.Process) engine.Status {
	var equal bool
	switch f.field {
	case "imagename":
		equal = topology.Wildcard(f.operand, p.ImageName()) || f.operator == "eq" && p.HasImage(f.operand)
	case "username":
		if p.User() == "" {
			return engine.Undecided
		}
		equal = topology.Wildcard(winsys.Account(f.operand), winsys.Account(p.User()))
	case "pid":
		pid, err := strconv.Atoi(f.operand)
		if err != nil {
			return engine.Failure
		}
		return engine.StatusOf(holds(f.operator, cmp.Compare(p.PID(), pid)))
	default:
		return engine.Undecided
	}
	return engine.StatusOf(equal == (f.operator == "eq" || f.operator == "=="))
}

func holds(operator string, order int) bool {
	switch operator {
	case "eq", "==":
		return order == 0
	case "ne", "!=":
		return order != 0
	case "gt", ">":
		return order > 0
	case "lt", "<":
		return order < 0
	case "ge", ">=":
		return order >= 0
	case "le", "<=":
		return order <= 0
	}
	return false
}

// narrow keeps the matches that may pass every filter, and adds that to their reasons.
func narrow(matches []topology.Match, filters []filter) []topology.Match {
	var kept []topology.Match
next:
	for _, match := range matches {
		for _, f := range filters {
			reason := `it passes the filter "` + f.text + `"`
			switch f.test(match.Process) {
			case engine.Success:
			case engine.Undecided:
				reason = `the filter "` + f.text + `" cannot be checked and may let it through`
			default:
				continue next
			}
			match.Why = strings.TrimPrefix(match.Why+", and "+reason, ", and ")
		}
		kept = append(kept, match)
	}
	return kept
}
