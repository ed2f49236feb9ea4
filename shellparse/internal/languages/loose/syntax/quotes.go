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
	if t.text = l.delimited(l.codeStart(kind)); kind == substitution {
		if second := strings.TrimLeft(l.rest, " \t\n"); closer(opening) != opening && second != "" {
			opening = second[0]
			l.advance(len(l.rest) - len(second) + 1)
		}
		t.replacement = l.until(opening, "")
	}
	switch {
	case l.rest == "": // it is never closed, so no statement can have it
		t.kind = symbol
	case kind == pattern || kind == substitution:
		t.flags = l.advance(len(l.rest) - len(strings.TrimLeft(l.rest, "gimsxoerdacnpu")))
	}
	switch {
	case operator == "qr":
		t.kind = quotedPattern
	case operator != "tr" && operator != "y":
	case t.replacement == "" && strings.Contains(t.flags, "d") && !strings.Contains(t.flags, "c"):
		t.text = "[" + t.text + "]"
		t.flags += "g"
	default: // any other transliteration is not worked out
		t.text = engine.Unknown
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
	case b == '<' && l.expectsValue() && strings.HasPrefix(strings.TrimLeft(l.rest[1:], "$_:*./?-abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"), ">"):
		return readLine, 0
	case b == '<' && l.previous().is("}") && startsWithHandle(l.rest[1:]): // after the block of map or grep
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
	if from == 0 && len(l.rest) > length+1 && l.rest[length] == ' ' && strings.IndexByte("([{/", l.rest[length+1]) >= 0 {
		length++
	}
	if length == len(l.rest) || strings.IndexByte("([{</|!#'\"~@%,:$^", l.rest[length]) < 0 || l.rest[length] == ',' && name != "s" && name != "m" {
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

// codeStart is what opens code, which may have quotes of its own, inside a quotation.
func (l *lexer) codeStart(kind kind) string {
	if kind == plain {
		return ""
	}
	return map[model.Dialect]string{model.Ruby: "#{", model.PHP: "{$"}[l.dialect]
}

func (l *lexer) delimited(codeStart string) string { return l.until(l.advance(1)[0], codeStart) }

// until reads up to and with the delimiter that closes opening, and returns what comes before it.
func (l *lexer) until(opening byte, codeStart string) string {
	length := closedAt(l.rest, opening, codeStart)
	body := l.advance(length)
	l.advance(1)
	return body
}

func closedAt(s string, opening byte, codeStart string) int {
	depth, closing := 0, closer(opening)
	for at := 0; at < len(s); at++ {
		switch {
		case s[at] == '\\':
			at++
		case codeStart != "" && strings.HasPrefix(s[at:], codeStart):
			at += len(codeStart) + closedAt(s[at+len(codeStart):], '{', "")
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
	if !l.starts("<<") {
		return false
	}
	rest := strings.TrimLeft(l.rest[len("<<"):], "<~-")
	if l.starts("<<< ") || l.dialect == model.Perl && (l.starts(`<< "`) || l.starts("<< '")) {
		rest = strings.TrimPrefix(rest, " ")
	}
	isOperator := l.previous().is("class") || !l.expectsValue() && !l.starts("<<<") && (!l.spaced || l.dialect != model.Perl)
	if isOperator || !isLetter(rest[0]) && rest[0] != '"' && rest[0] != '\'' {
		return false
	}
	l.heredocs = append(l.heredocs, len(l.tokens))
	l.advance(len(l.rest) - len(rest))
	switch rest[0] {
	case '\'':
		l.add(plain, l.delimited(""))
	case '"':
		l.add(interpolated, l.delimited(""))
	default:
		l.add(interpolated, l.advance(nameLength(rest)))
	}
	return true
}

func (l *lexer) heredocBodies() {
	for _, at := range l.heredocs {
		t := &l.tokens[at]
		terminator := strings.TrimSpace(t.text)
		length := 0
		for line := range strings.Lines(l.rest) {
			rest, found := strings.CutPrefix(strings.TrimLeft(line, " \t"), terminator)
			if found && (rest == "\n" || l.dialect == model.PHP && nameLength(rest) == 0) {
				break
			}
			length += len(line)
		}
		t.text = l.advance(length)
		if l.rest == "" { // it is never closed
			t.kind = symbol
		} else if l.dialect == model.PHP {
			t.text = strings.TrimRight(t.text, "\r\n")
		}
		l.advance(len(l.rest) - len(strings.TrimLeft(l.rest, " \t")) + len(terminator))
	}
	l.heredocs = nil
}

// startsWithHandle reports whether text starts with the rest of <FILE>, <$file> or <>.
func startsWithHandle(text string) bool {
	name := strings.TrimPrefix(text, "$")
	return strings.HasPrefix(name[nameLength(name):], ">")
}
