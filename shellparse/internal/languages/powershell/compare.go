package powershell

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
)

const (
	maxPatternBytes = 8 << 10

	// leadingLookahead takes apart ^(?!a)b, the usual way to say "b but not a", which Go's engine lacks.
	leadingLookahead = `^\^\(\?([!=])([^()]*(?:\([^()]*\)[^()]*)*)\)([^|]*)$`
)

func (f frame) comparison(operator string, caseSensitive bool, left, right value) value {
	switch operator {
	case "in", "notin":
		return f.comparison(strings.Replace(operator, "in", "contains", 1), caseSensitive, right, left)
	case "contains":
		return boolean(f.contains(left, right, caseSensitive))
	case "notcontains":
		return boolean(f.contains(left, right, caseSensitive).Not())
	case "split":
		return f.flatMap(left, func(item value) value { return f.split(item, f.items(right), caseSensitive) })
	}
	return each(left, func(left value) value {
		items, isList := left.(list)
		switch {
		case operator == "replace" && isList:
			return mapItems(items, func(item value) value { return f.replace(item, f.items(right), caseSensitive) })
		case operator == "replace":
			return f.replace(left, f.items(right), caseSensitive)
		case !isList:
			if strings.HasSuffix(operator, "match") {
				f.setMatches(left, right, caseSensitive)
			}
			return f.typedResult(f.test(operator, caseSensitive, left, right), left)
		}
		kept := list{}
		for _, item := range items {
			v, _ := unwrap(item)
			kept = keep(kept, item, f.test(operator, caseSensitive, v, right))
		}
		return kept
	})
}

// typedResult allows for an unknown left side being a list, of which a comparison gives the items that pass.
func (f frame) typedResult(passes engine.Status, left value) value {
	if passes == engine.Undecided && isUnknown(left) {
		return blur(left)
	}
	return boolean(passes)
}

func (f frame) contains(haystack, needle value, caseSensitive bool) engine.Status {
	found := engine.Failure
	for _, item := range f.items(haystack) {
		v, certain := unwrap(item)
		equal := f.test("eq", caseSensitive, v, needle)
		if !certain {
			equal = winsys.And(equal, engine.Undecided)
		}
		found = winsys.Or(found, equal)
	}
	return found
}

// test compares single values.
func (f frame) test(operator string, caseSensitive bool, left, right value) engine.Status {
	return truth(each(left, func(left value) value {
		return each(right, func(right value) value {
			switch operator {
			case "like", "match":
				return boolean(f.matches(operator, caseSensitive, flat(left), flat(right)))
			case "notlike", "notmatch":
				return boolean(f.matches(operator[len("not"):], caseSensitive, flat(left), flat(right)).Not())
			}
			return boolean(relates(operator, caseSensitive, left, right))
		})
	}))
}

func relates(operator string, caseSensitive bool, left, right value) engine.Status {
	sign, known := order(left, right, caseSensitive)
	if !known {
		return engine.Undecided
	}
	switch operator {
	case "eq":
		return engine.StatusOf(sign == 0)
	case "ne":
		return engine.StatusOf(sign != 0)
	case "gt", "ge":
		return engine.StatusOf(sign > 0 || sign == 0 && operator == "ge")
	}
	return engine.StatusOf(sign < 0 || sign == 0 && operator == "le")
}

// order compares as PowerShell does, converting the right side to the type of the left.
func order(left, right value, caseSensitive bool) (sign int, known bool) {
	if items, isList := right.(list); isUnknown(left) || isUnknown(right) || isList && !allCertain(items) {
		return 0, false
	}
	switch {
	case left == nil && right == nil:
		return 0, true
	case left == nil:
		return -1, true
	case right == nil:
		return 1, true
	}
	switch left := left.(type) {
	case float64:
		if n, ok := number(right); ok {
			return cmp.Compare(left, n), true
		}
		return 1, engine.Known(flat(right))
	case bool:
		return cmp.Compare(truth(right), engine.StatusOf(left)), true
	case string, flag:
		a, b := flat(left), flat(right)
		if !caseSensitive {
			a, b = strings.ToLower(a), strings.ToLower(b)
		}
		return cmp.Compare(a, b), engine.Known(b)
	case time.Time:
		other, ok := parseTime(right).(time.Time)
		return left.Compare(other), ok
	case time.Duration:
		other, ok := right.(time.Duration)
		return cmp.Compare(left, other), ok
	case process:
		if other, ok := right.(process); ok && other.PID() != left.PID() {
			return cmp.Compare(left.PID(), other.PID()), true
		}
	}
	return 0, false
}

// compile returns nil for a pattern that is unknown, or that needs what only .NET has, such as lookahead.
func (f frame) compile(pattern string, caseSensitive bool) *regexp.Regexp {
	if !engine.Known(pattern) || len(pattern) > maxPatternBytes {
		return nil
	}
	if !caseSensitive {
		pattern = "(?i)" + pattern
	}
	re, seen := f.regexps[pattern]
	if !seen {
		f.c.Spend(20 + len(pattern))
		re, _ = regexp.Compile(pattern)
		f.regexps[pattern] = re
	}
	return re
}

func (f frame) matches(operator string, caseSensitive bool, subject, pattern string) engine.Status {
	openStart := !strings.Contains(pattern, "^")
	if operator == "like" {
		openStart, pattern = strings.HasPrefix(pattern, "*"), "(?s)^"+winsys.WildcardRegexp(pattern, '*', '?')+"$"
	} else if ahead := f.compile(leadingLookahead, true).FindStringSubmatch(pattern); ahead != nil && len(pattern) <= maxPatternBytes {
		holds := f.matches(operator, caseSensitive, subject, "^(?:"+ahead[2]+")")
		if ahead[1] == "!" {
			holds = holds.Not()
		}
		return winsys.And(holds, f.matches(operator, caseSensitive, subject, "^"+ahead[3]))
	}
	re := f.compile(pattern, caseSensitive)
	if f.c.SpendOn(subject); re == nil {
		return engine.Undecided
	}
	return winsys.MatchPartly(re, subject, openStart)
}

// setMatches sets $Matches if the pattern may match.
func (f frame) setMatches(subject, pattern value, caseSensitive bool) {
	var tables []value
	for _, s := range text(subject).Alternatives() {
		re := f.compile(flat(pattern), caseSensitive)
		if re == nil || !engine.Known(s) {
			tables = append(tables, blur(s))
		} else if groups := re.FindStringSubmatch(s); groups != nil {
			table := groupsOf(re, groups, func(group string) value { return group })
			table.kind, tables = hashtable, append(tables, table)
		}
	}
	if tables != nil {
		f.setVariable("matches", anyOf(tables))
	}
}

// groupsOf numbers groups as .NET does: the named ones come last.
func groupsOf(re *regexp.Regexp, groups []string, wrap func(string) value) *object {
	table, next := &object{kind: "groups"}, 0
	for _, named := range []bool{false, true} {
		for i, name := range re.SubexpNames() {
			if (name != "") != named {
				continue
			}
			table.add(strconv.Itoa(next), wrap(groups[i]))
			if next++; named {
				table.add(name, wrap(groups[i]))
			}
		}
	}
	return table
}

func (f frame) split(subject value, args list, caseSensitive bool) value {
	re, most := f.compile(flat(itemAt(args, 0)), caseSensitive), -1
	if n, ok := integer(itemAt(args, 1)); ok && n > 0 {
		most = n
	}
	return eachText(subject, func(s string) value {
		if f.c.SpendOn(s); re == nil || re.NumSubexp() > 0 || len(args) > 2 {
			return unknown
		}
		return bounded(listOf(re.Split(s, most)))
	})
}

func (f frame) replace(subject value, args list, caseSensitive bool) value {
	re, with := f.compile(flat(itemAt(args, 0)), caseSensitive), flat(itemAt(args, 1))
	_, computed := itemAt(args, 1).(closure)
	return eachText(subject, func(s string) value {
		if f.c.SpendOn(s); re == nil || computed || len(s)*len(with) > 4*engine.MaxValueBytes {
			return unknown
		}
		template := f.compile(`\$(\d+)`, true).ReplaceAllString(strings.ReplaceAll(with, "$&", "${0}"), "$${$1}")
		return engine.Bounded(re.ReplaceAllString(s, template))
	})
}
