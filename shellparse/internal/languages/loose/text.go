package loose

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

// TextFunction finds a function on text.
func TextFunction(name string) Body {
	return interp.Library{
		{"to_s,to_sym,string,strval,escapeshellcmd", func(c *call) value { return c.Str(0) }},
		{"int,to_i,intval,Integer", func(c *call) value { return Integer(c.Str(0)) }},
		{"strip,trim,chomp", trim(strings.Trim)},
		{"lstrip,ltrim,trimStart,trimstart", trim(strings.TrimLeft)},
		{"rstrip,rtrim,trimEnd,trimend", trim(strings.TrimRight)},
		{"lc,downcase,strtolower,lower,casefold,toLowerCase,tolower", func(c *call) value { return strings.ToLower(c.Str(0)) }},
		{"uc,upcase,strtoupper,upper,toUpperCase,toupper", func(c *call) value { return strings.ToUpper(c.Str(0)) }},
		{"removeprefix,delete_prefix", func(c *call) value { return strings.TrimPrefix(c.Str(0), c.Str(1)) }},
		{"removesuffix,delete_suffix", func(c *call) value { return strings.TrimSuffix(c.Str(0), c.Str(1)) }},
		{"partition,rpartition", func(c *call) value { return partition(c.Str(0), c.Str(1), name == "rpartition") }},
		{"tr", func(c *call) value { return translate(c, c.Str(2)) }},
		{"equals", func(c *call) value { return interp.Bool(c.Equal(c.Arg(0), c.Arg(1))) }},
		{"indexOf,indexof", position(strings.Index)},
		{"rindex,rfind,lastIndexOf,lastindexof", position(strings.LastIndex)},
		{"escapeshellarg,shellescape", func(c *call) value { return engine.Quote(c.Str(0)) }},
		{"sprintf,format", func(c *call) value { return c.Sprintf(c.Str(0), c.From(1).InTurn()) }},
		{"start_with?,str_starts_with,startswith,startsWith", hasEnd(interp.HasPrefix)},
		{"end_with?,str_ends_with,endswith,endsWith", hasEnd(interp.HasSuffix)},
		{"split,preg_split", split},
		{"pattern", func(c *call) value { return NewPattern(interp.Pattern{Source: c.Str(0), Flags: c.Str(1)}) }},
		{"match,match?,preg_match", func(c *call) value { return Match(c, c.Arg(0), c.Arg(1)) }},
		{"scan", func(c *call) value {
			return c.SearchAll(PatternOf(c, c.Arg(1)), c.Str(0), func(match interp.Match) value {
				if len(match.Groups) > 1 {
					return interp.NewList(match.Groups[1:]...)
				}
				return match.Groups[0]
			})
		}},
		{"substitute,sub,gsub,str_replace,preg_replace", func(c *call) value { return substitute(c, name) }},
	}.Find(name)
}

func trim(cut func(text, characters string) string) Body {
	return func(c *call) value { return cut(c.Str(0), cmp.Or(c.Str(1), " \t\r\n\v\f")) }
}

func position(search func(text, part string) int) Body {
	return func(c *call) value {
		if _, isList := c.Arg(0).(*interp.Object); isList || len(c.List) > 2 {
			return c.Opaque(c.Args)
		}
		return interp.Find(c.Str(0), c.Str(1), search)
	}
}

// hasEnd tests for a prefix or a suffix, or for any of a list of them.
func hasEnd(has func(text, end string) engine.Status) Body {
	return func(c *call) value {
		return interp.Bool(c.Some(OneOrMany(c, c.Arg(1)), func(end value) engine.Status { return has(c.Str(0), c.Text(end)) }))
	}
}

func partition(s, separator string, fromRight bool) value {
	at := strings.Index(s, separator)
	if fromRight {
		at = strings.LastIndex(s, separator)
	}
	switch {
	case !engine.Known(s + separator):
		return interp.AnyNumberOf(interp.Blur(s))
	case at >= 0:
		return interp.NewList(s[:at], separator, s[at+len(separator):])
	case fromRight:
		return interp.NewList("", "", s)
	}
	return interp.NewList(s, "", "")
}

// translate is Ruby's tr and delete, where every character of the set becomes the same text.
func translate(c *call, to string) value {
	if len(to) > 1 {
		return interp.Blur(c.List...)
	}
	set := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(c.Str(1))
	return c.Substitute(interp.Pattern{Source: "[" + set + "]"}, c.Str(0), -1, func(interp.Match) string { return to })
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
func NewPattern(pattern interp.Pattern) *interp.Native {
	return &interp.Native{Kind: "pattern", Data: pattern.Source, Index: func(value) value { return pattern.Flags }}
}

// IsPattern reports whether v is a regular expression.
func IsPattern(v value) bool { return interp.Is(v, "pattern") != nil }

// PatternOf returns the pattern that a value is or spells.
func PatternOf(c *call, v value) interp.Pattern {
	if IsPattern(v) {
		return interp.Pattern{Source: c.Text(v), Flags: c.Text(c.Index(v, nil))}
	}
	return interp.Pattern{Source: c.Text(v)}
}

// Sought is PatternOf for a replacement, in which text stands for itself.
func Sought(c *call, v value) interp.Pattern {
	if IsPattern(v) {
		return PatternOf(c, v)
	}
	return interp.Pattern{Source: regexp.QuoteMeta(c.Text(v))}
}

// IsGlobal reports whether a pattern asks for all its matches.
func IsGlobal(c *call, pattern value) bool { return strings.Contains(PatternOf(c, pattern).Flags, "g") }

// Match returns the groups of the first match, or None, and keeps them for Group.
func Match(c *call, subject, pattern value) value {
	if IsPattern(subject) {
		subject, pattern = pattern, subject
	}
	groups := c.Search(PatternOf(c, pattern), c.Text(subject), func(match interp.Match) value { return interp.NewList(match.Groups...) })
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
	count := -1
	if name == "sub" || name == "substitute" && !IsGlobal(c, c.Arg(1)) {
		count = 1
	}
	return c.Substitute(Sought(c, c.Arg(1)), c.Str(0), count, func(match interp.Match) string {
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
		pieces = c.SplitAt(PatternOf(c, separator), text, most)
	} else if !interp.IsNone(separator) && separator != " " {
		pieces = interp.Split(text, c.Text(separator), most)
	}
	items := c.Items(pieces)
	for len(items) > 0 && items[len(items)-1].Value == "" {
		items = items[:len(items)-1]
	}
	return interp.Array(items)
}
