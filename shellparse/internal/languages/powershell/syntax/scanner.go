package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

const (
	// maxDepth bounds the height of the tree, and so the stack of whatever walks it.
	maxDepth = 1500

	endOfText rune = -1
)

// A parser has no separate tokenizer, because what a token is depends on whether a command or an expression is being read.
type parser struct {
	text  string
	at    int
	depth int

	noCommas bool // a comma ends the expression, as between a method's arguments

	countedTo, newlines int
}

// Parse reads a script.
func Parse(text string) (script *Block, err error) {
	defer tree.Recover(&err)
	p := &parser{text: text}
	return p.blockUntil(endOfText), nil
}

func (p *parser) fail(message string) { tree.Fail(p.line(), message) }

func (p *parser) unexpected(wanted string) {
	if p.peek() == endOfText {
		p.fail("the text ends where " + wanted + " should be")
	}
	p.fail(fmt.Sprintf("found %q where %s should be", p.peek(), wanted))
}

func (p *parser) line() int {
	if p.at > p.countedTo {
		p.newlines += strings.Count(p.text[p.countedTo:p.at], "\n")
		p.countedTo = p.at
	}
	return p.newlines + 1
}

// descend counts one level, until restore is given the depth that it returns.
func (p *parser) descend() int {
	if p.depth++; p.depth > maxDepth {
		p.fail("it is nested too deeply")
	}
	return p.depth - 1
}

func (p *parser) restore(depth int) { p.depth = depth }

// runeAt reads typographic quotes and dashes as plain ones, as PowerShell does.
func (p *parser) runeAt(at int) (rune, int) {
	if at >= len(p.text) {
		return endOfText, 0
	}
	r, size := utf8.DecodeRuneInString(p.text[at:])
	switch r {
	case '–', '—', '―':
		r = '-'
	case '‘', '’', '‚', '‛':
		r = '\''
	case '“', '”', '„':
		r = '"'
	}
	return r, size
}

func (p *parser) peek() rune {
	r, _ := p.runeAt(p.at)
	return r
}

func (p *parser) second() rune {
	_, size := p.runeAt(p.at)
	r, _ := p.runeAt(p.at + size)
	return r
}

// next consumes a character, and returns it as it was written.
func (p *parser) next() string {
	_, size := p.runeAt(p.at)
	p.at += size
	return p.text[p.at-size : p.at]
}

func (p *parser) has(mark string) bool { return strings.HasPrefix(p.text[p.at:], mark) }

func (p *parser) take(mark string) bool {
	found := p.has(mark)
	if found {
		p.at += len(mark)
	}
	return found
}

// takeAfter consumes what skip passes and then a mark, unless that starts a longer one. Otherwise it consumes nothing.
func (p *parser) takeAfter(skip func(), mark, longer string) bool {
	start := p.at
	skip()
	if (longer == "" || !p.has(longer)) && p.take(mark) {
		return true
	}
	p.at = start
	return false
}

func (p *parser) expect(mark string) {
	if p.skipLines(); !p.take(mark) {
		p.unexpected(`"` + mark + `"`)
	}
}

func (p *parser) takeWhile(test func(rune) bool) string {
	start := p.at
	for p.peek() != endOfText && test(p.peek()) {
		p.next()
	}
	return p.text[start:p.at]
}

// skipSpace passes blanks, comments and line continuations, and stops at the end of a line.
func (p *parser) skipSpace() {
	for {
		switch r := p.peek(); {
		case isBlank(r):
			p.next()
		case p.take("`\r\n"), p.take("`\n"), p.take("`\r"):
		case r == '`' && isBlank(p.second()):
			p.next()
		case r == '#':
			p.takeWhile(func(r rune) bool { return !isNewline(r) })
		case p.take("<#"):
			end := strings.Index(p.text[p.at:], "#>")
			if end < 0 {
				p.fail("a comment is never closed")
			}
			p.at += end + len("#>")
		default:
			return
		}
	}
}

func (p *parser) skipLines() {
	for p.skipSpace(); isNewline(p.peek()); p.skipSpace() {
		p.next()
	}
}

func (p *parser) skipSeparators() {
	for p.skipLines(); p.take(";"); p.skipLines() {
	}
}

// keyword returns the next word in lower case without consuming it, or "" if it goes on as a command's name would.
func (p *parser) keyword() string {
	start := p.at
	word := p.takeWhile(func(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) })
	if !endsWord(p.peek()) {
		word = ""
	}
	p.at = start
	return strings.ToLower(word)
}

// takeKeyword consumes a keyword, which may be on a later line.
func (p *parser) takeKeyword(word string) bool {
	start := p.at
	p.skipLines()
	found := strings.EqualFold(p.takeWhile(unicode.IsLetter), word) && (endsWord(p.peek()) || oneOf(p.peek(), "[$"))
	if !found {
		p.at = start
	}
	return found
}

func isNewline(r rune) bool { return r == '\n' || r == '\r' }
func isBlank(r rune) bool   { return !isNewline(r) && unicode.IsSpace(r) }
func isDigit(r rune) bool   { return r >= '0' && r <= '9' }

func isNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func oneOf(r rune, set string) bool { return r >= 0 && strings.ContainsRune(set, r) }

// endsWord reports whether r ends a bare word.
func endsWord(r rune) bool { return r == endOfText || unicode.IsSpace(r) || oneOf(r, "&(),;{|}") }

func endsStatement(r rune) bool { return r == endOfText || oneOf(r, "\r\n;)}") }
