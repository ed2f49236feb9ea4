package jq

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// maxFilterBytes bounds the recursion of parser and evaluator.
const maxFilterBytes = 4096

const nameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

// levels lists the binary operators, loosest first, and within a level longest first.
var levels = [...][]string{{"|"}, {","}, {"//"}, {"|=", "+=", "-=", "="}, {"or"}, {"and"}, {"==", "!=", "<=", ">=", "<", ">"}, {"+", "-"}, {"*", "/"}}

const memberLevel = 2 // an object's values stop at a comma

// A node's op is an operator, a function's name with its arity as in "select/1", or one of:
// . literal variable index iterate try array object if as.
type node struct {
	op    string
	args  []*node
	value any
}

func literal(v any) *node                  { return &node{op: "literal", value: v} }
func apply(op string, args ...*node) *node { return &node{op: op, args: args} }

type parser struct{ rest string }

func parse(filter string) *node {
	if len(filter) > maxFilterBytes {
		panic(beyond)
	}
	p := parser{filter}
	n := p.binary(0)
	if strings.TrimSpace(p.rest) != "" {
		panic(beyond)
	}
	return n
}

// accept takes a symbol or a word, unless it is only the start of a longer one.
func (p *parser) accept(word string) bool {
	rest, ok := strings.CutPrefix(strings.TrimSpace(p.rest), word)
	if ok && rest != "" {
		longer := word + rest[:1]
		ok = strings.Trim(longer, nameLetters) != "" && !slices.Contains([]string{"|=", "+=", "-=", "==", "//"}, longer)
	}
	if ok {
		p.rest = rest
	}
	return ok
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		panic(beyond)
	}
}

func (p *parser) span(letters string) string {
	rest := strings.TrimLeft(p.rest, letters)
	word := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return word
}

func (p *parser) binary(level int) *node {
	if level == len(levels) {
		return p.postfix()
	}
	n := p.binary(level + 1)
	for {
		at := slices.IndexFunc(levels[level], p.accept)
		if at < 0 {
			return n
		}
		n = apply(levels[level][at], n, p.binary(level+1))
	}
}

func (p *parser) until(closing string) *node {
	n := p.binary(0)
	p.expect(closing)
	return n
}

func (p *parser) postfix() *node {
	n := p.primary()
	for {
		switch {
		case p.accept("?"):
			n = apply("try", n)
		case p.accept("["):
			if p.accept("]") {
				n = apply("iterate", n)
			} else {
				n = apply("index", n, p.until("]"))
			}
		case p.accept("."):
			n = p.field(n)
		case p.accept("as"):
			p.expect("$")
			name := p.span(nameLetters)
			p.expect("|")
			return &node{op: "as", value: name, args: []*node{n, p.binary(0)}}
		default:
			return n
		}
	}
}

// field reads what follows a dot.
func (p *parser) field(of *node) *node {
	switch {
	case strings.HasPrefix(p.rest, "."):
		panic(beyond)
	case strings.HasPrefix(p.rest, `"`):
		return apply("index", of, p.primary())
	}
	if name := p.span(nameLetters); name != "" {
		return apply("index", of, literal(name))
	}
	return of
}

func (p *parser) primary() *node {
	switch {
	case p.accept("."):
		return p.field(apply("."))
	case p.accept("$"):
		return &node{op: "variable", value: p.span(nameLetters)}
	case p.accept(`"`):
		return p.quoted()
	case p.accept("("):
		return p.until(")")
	case p.accept("["):
		if p.accept("]") {
			return literal([]any{})
		}
		return apply("array", p.until("]"))
	case p.accept("{"):
		return p.object()
	case p.accept("-"):
		return apply("-", literal(0.0), p.postfix())
	case p.accept("if"):
		return p.conditional()
	}
	p.rest = strings.TrimSpace(p.rest)
	if number, err := strconv.ParseFloat(p.span("0123456789."), 64); err == nil {
		return literal(number)
	}
	return p.call()
}

func (p *parser) call() *node {
	n := apply(p.span(nameLetters + "@"))
	switch n.op {
	case "":
		panic(beyond)
	case "null":
		return literal(nil)
	case "true", "false":
		return literal(n.op == "true")
	}
	if p.accept("(") {
		for n.args = append(n.args, p.binary(0)); p.accept(";"); {
			n.args = append(n.args, p.binary(0))
		}
		p.expect(")")
	}
	n.op += "/" + strconv.Itoa(len(n.args))
	return n
}

func (p *parser) conditional() *node {
	n := apply("if", p.until("then"), p.binary(0), apply("."))
	switch {
	case p.accept("elif"):
		n.args[2] = p.conditional()
	case p.accept("else"):
		n.args[2] = p.until("end")
	default:
		p.expect("end")
	}
	return n
}

// object lists keys and values by turns.
func (p *parser) object() *node {
	n := apply("object")
	for !p.accept("}") {
		p.rest = strings.TrimSpace(p.rest)
		var key *node
		if name := p.span(nameLetters); name != "" {
			key = literal(name)
		} else {
			key = p.primary()
		}
		value := apply("index", apply("."), key)
		if p.accept(":") {
			value = p.binary(memberLevel)
		}
		n.args = append(n.args, key, value)
		p.accept(",")
	}
	return n
}

// quoted reads a string after its opening quote. Interpolations become a sum.
func (p *parser) quoted() *node {
	for i := 0; i < len(p.rest); i++ {
		switch before := p.rest[:i]; {
		case p.rest[i] == '"':
			p.rest = p.rest[i+1:]
			return literal(unescape(before))
		case strings.HasPrefix(p.rest[i:], `\(`):
			p.rest = p.rest[i+2:]
			inner := apply("|", p.binary(0), apply("tostring/0"))
			if p.rest = strings.TrimLeft(p.rest, " "); !strings.HasPrefix(p.rest, ")") {
				panic(beyond)
			}
			p.rest = p.rest[1:]
			return apply("+", apply("+", literal(unescape(before)), inner), p.quoted())
		case p.rest[i] == '\\':
			i++
		}
	}
	panic(beyond)
}

func unescape(text string) string { return engine.Unescape(strings.ReplaceAll(text, `\/`, "/")) }
