package syntax

import (
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// quoted reads any kind of quotation that starts here.
func (l *lexer) quoted() bool {
	kind, prefix := l.quotation()
	if kind == end {
		return false
	}
	operator := l.advance(prefix)
	t, opening := l.add(kind, ""), l.rest[0]
	if t.text = l.delimited(kind != plain && l.dialect == model.Ruby); kind == substitution {
		if closer(opening) != opening {
			l.advance(len(l.rest) - len(strings.TrimLeft(l.rest, " \n")) + 1)
		}
		if t.replacement = l.until(opening, false); operator != "s" { // a transliteration, whose result is not worked out
			t.text = engine.Unknown
		}
	}
	if kind == pattern || kind == substitution {
		t.flags = l.advance(len(l.rest) - len(strings.TrimLeft(l.rest, "gimsxoerd")))
	}
	return true
}

// quotation returns the kind that starts here, or end, and the length of what comes before its delimiter.
func (l *lexer) quotation() (kind, int) {
	switch b := l.rest[0]; {
	case b == '\'':
		return plain, 0
	case b == '"':
		return interpolated, 0
	case b == '`':
		return command, 0
	case l.dialect == model.PHP:
	case b == '/' && l.expectsValue():
		return pattern, 0
	case l.dialect == model.Ruby && b == '%' && l.expectsValue():
		return l.quoteOperator(1, map[string]kind{"": interpolated, "q": plain, "Q": interpolated, "x": command, "w": words, "W": words, "i": words, "r": pattern})
	case l.dialect == model.Ruby:
	case b == '<' && l.expectsValue() && strings.HasPrefix(strings.TrimLeft(l.rest[1:], "$_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"), ">"):
		return readLine, 0
	case strings.IndexByte("qmsty", b) >= 0 && !l.previous().is("->", "sub", "-"):
		return l.quoteOperator(0, map[string]kind{
			"q": plain, "qq": interpolated, "qx": command, "qw": words, "qr": pattern, "m": pattern, "s": substitution, "tr": substitution, "y": substitution,
		})
	}
	return end, 0
}

func (l *lexer) quoteOperator(from int, kinds map[string]kind) (kind, int) {
	length := from + nameLength(l.rest[from:])
	name := l.rest[from:length]
	if from == 0 && strings.HasPrefix(l.rest[length:], " (") {
		length++
	}
	if length == len(l.rest) || strings.IndexByte("([{</|!#'\"~@%,:", l.rest[length]) < 0 || l.rest[length] == ',' && name != "s" {
		return end, 0
	}
	return kinds[name], length
}

func closer(opening byte) byte {
	if at := strings.IndexByte("([{<", opening); at >= 0 {
		return ")]}>"[at]
	}
	return opening
}

func (l *lexer) delimited(embedsCode bool) string { return l.until(l.advance(1)[0], embedsCode) }

// until reads up to and with the delimiter that closes opening, and returns what comes before it.
func (l *lexer) until(opening byte, embedsCode bool) string {
	length := closedAt(l.rest, opening, embedsCode)
	body := l.advance(length)
	l.advance(1)
	return body
}

func closedAt(s string, opening byte, embedsCode bool) int {
	depth, closing := 0, closer(opening)
	for at := 0; at < len(s); at++ {
		switch {
		case s[at] == '\\':
			at++
		case embedsCode && strings.HasPrefix(s[at:], "#{"):
			at += len("#{") + closedAt(s[at+len("#{"):], '{', false)
		case s[at] == closing && depth == 0:
			return at
		case s[at] == closing:
			depth--
		case s[at] == opening:
			depth++
		}
	}
	return len(s)
}

// heredoc reads the start of one. Its token holds the terminator until the line ends.
func (l *lexer) heredoc() bool {
	if !l.starts("<<") || !l.expectsValue() && !l.starts("<<<") {
		return false
	}
	rest := strings.TrimLeft(l.rest[:min(len(l.rest), len("<<<"))], "<~-") + l.rest[min(len(l.rest), len("<<<")):min(len(l.rest), longestTerminator)]
	skipped := min(len(l.rest), longestTerminator) - len(rest)
	kind, name := interpolated, strings.TrimLeft(rest, `'"`)
	quotes := len(rest) - len(name)
	if name = name[:nameLength(name)]; name == "" || quotes == 0 && (name[0] < 'A' || name[0] > 'Z') {
		return false
	}
	if strings.HasPrefix(rest, "'") {
		kind = plain
	}
	l.heredocs = append(l.heredocs, len(l.tokens))
	l.add(kind, name)
	l.advance(skipped + len(name) + 2*quotes)
	return true
}

const longestTerminator = 64

func (l *lexer) heredocBodies() {
	for _, at := range l.heredocs {
		terminator, length := l.tokens[at].text, 0
		for line := range strings.Lines(l.rest) {
			if rest, found := strings.CutPrefix(strings.TrimLeft(line, " \t"), terminator); found && nameLength(rest) == 0 {
				break
			}
			length += len(line)
		}
		l.tokens[at].text = l.advance(length)
		l.advance(len(l.rest) - len(strings.TrimLeft(l.rest, " \t")) + len(terminator))
	}
	l.heredocs = nil
}
