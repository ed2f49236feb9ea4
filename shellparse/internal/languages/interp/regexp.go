package interp

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// MaxPatternBytes bounds the regular expressions that are compiled.
const MaxPatternBytes = 2048

// A Pattern is a regular expression in the syntax that the languages share.
type Pattern struct {
	Source string
	Flags  string // letters: i, m, s and x count, and g is left to the caller
}

// A Match is one match of a Pattern.
type Match struct {
	Groups []Value // the whole match first; None for one that took no part
	Names  []string
}

// Group returns one by its number or name, or nil.
func (match Match) Group(name string) Value {
	for i, candidate := range match.Names {
		if name == strconv.Itoa(i) || name == candidate && name != "" {
			return match.Groups[i]
		}
	}
	return nil
}

// compile returns nil if the pattern or text is not known, or if the pattern needs backtracking.
func (m *Machine) compile(p Pattern, text string) *regexp.Regexp {
	if !engine.Known(text) {
		return nil
	}
	m.ctx.Spend(len(text) * (1 + len(p.Source)/32) / itemsPerStep)
	if strings.Count(text, "\n") == 1 && strings.HasSuffix(text, "\n") && strings.HasSuffix(p.Source, "$") {
		p.Flags += "m" // $ also matches before a last newline
	}
	return m.Compile(p)
}

// Compile returns nil if the pattern is not known, or needs backtracking.
func (m *Machine) Compile(p Pattern) *regexp.Regexp {
	if !engine.Known(p.Source+p.Flags) || len(p.Source) > MaxPatternBytes || strings.Contains(p.Flags, "x") {
		return nil
	}
	source := strings.ReplaceAll(p.Source, `\Z`, `\z`)
	for _, flag := range "ims" {
		if strings.ContainsRune(p.Flags, flag) {
			source = "(?" + string(flag) + ")" + source
		}
	}
	return m.ctx.Regexp(source)
}

func matchAt(re *regexp.Regexp, text string, spans []int) Match {
	match := Match{Names: re.SubexpNames()}
	for i := 0; i < len(spans); i += 2 {
		if spans[i] < 0 {
			match.Groups = append(match.Groups, None)
		} else {
			match.Groups = append(match.Groups, text[spans[i]:spans[i+1]])
		}
	}
	return match
}

// Search returns what convert makes of the first match: None if there is none, and unknown if that cannot be told.
func (m *Machine) Search(p Pattern, text string, convert func(Match) Value) Value {
	re := m.compile(p, text)
	if re == nil {
		return Blur(text, p.Source)
	}
	if spans := re.FindStringSubmatchIndex(text); spans != nil {
		return convert(matchAt(re, text, spans))
	}
	return None
}

// SearchAll lists what convert makes of each match.
func (m *Machine) SearchAll(p Pattern, text string, convert func(Match) Value) *Object {
	re := m.compile(p, text)
	if re == nil {
		return AnyNumberOf(Blur(text, p.Source))
	}
	var found []Value
	for _, spans := range re.FindAllStringSubmatchIndex(text, MaxItems+1) {
		found = append(found, convert(matchAt(re, text, spans)))
	}
	return NewList(found...)
}

// SplitAt is Split at the matches of a pattern.
func (m *Machine) SplitAt(p Pattern, text string, limit int) *Object {
	re := m.compile(p, text)
	if re == nil || re.NumSubexp() > 0 {
		return AnyNumberOf(Blur(text, p.Source))
	}
	return Pieces(re.Split(text, limit))
}

// Substitute replaces the first count matches, or all if that is negative.
func (m *Machine) Substitute(p Pattern, text string, count int, replacement func(Match) string) string {
	re := m.compile(p, text)
	if re == nil {
		return Blur(text, p.Source)
	}
	var out strings.Builder
	done := 0
	for _, spans := range re.FindAllStringSubmatchIndex(text, count) {
		if m.ctx.Spend(1); out.Len() > engine.MaxValueBytes {
			return Unknown
		}
		out.WriteString(text[done:spans[0]])
		out.WriteString(replacement(matchAt(re, text, spans)))
		done = spans[1]
	}
	return out.String() + text[done:]
}

// Expand fills a replacement's references to groups, each a sigil and then a digit, or a digit or name between braces.
func (match Match) Expand(template string, sigil byte) string {
	var out strings.Builder
	for out.Len() <= engine.MaxValueBytes {
		before, after, found := strings.Cut(template, string(sigil))
		out.WriteString(before)
		if !found {
			break
		}
		name, rest := after[:min(1, len(after))], after[min(1, len(after)):]
		if name == "{" {
			name, rest, _ = strings.Cut(rest, "}")
		}
		if group := match.Group(name); group != nil {
			text, _ := group.(string)
			out.WriteString(text)
			template = rest
		} else {
			out.WriteByte(sigil)
			template = after
		}
	}
	return out.String()
}
