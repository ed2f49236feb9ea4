package interp

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// Text is v as the language prints it. Alternatives and containers give unknown text.
func (m *Machine) Text(v Value) string {
	switch v := v.(type) {
	case string:
		return v
	case nil, tree.Null:
		return m.lang.NoneText
	case bool:
		if v {
			return m.lang.TrueText
		}
		return m.lang.FalseText
	case float64:
		return strconv.FormatFloat(v+0, 'f', -1, 64)
	case *Native:
		if v.Data != nil {
			return m.Text(v.Data)
		}
	}
	return Blur(v)
}

// CoreText is the text of each alternative of v.
func (m *Machine) CoreText(v Value) engine.Value {
	var texts []string
	for _, one := range Alternatives(v) {
		texts = append(texts, m.Text(one))
	}
	return engine.OneOf(texts...)
}

// Concat is the text of a followed by the text of b.
func (m *Machine) Concat(a, b Value) Value {
	return MapBoth(a, b, func(a, b Value) Value {
		left, right := m.Text(a), m.Text(b)
		if IsUnknown(right) && strings.HasSuffix(left, right) {
			return left
		}
		return m.charge(left + right)
	})
}

// JoinText joins the text of items. If some are there on some paths only, it gives the text with all and with none of those.
func (m *Machine) JoinText(items []Item, separator string) Value {
	join := func(all bool) Value {
		var text Value = ""
		var run strings.Builder
		first := true
		for _, item := range items {
			if !all && !item.certain() || run.Len() > engine.MaxValueBytes {
				continue
			}
			if !first {
				run.WriteString(separator)
			}
			first = false
			if _, several := item.Value.(*alternatives); several {
				text = m.Concat(m.Concat(text, run.String()), item.Value)
				run.Reset()
			} else {
				run.WriteString(m.Text(item.Value))
			}
		}
		return m.Concat(text, run.String())
	}
	if AllCertain(items) {
		return join(true)
	}
	return Join(join(true), join(false))
}

// FromCodes is the text whose characters have these numbers.
func (m *Machine) FromCodes(codes []Item) Value {
	return m.JoinText(Transform(codes, func(i *Item) { i.Value = m.Format(i.Value, "", 'c') }), "")
}

func equalText(a, b string) engine.Status {
	if engine.Known(a) && engine.Known(b) {
		return engine.StatusOf(a == b)
	}
	if engine.Known(a) {
		a, b = b, a
	}
	if parts := engine.KnownParts(a); engine.Known(b) && (!strings.HasPrefix(b, parts[0]) || !strings.HasSuffix(b, parts[len(parts)-1])) {
		return engine.Failure
	}
	return engine.Undecided
}

// Contains says whether text has a part.
func Contains(text, part string) engine.Status {
	switch {
	case !engine.Known(part):
		lacks := func(piece string) bool { return !strings.Contains(text, piece) }
		return engine.Failure.Or(engine.StatusOf(!engine.Known(text) || !slices.ContainsFunc(engine.KnownParts(part), lacks)))
	case strings.Contains(text, part):
		return engine.Success
	}
	return engine.Failure.Or(engine.StatusOf(!engine.Known(text)))
}

// HasPrefix says whether text starts with a prefix.
func HasPrefix(text, prefix string) engine.Status {
	return hasEnd(engine.KnownParts(text)[0], text, prefix, strings.HasPrefix)
}

// HasSuffix says whether text ends with a suffix.
func HasSuffix(text, suffix string) engine.Status {
	parts := engine.KnownParts(text)
	return hasEnd(parts[len(parts)-1], text, suffix, strings.HasSuffix)
}

func hasEnd(known, text, end string, has func(s, end string) bool) engine.Status {
	if !engine.Known(end) || !engine.Known(text) && len(known) < len(end) && has(end, known) {
		return engine.Undecided
	}
	return engine.StatusOf(has(known, end))
}

// Find is the position of a part in text, or -1, by a search such as strings.Index.
func Find(text, part string, search func(s, part string) int) Value {
	if !engine.Known(text) || !engine.Known(part) {
		return Blur(text, part)
	}
	at := search(text, part)
	if at < 0 {
		return Int(at)
	}
	return Int(len([]rune(text[:at])))
}

// Replace replaces the first count of old, or all if that is negative.
func Replace(text, old, replacement string, count int) string {
	if !engine.Known(old) || strings.Count(text, old)*len(replacement) > engine.MaxValueBytes {
		return Blur(text, old)
	}
	return strings.Replace(text, old, replacement, count)
}

// Pieces makes a list of the results of splitting. An unknown piece may be any number of them.
func Pieces(pieces []string) *Object {
	items := make([]Item, min(len(pieces), MaxItems+1))
	for i := range items {
		items[i] = Item{Value: pieces[i], Many: IsUnknown(pieces[i])}
	}
	return Array(items)
}

// Split cuts text at a separator into at most limit pieces, or any number if that is negative.
func Split(text, separator string, limit int) *Object {
	if !engine.Known(separator) {
		return AnyNumberOf(Blur(text, separator))
	}
	return Pieces(strings.SplitN(text, separator, limit))
}

// Fields is Split at runs of space.
func Fields(text string, limit int) *Object {
	var pieces []string
	for text = strings.TrimLeftFunc(text, unicode.IsSpace); text != "" && len(pieces) <= MaxItems; {
		end := strings.IndexFunc(text, unicode.IsSpace)
		if end < 0 || len(pieces) == limit-1 {
			end = len(text)
		}
		pieces, text = append(pieces, text[:end]), strings.TrimLeftFunc(text[end:], unicode.IsSpace)
	}
	return Pieces(pieces)
}

// Lines cuts text into lines, with or without their ends.
func Lines(text string, ends bool) *Object {
	var pieces []string
	for line := range strings.Lines(text) {
		if bare := strings.TrimRight(line, "\r\n"); !ends || IsUnknown(bare) {
			line = bare
		}
		pieces = append(pieces, line)
	}
	return Pieces(pieces)
}

// LeadingInt reads the whole number that text starts with, as parseInt and atoi do.
func LeadingInt(text string) (float64, bool) {
	text = strings.TrimSpace(text)
	digits := strings.TrimLeft(text, "+-")
	return ParseNumber(text[:len(text)-len(strings.TrimLeft(digits, "0123456789"))])
}
