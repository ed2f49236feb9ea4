package syntax

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

type kind uint8

const (
	end kind = iota
	newline
	indent
	dedent
	word
	number
	text // a string literal's body
	symbol
)

type token struct {
	kind   kind
	text   string
	prefix string // of a string, in lower case
	line   int
}

type lexer struct {
	source   string
	at, line int
	brackets int
	indents  []int
	tokens   []token
}

// tokenize reads statements or, if bracketed, an expression in which line ends mean nothing.
func tokenize(source string, line int, bracketed bool) []token {
	l := lexer{source: source, line: line, tokens: make([]token, 0, len(source)/6+4)}
	if bracketed {
		l.brackets = 1
	} else {
		l.indentation()
	}
	for l.at < len(source) {
		l.next()
	}
	if len(l.tokens) == 0 || l.tokens[len(l.tokens)-1].kind != newline {
		l.add(newline, "")
	}
	for range max(0, len(l.indents)-1) {
		l.add(dedent, "")
	}
	l.add(end, "")
	return l.tokens
}

func (l *lexer) add(kind kind, text string) {
	l.tokens = append(l.tokens, token{kind: kind, text: text, line: l.line})
}

func (l *lexer) take(kind kind, length int) {
	l.add(kind, l.source[l.at:l.at+length])
	l.at += length
}

func (l *lexer) next() {
	rest := l.source[l.at:]
	switch b := rest[0]; {
	case b == ' ' || b == '\t' || b == '\f':
		l.at++
	case b == '#':
		l.at += lineLength(rest)
	case strings.HasPrefix(rest, "\\\n"):
		l.at, l.line = l.at+2, l.line+1
	case b == '\n':
		if l.brackets == 0 {
			l.add(newline, "")
		}
		if l.at, l.line = l.at+1, l.line+1; l.brackets == 0 {
			l.indentation()
		}
	case isDigit(b) || b == '.' && len(rest) > 1 && isDigit(rest[1]):
		l.take(number, numberLength(rest))
	case isWordByte(b) || isQuote(b):
		l.wordOrString(rest)
	default:
		l.symbol(rest)
	}
}

func lineLength(s string) int {
	line, _, _ := strings.Cut(s, "\n")
	return len(line)
}

// indentation takes the first line's as the margin, as Python 3.14 does for -c.
func (l *lexer) indentation() {
	for l.at < len(l.source) {
		line := l.source[l.at : l.at+lineLength(l.source[l.at:])]
		code := strings.TrimLeft(line, " \t\f")
		if code == "" || code[0] == '#' {
			l.at, l.line = l.at+len(line)+1, l.line+1
			continue
		}
		margin := line[:len(line)-len(code)]
		margin = margin[strings.LastIndexByte(margin, '\f')+1:]
		width := len(margin) + 7*strings.Count(margin, "\t")
		for len(l.indents) > 1 && width < l.indents[len(l.indents)-1] {
			l.indents = l.indents[:len(l.indents)-1]
			l.add(dedent, "")
		}
		if len(l.indents) == 0 || width > l.indents[len(l.indents)-1] {
			if l.indents = append(l.indents, width); len(l.indents) > 1 {
				l.add(indent, "")
			}
		}
		return
	}
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }
func isQuote(b byte) bool { return b == '"' || b == '\'' }
func isWordByte(b byte) bool {
	return b == '_' || b >= 0x80 || isDigit(b) || b|0x20 >= 'a' && b|0x20 <= 'z'
}

func numberLength(s string) int {
	if len(s) > 2 && s[0] == '0' && strings.IndexByte("xXoObB", s[1]) >= 0 {
		return len(s) - len(strings.TrimLeft(s[2:], "0123456789abcdefABCDEF_"))
	}
	rest := strings.TrimLeft(s, "0123456789_")
	rest = strings.TrimLeft(strings.TrimPrefix(rest, "."), "0123456789_")
	if len(rest) > 1 && rest[0]|0x20 == 'e' && (isDigit(rest[1]) || rest[1] == '-' || rest[1] == '+') {
		rest = strings.TrimLeft(rest[2:], "0123456789_")
	}
	return len(s) - len(strings.TrimLeft(rest, "jJL"))
}

// stringPrefix returns the length of the word that s starts with, and whether a string literal follows as part of it.
func stringPrefix(s string) (length int, isString bool) {
	for length < len(s) && isWordByte(s[length]) {
		length++
	}
	return length, length <= 2 && length < len(s) && isQuote(s[length]) && strings.Trim(s[:length], "rRbBuUfFtT") == ""
}

func (l *lexer) wordOrString(rest string) {
	length, isString := stringPrefix(rest)
	if !isString {
		l.take(word, length)
		return
	}
	body, total := scanString(rest, length, l.line, 0)
	l.tokens = append(l.tokens, token{text, body, strings.ToLower(rest[:length]), l.line})
	l.at, l.line = l.at+total, l.line+strings.Count(body, "\n")
}

// scanString reads the literal that s starts with, whose prefix has a length. It returns the body and the whole length.
func scanString(s string, prefix, line, depth int) (body string, length int) {
	quote := s[prefix : prefix+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(s[prefix:], triple) {
		quote = triple
	}
	formatted, start := strings.ContainsAny(s[:prefix], "fFtT"), prefix+len(quote)
	for at := start; at < len(s); at++ {
		switch b := s[at]; {
		case b == '\\' && (!formatted || !strings.HasPrefix(s[at+1:], "{")), formatted && strings.HasPrefix(s[at:], "{{"):
			at++
		case formatted && b == '{':
			_, fieldLength := scanField(s[at+1:], line, depth+1)
			at += fieldLength
		case b == quote[0] && strings.HasPrefix(s[at:], quote):
			return s[start:at], at + len(quote)
		case b == '\n' && len(quote) == 1:
			at = len(s)
		}
	}
	tree.Fail(line, "a string is not closed")
	return "", 0
}

// scanField reads what follows "{" in an f-string. It returns the lengths of the expression, and of all up to and with "}".
func scanField(s string, line, depth int) (expression, length int) {
	if depth > tree.MaxDepth/16 {
		panic(tree.Failure{Err: tree.ErrTooDeep})
	}
	brackets := 0
	expression = -1
	for at := 0; at < len(s); at++ {
		switch b := s[at]; {
		case b == '}' && brackets == 0:
			if expression < 0 {
				expression = at
			}
			return expression, at + 1
		case expression >= 0:
			if b == '{' {
				_, nested := scanField(s[at+1:], line, depth+1)
				at += nested
			}
		case isWordByte(b) || isQuote(b):
			size, isString := stringPrefix(s[at:])
			if isString {
				_, size = scanString(s[at:], size, line, depth)
			}
			at += size - 1
		case b == '#':
			at += lineLength(s[at:])
		case b == '(' || b == '[' || b == '{':
			brackets++
		case b == ')' || b == ']' || b == '}':
			brackets--
		case brackets == 0 && (b == ':' || b == '!' && !strings.HasPrefix(s[at:], "!=")):
			expression = at
		}
	}
	tree.Fail(line, "a field of an f-string is not closed")
	return 0, 0
}

func (l *lexer) symbol(rest string) {
	length := 1
	switch b := rest[0]; {
	case b == '(' || b == '[' || b == '{':
		l.brackets++
	case b == ')' || b == ']' || b == '}':
		l.brackets = max(0, l.brackets-1)
	case strings.HasPrefix(rest, "..."):
		length = 3
	case strings.HasPrefix(rest, "->"):
		length = 2
	case strings.IndexByte("+-*/%&|^@<>=!:", b) >= 0:
		if len(rest) > 1 && rest[1] == b && strings.IndexByte("*/<>", b) >= 0 {
			length++
		}
		if len(rest) > length && rest[length] == '=' {
			length++
		}
	}
	l.take(symbol, length)
}
