package awk

import "errors"

const maxParseDepth = 400

// A node is a statement or an expression. Absent optional parts are nil.
type node struct {
	op   string // an operator, a keyword, or one of: value regex variable index call concat list block each postfix
	text string // a name, a pattern, or the operator of an assignment or a redirection
	args []*node

	value value
}

type rule struct{ from, to, action *node }

type function struct {
	parameters []string
	body       *node
}

type program struct {
	begin, end []*node
	rules      []rule
	functions  map[string]function
}

type syntaxError struct{ error }

func fail(why string) { panic(syntaxError{errors.New(why)}) }

type parser struct {
	tokens  []token
	depth   int
	inPrint bool // ">" and "|" redirect
}

func parse(text string) (parsed *program, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case syntaxError:
			parsed, err = nil, cause.error
		default:
			panic(cause)
		}
	}()
	p, parsed := &parser{tokens: scan(text)}, &program{functions: map[string]function{}}
	for p.skipEnds(); p.peek().kind != tokEnd; p.skipEnds() {
		p.item(parsed)
	}
	return parsed, nil
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) take() token {
	t := p.peek()
	if t.kind == tokEnd {
		fail("the program ends too soon")
	}
	p.tokens = p.tokens[1:]
	return t
}

// at reports whether the next token is in a list of symbols with spaces around each.
func (p *parser) at(symbols string) bool {
	return p.peek().kind == tokSymbol && among(symbols, p.peek().text)
}

func (p *parser) accept(symbol string) bool {
	ok := p.peek() == token{tokSymbol, symbol}
	if ok {
		p.take()
	}
	return ok
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		fail("expected " + symbol + " before " + p.peek().text)
	}
}

func (p *parser) name() string {
	t := p.take()
	if t.kind != tokName && t.kind != tokCall {
		fail("expected a name before " + t.text)
	}
	return t.text
}

func (p *parser) skipLines() {
	for p.accept("\n") {
	}
}

func (p *parser) skipEnds() {
	for p.accept("\n") || p.accept(";") {
	}
}

// deeper bounds the height of the tree, and with it the recursion of parser and interpreter.
func (p *parser) deeper() (leave func()) {
	before := p.depth
	p.grow()
	return func() { p.depth = before }
}

func (p *parser) grow() {
	if p.depth++; p.depth > maxParseDepth {
		fail("the program is nested too deeply")
	}
}

func (p *parser) item(into *program) {
	switch {
	case p.accept("BEGIN"):
		into.begin = append(into.begin, p.block())
	case p.accept("END"):
		into.end = append(into.end, p.block())
	case p.accept("function") || p.accept("func"):
		name, f := p.name(), function{}
		for p.expect("("); !p.accept(")"); p.skipLines() {
			f.parameters = append(f.parameters, p.name())
			p.accept(",")
		}
		f.body = p.block()
		into.functions[name] = f
	default:
		r := rule{action: &node{op: "print", args: []*node{nil}}}
		if !p.at(" { ") {
			if r.from = p.expression(); p.accept(",") {
				p.skipLines()
				r.to = p.expression()
			}
		}
		if p.at(" { ") {
			r.action = p.block()
		} else {
			p.endStatement()
		}
		into.rules = append(into.rules, r)
	}
}

func (p *parser) block() *node {
	block := &node{op: "block"}
	p.skipLines()
	p.expect("{")
	for p.skipEnds(); !p.accept("}"); p.skipEnds() {
		block.args = append(block.args, p.statement())
	}
	return block
}

func (p *parser) atStatementEnd() bool { return p.at(" ; \n } ") || p.peek().kind == tokEnd }

func (p *parser) endStatement() {
	if !p.atStatementEnd() {
		fail("unexpected " + p.peek().text)
	}
}

func (p *parser) statement() *node {
	defer p.deeper()()
	switch p.skipLines(); {
	case p.at(" { "):
		return p.block()
	case p.accept(";"):
		return &node{op: "block"}
	case p.accept("if"):
		n := &node{op: "if", args: []*node{p.condition(), p.statement(), nil}}
		if p.skipEnds(); p.accept("else") {
			n.args[2] = p.statement()
		}
		return n
	case p.accept("while"):
		return &node{op: "for", args: []*node{nil, p.condition(), nil, p.statement()}}
	case p.accept("do"):
		body := p.statement()
		p.skipEnds()
		p.expect("while")
		return &node{op: "do", args: []*node{nil, p.condition(), nil, body}}
	case p.accept("for"):
		return p.forLoop()
	}
	n := p.simpleStatement()
	p.endStatement()
	return n
}

func (p *parser) condition() *node {
	p.expect("(")
	n := p.expression()
	p.expect(")")
	return n
}

func (p *parser) forLoop() *node {
	p.expect("(")
	if len(p.tokens) > 3 && p.tokens[1] == (token{tokSymbol, "in"}) && p.tokens[3] == (token{tokSymbol, ")"}) {
		variable := &node{op: "variable", text: p.name()}
		p.take()
		array := p.name()
		p.take()
		return &node{op: "each", text: array, args: []*node{variable, p.statement()}}
	}
	n := &node{op: "for", args: make([]*node, 4)}
	for i, end := range []string{";", ";", ")"} {
		if p.skipLines(); !p.accept(end) {
			n.args[i] = p.expression()
			p.expect(end)
		}
	}
	n.args[3] = p.statement()
	return n
}

func (p *parser) simpleStatement() *node {
	switch {
	case p.at(" print printf "):
		return p.printStatement()
	case p.at(" break continue next nextfile "):
		return &node{op: p.take().text}
	case p.at(" exit return "):
		n := &node{op: p.take().text, args: []*node{nil}}
		if !p.atStatementEnd() {
			n.args[0] = p.expression()
		}
		return n
	case p.accept("delete"):
		n := &node{op: "delete", text: p.name()}
		if p.accept("[") {
			n.args = p.list("]")
		}
		return n
	}
	return p.expression()
}

// printStatement puts the destination first among the arguments.
func (p *parser) printStatement() *node {
	n := &node{op: p.take().text, args: []*node{nil}}
	p.inPrint = true
	for more := !p.atStatementEnd() && !p.at(" > >> | "); more; more = p.accept(",") {
		p.skipLines()
		n.args = append(n.args, p.expression())
	}
	if len(n.args) == 2 && n.args[1].op == "list" {
		n.args = append(n.args[:1], n.args[1].args...)
	}
	if p.at(" > >> | ") {
		n.text = p.take().text
		n.args[0] = p.binary(concatLevel)
	}
	p.inPrint = false
	return n
}
