// Package syntax parses Python, up to 3.13, into the common tree.
//
// It accepts more than Python does, and drops annotations. The tree calls these intrinsics:
// %import, %star, %decorate, %enter, %leave, %slice, %format, %delete, %add, %caught,
// %exit, %isinstance and %matches.
package syntax

import (
	"fmt"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

type parser struct {
	tokens []token
	at     int
	depth  tree.Depth
	scope  *scope

	inPattern bool // of a case, which "if" ends
}

// scope is what is known of the function or class being parsed.
type scope struct {
	bindings map[string]tree.Binding
	yields   bool
	fields   []string
}

// Parse parses a module.
func Parse(source string) (program tree.Node, err error) {
	defer tree.Recover(&err)
	p := &parser{tokens: tokenize(UniversalNewlines(source), 1, false), scope: &scope{}}
	return p.statements(end), nil
}

// UniversalNewlines turns CRLF and CR into LF, as Python does with source and with files of text.
func UniversalNewlines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func (p *parser) peek() *token { return &p.tokens[p.at] }

func (p *parser) ahead(n int) *token { return &p.tokens[min(p.at+n, len(p.tokens)-1)] }

func (p *parser) next() *token {
	t := p.peek()
	if t.kind == end {
		p.unexpected()
	}
	p.at++
	return t
}

func (t *token) is(spelling string) bool { return t.text == spelling && t.kind != text }

func (p *parser) accept(spelling string) bool {
	found := p.peek().is(spelling)
	if found {
		p.at++
	}
	return found
}

func (p *parser) expect(spelling string) {
	if !p.accept(spelling) {
		p.unexpected()
	}
}

// skip passes a token that must be of a kind, and returns its text.
func (p *parser) skip(kind kind) string {
	if p.peek().kind != kind {
		p.unexpected()
	}
	return p.next().text
}

func (p *parser) identifier() string { return p.skip(word) }

func (p *parser) unexpected() {
	switch t := p.peek(); t.kind {
	case end, newline, dedent:
		tree.Fail(t.line, "it ends too soon")
	case indent:
		tree.Fail(t.line, "unexpected indentation")
	default:
		tree.Fail(t.line, fmt.Sprintf("unexpected %.40q", t.text))
	}
}

// separated calls item for each entry of a list with commas, up to and with the closing bracket.
func (p *parser) separated(closing string, item func()) {
	for !p.accept(closing) {
		if item(); !p.accept(",") {
			p.expect(closing)
			return
		}
	}
}

func (p *parser) variable(id string) *tree.Name {
	return &tree.Name{ID: id, Bind: p.scope.bindings[id]}
}
