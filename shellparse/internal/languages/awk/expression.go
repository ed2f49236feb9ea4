package awk

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

const (
	comparisons = " < <= > >= == != "
	concatLevel = 6

	// builtins are the functions whose name may stand apart from its parenthesis.
	builtins = " length substr index split sub gsub gensub match sprintf tolower toupper int sqrt exp log system close fflush "
)

// levels lists the binary operators, loosest first.
var levels = [...]string{" || ", " && ", " in ", " ~ !~ ", comparisons, " | |& ", concatLevel: "", " + - ", " * / % "}

func (p *parser) expression() tree.Node {
	defer p.depth.Restore(p.depth.Descend())
	n := p.binary(0)
	if p.accept("?") {
		return &tree.If{Cond: condition(n), Then: p.until(":"), Else: p.expression()}
	}
	return n
}

func (p *parser) binary(level int) tree.Node {
	if level == len(levels) {
		return p.unary()
	}
	n := p.binary(level + 1)
	for level == concatLevel && (p.atConstant() || isName(p.token) || p.at(" $ ( ++ -- ")) {
		n = binary("concat", n, p.binary(level+1))
	}
	for p.at(levels[level]) && (!p.inPrint || !p.at(" > | |& ")) {
		op := p.take()
		switch op {
		case "in":
			n = binary("is key", subscript(ungrouped(n)), p.variable(p.name()))
		case "|", "|&":
			p.expect("getline")
			n = storing(p.getlineTarget(), intrinsic("getline", tree.Value("|"), n))
		default:
			n = operation(op, n, p.binary(level+1))
		}
	}
	return n
}

func (p *parser) unary() tree.Node {
	defer p.depth.Restore(p.depth.Descend())
	switch {
	case p.accept("!"):
		return &tree.Not{X: condition(p.unary())}
	case p.at(" - + "):
		return binary(p.take(), tree.Value(0.0), p.unary())
	}
	n := p.primary()
	switch {
	case assignable(n) && p.at(" ++ -- "):
		step := tree.Value(number(p.take()[1:] + "1"))
		n = binary("-", update(n, "+", step), step)
	case assignable(n) && p.accept("="):
		return assign(n, p.expression())
	case assignable(n) && p.at(" += -= *= /= %= ^= "):
		return update(n, p.take()[:1], p.expression())
	}
	if p.accept("^") || p.accept("**") {
		return binary("^", n, p.unary())
	}
	return n
}

func (p *parser) atConstant() bool {
	return strings.HasPrefix(p.token, `"`) || numberSize(p.token) > 0 || !engine.Known(p.token)
}

func (p *parser) constant() tree.Node {
	token := p.take()
	if numberSize(token) > 0 {
		return tree.Value(number(token))
	}
	return tree.Value(unescape(strings.TrimSuffix(strings.TrimPrefix(token, `"`), `"`)))
}

func (p *parser) primary() tree.Node {
	defer p.depth.Restore(p.depth.Descend())
	switch {
	case p.atConstant():
		return p.constant()
	case p.at(" / /= "):
		return binary("matches", wholeRecord(), tree.Value(regex(p.takeRegex())))
	case p.accept("$"):
		if p.at(" - + ! ") {
			return binary("$", p.unary(), nil)
		}
		return binary("$", p.primary(), nil)
	case p.at(" ++ -- "):
		op := p.take()[1:]
		return update(p.primary(), op, tree.Value(1.0))
	case p.accept("("):
		items := p.list(")")
		if len(items) == 1 {
			return items[0]
		}
		return &tree.List{Items: items}
	case p.accept("getline"):
		target := p.getlineTarget()
		if p.accept("<") {
			return storing(target, intrinsic("getline", tree.Value("<"), p.primary()))
		}
		return storing(target, intrinsic("getline"))
	}
	return p.named()
}

func (p *parser) named() tree.Node {
	callable := strings.HasPrefix(p.rest, "(") || p.at(builtins)
	name := p.name()
	switch {
	case callable && p.accept("("):
		return functionCall(name, p.list(")"))
	case name == "length":
		return functionCall(name, nil)
	case name == "NF":
		return binary("NF", nil, nil)
	case p.accept("["):
		return intrinsic("element", p.variable(name), subscript(p.list("]")))
	}
	return p.variable(name)
}

func (p *parser) getlineTarget() tree.Node {
	if isName(p.token) || p.token == "$" {
		return p.primary()
	}
	return wholeRecord()
}

func (p *parser) list(closing string) (items []tree.Node) {
	defer func(inPrint bool) { p.inPrint = inPrint }(p.inPrint)
	p.inPrint = false
	for more := p.token != closing; more; more = p.accept(",") {
		items = append(items, p.expression())
	}
	p.expect(closing)
	return items
}
