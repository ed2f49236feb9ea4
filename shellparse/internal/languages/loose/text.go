package loose

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

func textFunction(name string) Body {
	switch name {
	case "to_s", "to_sym", "string", "strval", "escapeshellcmd":
		return func(c *call) value { return c.Str(0) }
	case "int", "to_i", "intval", "Integer":
		return func(c *call) value { return Integer(c.Str(0)) }
	case "strip", "trim", "rtrim":
		return func(c *call) value { return strings.Trim(c.Str(0), cmp.Or(c.Str(1), " \t\r\n")) }
	case "lc", "downcase", "strtolower":
		return func(c *call) value { return strings.ToLower(c.Str(0)) }
	case "uc", "upcase", "strtoupper":
		return func(c *call) value { return strings.ToUpper(c.Str(0)) }
	case "escapeshellarg", "shellescape":
		return func(c *call) value { return engine.Quote(c.Str(0)) }
	case "sprintf", "format":
		return func(c *call) value { return c.Sprintf(c.Str(0), c.From(1).InTurn()) }
	case "start_with?", "str_starts_with":
		return func(c *call) value { return interp.Bool(interp.HasPrefix(c.Str(0), c.Str(1))) }
	case "end_with?", "str_ends_with":
		return func(c *call) value { return interp.Bool(interp.HasSuffix(c.Str(0), c.Str(1))) }
	case "split", "preg_split":
		return split
	case "pattern":
		return func(c *call) value { return NewPattern(interp.Pattern{Source: c.Str(0), Flags: c.Str(1)}) }
	case "match", "match?", "preg_match":
		return func(c *call) value { return Match(c, c.Arg(0), c.Arg(1)) }
	case "scan":
		return func(c *call) value {
			return c.SearchAll(patternOf(c, c.Arg(1)), c.Str(0), func(match interp.Match) value {
				if len(match.Groups) > 1 {
					return interp.NewList(match.Groups[1:]...)
				}
				return match.Groups[0]
			})
		}
	case "substitute", "sub", "gsub", "str_replace", "preg_replace":
		return func(c *call) value { return substitute(c, name) }
	}
	return nil
}

// Integer is atoi.
func Integer(text string) value {
	if !engine.Known(text) {
		return interp.Blur(text)
	}
	number, _ := interp.LeadingInt(text)
	return number
}

// NewPattern returns a regular expression as a value.
func NewPattern(pattern interp.Pattern) value {
	return &interp.Native{Kind: "pattern", Data: pattern.Source, Index: func(value) value { return pattern.Flags }}
}

// IsPattern reports whether v is a regular expression.
func IsPattern(v value) bool { return interp.Is(v, "pattern") != nil }

// patternOf returns the pattern that a value is or spells.
func patternOf(c *call, v value) interp.Pattern {
	if IsPattern(v) {
		return interp.Pattern{Source: c.Text(v), Flags: c.Text(c.Index(v, nil))}
	}
	return interp.Pattern{Source: c.Text(v)}
}

// IsGlobal reports whether a pattern asks for all its matches.
func IsGlobal(c *call, pattern value) bool { return strings.Contains(patternOf(c, pattern).Flags, "g") }

// Match returns the groups of the first match, or None, and keeps them for Group.
func Match(c *call, subject, pattern value) value {
	if IsPattern(subject) {
		subject, pattern = pattern, subject
	}
	groups := c.Search(patternOf(c, pattern), c.Text(subject), func(match interp.Match) value { return interp.NewList(match.Groups...) })
	if groups != interp.None {
		c.SetState(c.Machine, "groups", groups)
	}
	return groups
}

// Group is $1 and its like. It is nil for any other name.
func Group(m *interp.Machine, name string) value {
	if len(name) != 2 || name[0] != '$' || name[1] < '1' || name[1] > '9' {
		return nil
	}
	return m.Index(m.State(m, "groups", interp.None), interp.Int(int(name[1]-'0')))
}

func substitute(c *call, name string) value {
	pattern := patternOf(c, c.Arg(1))
	if !IsPattern(c.Arg(1)) {
		pattern.Source = interp.QuotePattern(pattern.Source)
	}
	count := -1
	if name == "sub" || name == "substitute" && !IsGlobal(c, c.Arg(1)) {
		count = 1
	}
	return c.Substitute(pattern, c.Str(0), count, func(match interp.Match) string {
		if Block(c) == nil {
			return match.Expand(match.Expand(c.Str(2), '\\'), '$')
		}
		c.SetState(c.Machine, "groups", interp.NewList(match.Groups...))
		return c.Text(c.Call(Block(c), match.Groups[0]))
	})
}

// split cuts text at a pattern or other text. A single space stands for any run of space, and empty pieces at the end are dropped.
func split(c *call) value {
	text, separator := c.Str(0), c.Arg(1)
	most, limited := interp.AsInt(c.Arg(2))
	if !limited || most <= 0 {
		most = -1
	}
	pieces := interp.Fields(text, most)
	if IsPattern(separator) {
		pieces = c.SplitAt(patternOf(c, separator), text, most)
	} else if !interp.IsNone(separator) && separator != " " {
		pieces = interp.Split(text, c.Text(separator), most)
	}
	items := c.Items(pieces)
	for len(items) > 0 && items[len(items)-1].Value == "" {
		items = items[:len(items)-1]
	}
	return interp.Array(items)
}
