package cmdexe

import (
	"errors"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// separators part words as spaces do.
const separators = " \t,;=\r"

// A node is a pointer to one of these.
type (
	node any

	// A command has its text without carets or redirections, but with its quotes.
	command struct {
		text      string
		redirects []redirect
		line      int

		source     string // its line, with the variables replaced
		start, end int    // in source; end is zero if it goes on in the next line
	}

	redirect struct {
		handle   byte
		operator string
		target   string
	}

	block struct {
		nodes     []node
		redirects []redirect
	}

	// A chain is commands joined by one of && || and |.
	chain struct {
		operator string
		nodes    []node
	}

	conditional struct {
		negated, ignoreCase   bool
		left, operator, right string // the operator is "==", "equ", "exist" and so on
		then, otherwise       node
	}

	loop struct {
		mode     byte // 'f', 'l', 'd', 'r' or 0
		options  string
		variable byte
		set      string
		body     node
	}
)

// A parser reads one statement. It asks for lines as it needs them, with their variables already replaced.
type parser struct {
	source string // the present line
	rest   string // of source
	more   func() (line string, number int, ok bool)
	line   int
	blocks int
	depth  tree.Depth
}

func parseStatement(more func() (string, int, bool)) (_ node, err error) {
	defer tree.Recover(&err)
	p := &parser{more: more}
	p.nextLine()
	return p.sequence(), nil
}

func (p *parser) fail(message string) { panic(tree.Failure{Err: errors.New(message)}) }

func (p *parser) nextLine() (ok bool) {
	p.rest, p.line, ok = p.more()
	p.source = p.rest
	return ok
}

func (p *parser) skip(characters string) { p.rest = strings.TrimLeft(p.rest, characters) }

func (p *parser) take(mark string) bool {
	p.skip(" \t\r")
	rest, found := strings.CutPrefix(p.rest, mark)
	p.rest = rest
	return found
}

// keyword consumes a word in any case, if it ends at a separator or at one of some further characters.
func (p *parser) keyword(word, enders string) bool {
	rest := strings.TrimLeft(p.rest, separators)
	if len(rest) < len(word) || !strings.EqualFold(rest[:len(word)], word) {
		return false
	}
	if rest = rest[len(word):]; rest != "" && !strings.Contains(separators+enders, rest[:1]) {
		return false
	}
	p.rest = rest
	return true
}

func (p *parser) sequence() node {
	defer p.depth.Restore(p.depth.Descend())
	b := &block{nodes: []node{p.chain(0)}}
	for p.take("&") {
		b.nodes = append(b.nodes, p.chain(0))
	}
	if len(b.nodes) == 1 {
		return b.nodes[0]
	}
	return b
}

// chain reads operators from the weakest to the strongest.
func (p *parser) chain(level int) node {
	operators := []string{"||", "&&", "|"}
	if level == len(operators) {
		return p.unit()
	}
	c := &chain{operators[level], []node{p.chain(level + 1)}}
	for p.skip(" \t"); (c.operator != "|" || !strings.HasPrefix(p.rest, "||")) && p.take(c.operator); p.skip(" \t") {
		c.nodes = append(c.nodes, p.chain(level+1))
	}
	if len(c.nodes) == 1 {
		return c.nodes[0]
	}
	return c
}

func (p *parser) unit() node {
	switch p.skip(separators + "@"); {
	case strings.HasPrefix(p.rest, ":"), p.keyword("rem", "/"):
		p.rest = ""
		return nil
	case p.take("("):
		return p.block()
	case p.keyword("if", "/"):
		return p.conditional()
	case p.keyword("for", "/"):
		return p.loop()
	}
	c := &command{line: p.line, source: p.source, start: len(p.source) - len(p.rest)}
	var text strings.Builder
	for more := true; more; more = p.redirect(&c.redirects) {
		start := len(p.rest)
		text.WriteString(p.scan(func() bool {
			startsWord := len(p.rest) == start || strings.Contains(separators, p.rest[:1])
			return p.atOperator() || startsWord && p.atHandle()
		}))
	}
	c.text = strings.TrimLeft(text.String(), separators+"@")
	if p.line == c.line {
		c.end = len(p.source) - len(p.rest)
	}
	return c
}

func (p *parser) block() node {
	b := &block{}
	p.blocks++
	for !p.take(")") {
		if p.rest != "" {
			b.nodes = append(b.nodes, p.sequence())
			if p.skip(" \t\r"); p.rest != "" && p.rest[0] != ')' {
				p.fail(`"` + p.word() + `" was unexpected`)
			}
		} else if !p.nextLine() {
			p.fail("a parenthesis is never closed")
		}
	}
	p.blocks--
	for p.skip(" \t"); p.redirect(&b.redirects); p.skip(" \t") {
	}
	return b
}

func (p *parser) atOperator() bool {
	return strings.Contains("&|<>", p.rest[:1]) || p.rest[0] == ')' && p.blocks > 0
}

// atHandle reports whether a redirection with a digit, such as 2>, comes next or after one separator.
func (p *parser) atHandle() bool {
	rest := p.rest
	if rest != "" && strings.Contains(separators, rest[:1]) {
		rest = rest[1:]
	}
	return len(rest) > 1 && isDigit(rest[0]) && (rest[1] == '>' || rest[1] == '<')
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

// scan reads up to where stop holds outside quotes. It removes carets, and follows one at the end of a line.
func (p *parser) scan(stop func() bool) string {
	var text strings.Builder
	for quoted := false; p.rest != "" && (quoted || !stop()); p.rest = p.rest[1:] {
		if p.rest[0] == '"' {
			quoted = !quoted
		} else if p.rest[0] == '^' && !quoted {
			if p.rest = p.rest[1:]; p.rest == "" && (!p.nextLine() || p.rest == "") {
				break
			}
		}
		text.WriteByte(p.rest[0])
	}
	return text.String()
}

func (p *parser) word() string {
	p.skip(separators)
	return p.scan(func() bool { return p.atOperator() || strings.Contains(separators, p.rest[:1]) })
}

func (p *parser) redirect(redirects *[]redirect) bool {
	r, rest := redirect{handle: '1'}, p.rest
	if p.atHandle() {
		rest = strings.TrimLeft(rest, separators)
		r.handle, rest = rest[0], rest[1:]
	}
	for _, operator := range []string{">>", ">&", "<&", ">", "<"} {
		if after, found := strings.CutPrefix(rest, operator); found {
			p.rest = after
			r.operator, r.target = operator, p.word()
			*redirects = append(*redirects, r)
			return true
		}
	}
	return false
}

func (p *parser) conditional() node {
	c := &conditional{ignoreCase: p.keyword("/i", ""), negated: p.keyword("not", "")}
	c.ignoreCase = p.keyword("/i", "") || c.ignoreCase
	c.left = p.word()
	switch operator := strings.ToLower(c.left); {
	case operator == "exist" || operator == "defined" || operator == "errorlevel" || operator == "cmdextversion":
		c.operator = operator
	case p.take("=="):
		c.operator = "=="
	default:
		if c.operator = strings.ToLower(p.word()); len(c.operator) != 3 || !strings.Contains("equ neq lss leq gtr geq", c.operator) {
			p.fail(`"` + c.operator + `" was unexpected after if`)
		}
	}
	c.right, c.then = p.word(), p.sequence()
	if p.keyword("else", "(") {
		c.otherwise = p.sequence()
	}
	return c
}

func (p *parser) loop() node {
	l := &loop{}
	word := p.word()
	for ; word != "" && word[0] != '%'; word = p.word() {
		if len(word) == 2 && word[0] == '/' {
			l.mode = strings.ToLower(word)[1]
		} else {
			l.options += strings.Trim(word, `"`)
		}
	}
	if word = strings.TrimLeft(word, "%"); word == "" || !p.keyword("in", "(") || !p.take("(") {
		p.fail("for needs a variable, and a set in parentheses")
	}
	l.variable = word[0]
	var items []string
	for !p.take(")") {
		if p.skip(separators); p.rest != "" {
			items = append(items, p.scan(func() bool { return strings.Contains(separators+")", p.rest[:1]) }))
		} else if !p.nextLine() {
			p.fail("a parenthesis is never closed")
		}
	}
	if !p.keyword("do", "(@") {
		p.fail(`for needs "do"`)
	}
	l.set, l.body = strings.TrimSpace(strings.Join(items, " ")), p.sequence()
	return l
}
