package syntax

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

type kind uint8

const (
	end kind = iota
	word
	variable // with its sigil
	number
	symbol
	plain         // text without interpolation
	interpolated  // text with it
	command       // in backticks
	words         // a quoted list of words
	pattern       // a regular expression
	quotedPattern // Perl's qr, which is not matched where it stands
	substitution
	readLine // Perl's <HANDLE>
)

type token struct {
	kind               kind
	text               string
	replacement, flags string // of a pattern or substitution
	line               int
	spaced, startsLine bool
}

func (t *token) is(spellings ...string) bool {
	return (t.kind == word || t.kind == symbol) && slices.Contains(spellings, t.text)
}

const bytesPerToken = 4 // in usual source

type lexer struct {
	dialect            model.Dialect
	rest               string
	line               int
	spaced, startsLine bool
	heredocs           []int // tokens whose text follows the present line
	tokens             []token
}

func tokenize(dialect model.Dialect, source string, line int) []token {
	if dialect != model.PHP { // which alone keeps a CR in its strings
		source = strings.ReplaceAll(source, "\r\n", "\n")
	}
	l := &lexer{dialect: dialect, rest: source + "\n", line: line}
	l.tokens = make([]token, 0, 2+len(source)/bytesPerToken)
	for l.rest != "" {
		l.next()
	}
	l.startsLine = true
	l.add(end, "")
	return l.tokens
}

func (l *lexer) add(kind kind, text string) *token {
	l.tokens = append(l.tokens, token{kind: kind, text: text, line: l.line, spaced: l.spaced, startsLine: l.startsLine})
	l.spaced, l.startsLine = false, false
	return &l.tokens[len(l.tokens)-1]
}

func (l *lexer) advance(length int) (text string) {
	text, l.rest = l.rest[:min(length, len(l.rest))], l.rest[min(length, len(l.rest)):]
	l.line += strings.Count(text, "\n")
	return text
}

func (l *lexer) starts(prefix string) bool { return strings.HasPrefix(l.rest, prefix) }

// skipTo skips up to a marker, or to the end.
func (l *lexer) skipTo(marker string) {
	before, _, _ := strings.Cut(l.rest, marker)
	l.advance(len(before))
	l.spaced = true
}

func (l *lexer) previous() *token {
	if len(l.tokens) == 0 {
		return &token{kind: symbol}
	}
	return &l.tokens[len(l.tokens)-1]
}

// expectsValue tells a pattern from a division, and the like.
func (l *lexer) expectsValue() bool {
	switch previous := l.previous(); {
	case l.startsLine && l.dialect == model.Ruby:
		return true
	case previous.kind == symbol:
		return !previous.is(")", "]", "}", "++", "--")
	case previous.kind == word:
		return previous.is("split", "if", "unless", "grep", "and", "or", "when") || l.spaced && len(l.rest) > 1 && l.rest[1] > ' ' && l.rest[1] != '=' && !l.starts("//")
	}
	return false
}

func isDigit(b byte) bool  { return b >= '0' && b <= '9' }
func isLetter(b byte) bool { return b == '_' || b >= 0x80 || b|0x20 >= 'a' && b|0x20 <= 'z' }

func nameLength(s string) (length int) {
	for length < len(s) && (isLetter(s[length]) || isDigit(s[length])) {
		length++
	}
	return length
}

func (l *lexer) next() {
	switch b := l.rest[0]; {
	case l.skipBlank():
	case isDigit(b):
		length := nameLength(l.rest)
		if length+1 < len(l.rest) && l.rest[length] == '.' && isDigit(l.rest[length+1]) {
			length += 1 + nameLength(l.rest[length+1:])
		}
		l.add(number, l.advance(length))
	case l.quoted(), l.heredoc():
	case isLetter(b) || b == '\\' && l.dialect == model.PHP:
		name := l.advance(wordLength(l.dialect, l.rest))
		l.add(word, name[strings.LastIndexByte(name, '\\')+1:]) // PHP's namespaces are taken for one
	case variableLength(l.dialect, l.rest) > 0 && (b != '%' || l.expectsValue()):
		l.add(variable, l.advance(variableLength(l.dialect, l.rest)))
	case b == '?' && l.dialect == model.Ruby && l.expectsValue() && l.rest[1] > ' ' && nameLength(l.rest[2:]) == 0:
		l.add(plain, l.advance(len("?x"))[1:])
	case b == ':' && l.dialect == model.Ruby && (l.spaced || l.expectsValue()) && l.rubySymbolLength() > 0:
		l.add(plain, l.advance(1 + l.rubySymbolLength())[1:])
	case b == ':' && l.dialect == model.Ruby && !l.spaced && !l.starts("::") && l.followsKey():
		if key := l.previous(); key.kind == word {
			key.kind = plain
		}
		l.advance(1)
		l.add(symbol, "=>")
	default:
		l.symbol()
	}
}

func (l *lexer) skipBlank() bool {
	switch b, php := l.rest[0], l.dialect == model.PHP; {
	case b == '\n':
		l.advance(1)
		l.heredocBodies()
		l.spaced, l.startsLine = true, true
	case b == ' ' || b == '\t' || b == '\r':
		l.advance(1)
		l.spaced = true
	case l.starts("\\\n"):
		l.advance(len("\\\n"))
	case b == '#' && !php:
		l.skipTo("\n")
	case php && (b == '#' || l.starts("//")):
		l.advance(strings.IndexAny(l.rest, "\r\n") + 1)
	case php && l.starts("/*"):
		l.skipTo("*/")
		l.advance(len("*/"))
	case php && l.starts("?>"):
		l.add(symbol, ";")
		l.skipTo("<?php")
		l.advance(len("<?php"))
	case l.startsLine && (l.starts("__END__") || l.starts("__DATA__")):
		l.rest = ""
	case (l.startsLine || len(l.tokens) == 0) && !php && b == '=' && nameLength(l.rest[1:]) > 0: // documentation
		l.skipTo(map[model.Dialect]string{model.Perl: "\n=cut", model.Ruby: "\n=end"}[l.dialect])
		l.advance(len("\n=cut"))
	default:
		return false
	}
	return true
}

func wordLength(dialect model.Dialect, s string) int {
	length := nameLength(s)
	for dialect == model.Perl && strings.HasPrefix(s[length:], "::") || dialect == model.PHP && strings.HasPrefix(s[length:], `\`) {
		length = len(s) - len(strings.TrimLeft(s[length:], `:\`))
		length += nameLength(s[length:])
	}
	if dialect == model.Ruby && length < len(s) && (s[length] == '?' || s[length] == '!') && !strings.HasPrefix(s[length+1:], "=") {
		length++
	}
	return length
}

// rubySymbolLength is that of the name or operator after a colon.
func (l *lexer) rubySymbolLength() int {
	s := l.rest[1:]
	if n := nameLength(s); strings.HasPrefix(s[n:], "=,") || strings.HasPrefix(s[n:], "=)") {
		return n + 1
	}
	return max(wordLength(model.Ruby, s), variableLength(model.Ruby, s), len(s)-len(strings.TrimLeft(s, "+-*/<=>[]|&!~")))
}

// followsKey tells the colon of Ruby's `key: value` from that of `a ? b: c`.
func (l *lexer) followsKey() bool {
	return len(l.tokens) > 1 && !l.tokens[len(l.tokens)-2].is("?") && l.previous().kind != symbol
}

// variableLength is the length of the variable that s starts with, or zero.
func variableLength(dialect model.Dialect, s string) int {
	switch {
	case len(s) < 2 || s[0] != '$' && (s[0] != '@' || dialect == model.PHP) && (s[0] != '%' || dialect != model.Perl):
		return 0
	case dialect == model.Perl && wordLength(dialect, s[1:]) > 0:
		return 1 + wordLength(dialect, s[1:])
	case nameLength(s[1:]) > 0 && (dialect != model.PHP || !isDigit(s[1])):
		return 1 + nameLength(s[1:])
	case dialect == model.PHP || s[0] != '$':
		return 0
	case s[1] == '$' && nameLength(s[2:]) == 0 && !strings.HasPrefix(s, "$${"), strings.IndexByte("?!@&.,/\\;<>|*:~]+\"'`", s[1]) >= 0:
		return 2
	case s[1] == '^':
		return 2 + nameLength(s[2:])
	case strings.HasPrefix(s, "${^"):
		return min(len(s), len("${^}")+nameLength(s[len("${^"):]))
	}
	return 0
}

const operators = "<=>,===,!==,...,||=,&&=,//=,??=,<<=,>>=,?->,==,!=,<=,>=,=~,!~,&&,||,??,//,++,--,+=,-=,*=,/=,%=,|=,&=,^=,.=,=>,->,::,..,<<,>>,&.,**,$#"

func (l *lexer) symbol() {
	length := min(len("<=>"), len(l.rest))
	for length > 1 && !engine.IsListed(l.rest[:length], operators) {
		length--
	}
	l.add(symbol, l.advance(length))
}
