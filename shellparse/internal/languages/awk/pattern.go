package awk

import (
	"regexp"
	"strings"

	"github.com/guardctl/guardctl/internal/text/posixre"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

// compile returns nil for a pattern that is unknown, invalid or beyond the model.
func (r *runner) compile(pattern string) *regexp.Regexp {
	type key struct {
		source string
		flags  posixre.Flags
	}
	flags := posixre.Extended | posixre.Lenient
	if number(r.get("IGNORECASE")) != 0 {
		flags |= posixre.IgnoreCase
	}
	return engine.Once(r.c, key{pattern, flags}, func() *regexp.Regexp {
		r.c.Spend(4 + len(pattern)/elementsPerStep)
		return translate(pattern, flags)
	})
}

// translate adds awk's escapes to POSIX. They hold inside brackets too, so private characters stand in for some meanwhile.
func translate(pattern string, flags posixre.Flags) *regexp.Regexp {
	hide := strings.NewReplacer(`\\`, "\ue000", `\]`, "\ue001", `\-`, "\ue002", `\[`, "\ue003", `\^`, "\ue004", `\.`, "\ue005",
		`\n`, "\n", `\t`, "\t", `\r`, "\r", `\f`, "\f", `\v`, "\v", `\0`, "\x00", `\/`, "/", `\"`, `"`, `\y`, `\b`)
	show := strings.NewReplacer("\ue000", `\\`, "\ue001", `\]`, "\ue002", `\-`, "\ue003", `\[`, "\ue004", `\^`, "\ue005", `\.`)
	translated, err := posixre.Translate(hide.Replace(pattern), flags)
	re, _ := regexp.Compile(show.Replace(translated))
	if err != nil || re == nil || !engine.Known(pattern) {
		return nil
	}
	re.Longest()
	return re
}

func (r *runner) matches(s, pattern string) value {
	re := r.compile(pattern)
	if re == nil || !known(s) {
		return interp.Blur(s, pattern)
	}
	r.c.SpendOn(s)
	return re.MatchString(s)
}

// search finds all matches, with their groups. It returns false if they cannot be told.
func (r *runner) search(s, pattern string) ([][]int, bool) {
	re := r.compile(pattern)
	if re == nil || !known(s) {
		return nil, false
	}
	r.c.Spend(len(s) / bytesPerStep)
	spans := re.FindAllStringSubmatchIndex(s, maxFields)
	return spans, len(spans) < maxFields
}

func groups(s string, spans []int) (texts []string) {
	for i := 0; i < len(spans); i += 2 {
		texts = append(texts, s[max(spans[i], 0):max(spans[i+1], 0)])
	}
	return texts
}

func (r *runner) match(c *call) value {
	s := text(c.Arg(0))
	spans, ok := r.search(s, text(c.Arg(1)))
	start, size := value(0.0), value(-1.0)
	r.fill(c.Arg(2), 0, nil)
	if !ok {
		start, size = interp.Blur(s), interp.Blur(s)
		r.setElement(c.Arg(2), vague, start)
	} else if len(spans) > 0 {
		start, size = interp.Int(spans[0][0]+1), interp.Int(spans[0][1]-spans[0][0])
		r.fill(c.Arg(2), 0, groups(s, spans[0]))
	}
	r.set("RSTART", start)
	r.set("RLENGTH", size)
	return start
}

// substitute is sub, gsub and gensub. It replaces the nth match, or all for zero.
func (r *runner) substitute(c *call, s string, nth int, withGroups bool) (result, count value) {
	spans, ok := r.search(s, text(c.Arg(0)))
	if !ok {
		return interp.Blur(s), interp.Blur(s)
	}
	if nth > 0 {
		spans = spans[min(nth-1, len(spans)):min(nth, len(spans))]
	}
	var out strings.Builder
	copied := 0
	for _, span := range spans {
		out.WriteString(s[copied:span[0]])
		expand(&out, text(c.Arg(1)), groups(s, span), withGroups)
		copied = span[1]
	}
	r.c.Spend(len(spans)/elementsPerStep + out.Len()/bytesPerStep)
	return engine.Bounded(out.String() + s[copied:]), interp.Int(len(spans))
}

func expand(out *strings.Builder, template string, groups []string, withGroups bool) {
	for at := 0; at < len(template) && out.Len() <= 2*engine.MaxValueBytes; at++ {
		escaped := template[at] == '\\' && at+1 < len(template)
		switch next := template[min(at+1, len(template)-1)]; {
		case template[at] == '&':
			out.WriteString(groups[0])
		case escaped && (next == '&' || next == '\\'):
			out.WriteByte(next)
			at++
		case escaped && withGroups && int(next-'0') < min(len(groups), len(digits)):
			out.WriteString(groups[next-'0'])
			at++
		default:
			out.WriteByte(template[at])
		}
	}
}
