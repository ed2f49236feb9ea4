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
			if passes := f.test(operator, caseSensitive, left, right); passes != engine.Undecided || !isUnknown(left) {
				return boolean(passes)
			}
			return blur(left) // it may be a list, which would give the items that pass
		}
		kept := list{}
		for _, item := range items {
			v, _ := unwrap(item)
			kept = keep(kept, item, f.test(operator, caseSensitive, v, right))
		}
		return kept
	})
}

func (f frame) contains(haystack, needle value, caseSensitive bool) engine.Status {
	found := engine.Failure
	for _, item := range f.items(haystack) {
		v, certain := unwrap(item)
		found = found.AnyOf(f.test("eq", caseSensitive, v, needle).AllOf(sure(certain)))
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
			sign, known := order(left, right, caseSensitive)
			if !known {
				return boolean(engine.Undecided)
			}
			return strings.Contains([]string{"ne lt le", "eq le ge", "ne gt ge"}[sign+1], operator)
		})
	}))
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
		other, ok := right.(time.Time)
		return left.Compare(other), ok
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
	return f.c.Regexp(pattern)
}

func (f frame) matches(operator string, caseSensitive bool, subject, pattern string) engine.Status {
	openStart := !strings.Contains(pattern, "^")
	if operator == "like" {
		openStart = strings.HasPrefix(pattern, "*")
		pattern = winsys.GlobRegexp(strings.NewReplacer("``", "`", "`", `\`, `\`, `\\`, "[!", `[\!`, "[^", `[\^`).Replace(pattern))
	} else if ahead := f.compile(leadingLookahead, true).FindStringSubmatch(pattern); ahead != nil && len(pattern) <= maxPatternBytes {
		holds := f.matches(operator, caseSensitive, subject, "^(?:"+ahead[2]+")")
		if ahead[1] == "!" {
			holds = holds.Not()
		}
		return holds.AllOf(f.matches(operator, caseSensitive, subject, "^"+ahead[3]))
	}
	f.c.SpendOn(subject)
	return winsys.MatchPartly(f.compile(pattern, caseSensitive), subject, openStart)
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
	return eachText(subject, func(s string) value {
		if f.c.SpendOn(s); re == nil || is[closure](itemAt(args, 1)) || len(s)*len(with) > 4*engine.MaxValueBytes {
			return unknown
		}
		template := f.compile(`\$(\d+)`, true).ReplaceAllString(strings.ReplaceAll(with, "$&", "${0}"), "$${$1}")
		return engine.Bounded(re.ReplaceAllString(s, template))
	})
}
