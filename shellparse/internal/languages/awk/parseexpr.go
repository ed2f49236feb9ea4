package awk

import "strings"

// levels lists the binary operators, loosest first.
var levels = [...]string{" || ", " && ", " in ", " ~ !~ ", " < <= > >= == != ", " | ", "", " + - ", " * / % "}

const concatLevel = 6

func (p *parser) expression() *node {
	defer p.deeper()()
	n := p.binary(0)
	if !p.accept("?") {
		return n
	}
	p.skipLines()
	yes := p.expression()
	p.skipLines()
	p.expect(":")
	p.skipLines()
	return &node{op: "?", args: []*node{n, yes, p.expression()}}
}

func (p *parser) binary(level int) *node {
	if level == len(levels) {
		return p.unary()
	}
	defer func(depth int) { p.depth = depth }(p.depth)
	n := p.binary(level + 1)
	for ; level == concatLevel && p.atOperand(); p.grow() {
		n = &node{op: "concat", args: []*node{n, p.binary(level + 1)}}
	}
	for ; p.at(levels[level]) && (!p.inPrint || !p.at(" > | ")); p.grow() {
		switch op := p.take().text; op {
		case "in":
			n = &node{op: op, text: p.name(), args: subscripts(n)}
		case "|":
			p.expect("getline")
			n = &node{op: "getline", text: op, args: []*node{p.getlineTarget(), n}}
		default:
			p.skipLines()
			n = &node{op: op, args: []*node{n, p.binary(level + 1)}}
		}
	}
	return n
}

func subscripts(n *node) []*node {
	if n.op == "list" {
		return n.args
	}
	return []*node{n}
}

func (p *parser) atOperand() bool {
	return p.peek().kind != tokSymbol && p.peek().kind != tokEnd || p.at(" $ ( ++ -- ")
}

func (p *parser) unary() *node {
	defer p.deeper()()
	if p.at(" ! - + ") {
		if op := p.take().text; op != "!" {
			return &node{op: op, args: []*node{{op: "value", value: number(0)}, p.unary()}}
		}
		return &node{op: "!", args: []*node{p.unary()}}
	}
	n := p.postfix()
	if p.accept("^") {
		return &node{op: "^", args: []*node{n, p.unary()}}
	}
	return n
}

func assignable(n *node) bool { return n.op == "variable" || n.op == "index" || n.op == "$" }

func (p *parser) postfix() *node {
	n := p.primary()
	switch {
	case assignable(n) && p.at(" ++ -- "):
		return &node{op: "postfix", text: p.take().text[:1], args: []*node{n}}
	case assignable(n) && p.at(" = += -= *= /= %= ^= "):
		op := strings.TrimSuffix(p.take().text, "=")
		p.skipLines()
		return &node{op: "=", text: op, args: []*node{n, p.expression()}}
	}
	return n
}

func (p *parser) primary() *node {
	defer p.deeper()()
	switch t := p.take(); t.kind {
	case tokNumber:
		return &node{op: "value", value: number(text(t.text).number())}
	case tokString, tokUnknown:
		return &node{op: "value", value: text(t.text)}
	case tokRegex:
		return &node{op: "regex", text: t.text}
	case tokCall, tokName:
		return p.named(t)
	default:
		return p.symbolic(t.text)
	}
}

func (p *parser) named(t token) *node {
	switch {
	case (t.kind == tokCall || among(builtins, t.text)) && p.accept("("):
		return &node{op: "call", text: t.text, args: p.list(")")}
	case t.text == "length":
		return &node{op: "call", text: t.text}
	case p.accept("["):
		return &node{op: "index", text: t.text, args: p.list("]")}
	}
	return &node{op: "variable", text: t.text}
}

func (p *parser) symbolic(symbol string) *node {
	switch symbol {
	case "$":
		if p.at(" - ! ") {
			return &node{op: "$", args: []*node{p.unary()}}
		}
		return &node{op: "$", args: []*node{p.primary()}}
	case "++", "--":
		if target := p.primary(); assignable(target) {
			return &node{op: "=", text: symbol[:1], args: []*node{target, {op: "value", value: number(1)}}}
		}
	case "(":
		if items := p.list(")"); len(items) > 0 {
			return &node{op: "list", args: items}
		}
	case "getline":
		n := &node{op: "getline", args: []*node{p.getlineTarget(), nil}}
		if p.accept("<") {
			n.text, n.args[1] = "<", p.primary()
		}
		return n
	}
	fail("unexpected " + symbol)
	return nil
}

func (p *parser) getlineTarget() *node {
	if p.peek().kind != tokName && !p.at(" $ ") {
		return nil
	}
	return p.primary()
}

func (p *parser) list(closing string) []*node {
	defer func(inPrint bool) { p.inPrint = inPrint }(p.inPrint)
	p.inPrint = false
	var items []*node
	for p.skipLines(); !p.accept(closing); p.skipLines() {
		if len(items) > 0 {
			p.expect(",")
			p.skipLines()
		}
		items = append(items, p.expression())
	}
	return items
}
