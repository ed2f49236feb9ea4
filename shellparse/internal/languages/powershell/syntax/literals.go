package syntax

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// A textBuilder joins neighbouring literal pieces.
type textBuilder struct {
	parts   []Node
	pending strings.Builder
}

func (b *textBuilder) add(part Node) {
	b.parts = append(b.parts, tree.Value(b.pending.String()), textOf(part))
	b.pending.Reset()
}

func (b *textBuilder) text() Node {
	if b.parts == nil {
		return tree.Value(b.pending.String())
	}
	return &tree.Template{Parts: append(b.parts, tree.Value(b.pending.String()))}
}

// quoted reads a string in single or double quotes.
func (p *parser) quoted(b *textBuilder) {
	quote := p.peek()
	for p.next(); p.peek() != quote || p.second() == quote; {
		if p.peek() == quote { // doubled
			p.next()
		}
		p.inString(b, quote == '"')
	}
	p.next()
}

// inString reads one character or, if the string expands them, an escape, variable or subexpression.
func (p *parser) inString(b *textBuilder, expands bool) {
	switch {
	case p.peek() == endOfText:
		p.fail("a string is never closed")
	case expands && p.take("`"):
		b.pending.WriteString(p.escape())
	case expands && p.has("$("):
		b.add(p.group())
	case expands && p.peek() == '$' && startsVariable(p.second()):
		b.add(p.variable())
	default:
		b.pending.WriteString(p.next())
	}
}

func (p *parser) hereString() Node {
	var b textBuilder
	p.next()
	quote := p.peek()
	p.next()
	if p.takeWhile(isBlank); !isNewline(p.peek()) {
		p.fail("a here-string must begin at the end of a line")
	}
	for first := true; ; first = false {
		start := p.at
		switch {
		case !p.take("\r\n") && !p.take("\n") && !p.take("\r"):
			p.inString(&b, quote == '"' && !isNewline(p.second()))
		case p.peek() == quote && p.second() == '@':
			p.next()
			p.next()
			return b.text()
		case !first:
			b.pending.WriteString(p.text[start:p.at])
		}
	}
}

func (p *parser) escape() string {
	if at := strings.IndexRune("0abefnrtv", p.peek()); at >= 0 && p.peek() != '\uFFFD' {
		p.next()
		return "\x00\a\b\x1b\f\n\r\t\v"[at : at+1]
	}
	if p.take("u{") {
		code, err := strconv.ParseUint(p.takeWhile(isNameRune), 16, 21)
		if err != nil || !p.take("}") {
			p.fail("a Unicode escape is malformed")
		}
		return string(rune(code))
	}
	return p.next()
}

// word reads a bare word, in which quotes and variables may stand.
func (p *parser) word() Node {
	if endsWord(p.peek()) {
		p.unexpected("a word")
	}
	var b textBuilder
	for !endsWord(p.peek()) {
		if oneOf(p.peek(), `"'`) {
			p.quoted(&b)
		} else {
			p.inString(&b, true)
		}
	}
	return b.text()
}

func startsVariable(r rune) bool { return isNameRune(r) || oneOf(r, "{?$^") }

func (p *parser) variable() *Variable {
	v := &Variable{Splat: p.next() == "@"}
	switch {
	case p.take("{"):
		if v.Name = p.takeWhile(func(r rune) bool { return r != '}' }); !p.take("}") {
			p.unexpected(`"}"`)
		}
		v.Name = strings.ReplaceAll(v.Name, "`", "")
	case oneOf(p.peek(), "?$^"):
		v.Name = p.next()
	default:
		v.Name = p.takeWhile(func(r rune) bool {
			return isNameRune(r) || r == '?' || r == ':' && isNameRune(p.second()) && p.text[p.at-1] != ':'
		})
	}
	if v.Name == "" {
		p.unexpected("a variable's name")
	}
	return v
}

// number reads a number if one comes next and ends at a character that passes the test.
func (p *parser) number(ends func(rune) bool) Node {
	start := p.at
	if oneOf(p.peek(), "+-") {
		p.next()
	}
	digits := p.at
	p.takeWhile(func(r rune) bool {
		exponent := oneOf(r, "+-") && p.at > digits+1 && oneOf(rune(p.text[p.at-1]), "eE") && !oneOf(rune(p.text[digits+1]), "xX")
		return isNameRune(r) || exponent || r == '.' && isDigit(p.second())
	})
	if value, ok := ParseNumber(p.text[digits:p.at]); ok && ends(p.peek()) {
		if digits > start && p.text[start] != '+' {
			value = -value
		}
		return tree.Value(value)
	}
	p.at = start
	return nil
}

// ParseNumber reads a decimal, hexadecimal or binary number, with any multiplier such as "mb".
func ParseNumber(text string) (float64, bool) {
	text, scale := strings.ToLower(text), 1.0
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		text, scale = rest, -1
	}
	if text = strings.TrimPrefix(text, "+"); text == "" || !isDigit(rune(text[0])) && text[0] != '.' || strings.Contains(text, "_") {
		return 0, false
	}
	for i, suffix := range []string{"kb", "mb", "gb", "tb", "pb"} {
		if rest, found := strings.CutSuffix(text, suffix); found {
			text, scale = rest, scale*float64(uint64(1)<<(10*(i+1)))
		}
	}
	if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0b") {
		value, err := strconv.ParseUint(strings.TrimRight(text, "lu"), 0, 64)
		return scale * float64(value), err == nil
	}
	stem := strings.TrimRightFunc(text, unicode.IsLetter)
	switch text[len(stem):] {
	case "", "l", "d", "u", "ul", "s", "us", "y", "uy", "n":
		value, err := strconv.ParseFloat(stem, 64)
		return scale * value, err == nil
	}
	return 0, false
}

// bracketed reads a type's name or an attribute, and returns what is between the brackets.
func (p *parser) bracketed() string {
	start := p.at
	for open := 0; ; p.skipLines() {
		switch p.peek() {
		case endOfText:
			p.unexpected(`"]"`)
		case '"', '\'':
			p.quoted(&textBuilder{})
			continue
		case '[':
			open++
		case ']':
			open--
		}
		if p.next(); open == 0 {
			return strings.TrimSpace(p.text[start+1 : p.at-1])
		}
	}
}
