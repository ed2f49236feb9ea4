package powershell

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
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
		return array(f.flatMap(f.items(left), func(item value) value { return f.split(item, f.items(right), caseSensitive) }))
	}
	replace := func(item value) value { return f.replace(item, f.items(right), caseSensitive) }
	test := func(item value) engine.Status { return f.test(operator, caseSensitive, item, right) }
	return interp.Map(left, func(left value) value {
		switch {
		case operator == "replace" && isArray(left):
			return array(mapItems(f.items(left), replace))
		case operator == "replace":
			return replace(left)
		case isArray(left):
			return array(interp.Sift(f.items(left), func(i item) engine.Status { return test(i.Value) }))
		case strings.HasSuffix(operator, "match"):
			f.setMatches(left, right, caseSensitive)
		}
		if passes := test(left); passes != engine.Undecided || !isUnknown(left) {
			return boolean(passes)
		}
		return interp.Blur(left) // it may be an array, which would give the items that pass
	})
}

func (f frame) contains(haystack, needle value, caseSensitive bool) engine.Status {
	return f.Some(f.items(haystack), func(item value) engine.Status { return f.test("eq", caseSensitive, item, needle) })
}

// test compares single values.
func (f frame) test(operator string, caseSensitive bool, left, right value) engine.Status {
	return f.Truth(interp.MapBoth(left, right, func(left, right value) value {
		switch operator {
		case "like", "match":
			return boolean(f.matches(operator, caseSensitive, f.flat(left), f.flat(right)))
		case "notlike", "notmatch":
			return boolean(f.matches(operator[len("not"):], caseSensitive, f.flat(left), f.flat(right)).Not())
		}
		sign, known := f.order(left, right, caseSensitive)
		if !known {
			return unknown
		}
		return engine.Holds(operator, sign)
	}))
}

// order compares as PowerShell does, converting the right side to the type of the left.
func (f frame) order(left, right value, caseSensitive bool) (sign int, known bool) {
	if isUnknown(left) || isUnknown(right) || isArray(right) && !interp.AllCertain(f.items(right)) {
		return 0, false
	}
	if interp.IsNone(left) || interp.IsNone(right) {
		return cmp.Compare(engine.StatusOf(interp.IsNone(left)), engine.StatusOf(interp.IsNone(right))), true
	}
	switch left := left.(type) {
	case float64:
		if n, ok := f.number(right); ok {
			return cmp.Compare(left, n), true
		}
		return 1, engine.Known(f.flat(right))
	case bool:
		return cmp.Compare(f.truth(right), engine.StatusOf(left)), true
	case string, flag:
		a, b := f.flat(left), f.flat(right)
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

func pattern(source string, caseSensitive bool) interp.Pattern {
	if caseSensitive {
		return interp.Pattern{Source: source}
	}
	return interp.Pattern{Source: source, Flags: "i"}
}

func (f frame) matches(operator string, caseSensitive bool, subject, source string) engine.Status {
	openStart := !strings.Contains(source, "^")
	if operator == "like" {
		openStart = strings.HasPrefix(source, "*")
		source = winsys.GlobRegexp(strings.NewReplacer("``", "`", "`", `\`, `\`, `\\`, "[!", `[\!`, "[^", `[\^`).Replace(source))
	} else if ahead := f.Context().Regexp(leadingLookahead).FindStringSubmatch(source); ahead != nil && len(source) <= interp.MaxPatternBytes {
		holds := f.matches(operator, caseSensitive, subject, "^(?:"+ahead[2]+")")
		if ahead[1] == "!" {
			holds = holds.Not()
		}
		return holds.AllOf(f.matches(operator, caseSensitive, subject, "^"+ahead[3]))
	}
	f.Context().SpendOn(subject)
	return winsys.MatchPartly(f.Compile(pattern(source, caseSensitive)), subject, openStart)
}

// setMatches sets $Matches if the pattern may match.
func (f frame) setMatches(subject, source value, caseSensitive bool) {
	tables := interp.Map(f.text(subject), func(s value) value {
		table := f.Search(pattern(f.flat(source), caseSensitive), f.Text(s), func(match interp.Match) value {
			return interp.NewObject(tree.Dict, groupsOf(match))
		})
		if table == interp.None {
			return nil
		}
		return table
	})
	if tables != nil {
		f.setVariable("matches", tables)
	}
}

// groupsOf numbers groups as .NET does: the named ones come last.
func groupsOf(match interp.Match) (entries list) {
	var named list
	for i, name := range match.Names {
		if name == "" {
			entries = append(entries, item{Value: match.Groups[i]})
		} else {
			named = append(named, item{Key: name, Value: match.Groups[i]})
		}
	}
	entries = append(entries, named...)
	for i := range entries {
		entries[i].Key = strconv.Itoa(i)
	}
	return append(entries, named...)
}

func (f frame) split(subject value, args list, caseSensitive bool) value {
	most, ok := f.integer(f.itemAt(args, 1))
	if !ok || most <= 0 {
		most = -1
	}
	if len(args) > 2 {
		return f.blur(subject)
	}
	return f.eachText(subject, func(s string) value { return f.SplitAt(pattern(f.flat(f.itemAt(args, 0)), caseSensitive), s, most) })
}

func (f frame) replace(subject value, args list, caseSensitive bool) value {
	with := strings.ReplaceAll(f.flat(f.itemAt(args, 1)), "$&", "$0")
	if is[closure](f.itemAt(args, 1)) {
		with = unknown
	}
	return f.eachText(subject, func(s string) value {
		return f.Substitute(pattern(f.flat(f.itemAt(args, 0)), caseSensitive), s, -1, func(match interp.Match) string { return match.Expand(with, '$') })
	})
}

// leadingLookahead takes apart ^(?!a)b, the usual way to say "b but not a", which Go's engine lacks.
const leadingLookahead = `^\^\(\?([!=])([^()]*(?:\([^()]*\)[^()]*)*)\)([^|]*)$`
