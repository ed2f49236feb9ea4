package syntax

import (
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// Levels of precedence, loosest first.
const (
	logicalOr = iota + 1
	logicalAnd
	logicalNot
	comparison
	bitwiseOr
	bitwiseXor
	bitwiseAnd
	shift
	sum
	product
	unary
	power
)

var operators = [...][]string{
	logicalOr:  {"or"},
	logicalAnd: {"and"},
	comparison: {"<", ">", "<=", ">=", "==", "!=", "in", "is", "not"},
	bitwiseOr:  {"|"},
	bitwiseXor: {"^"},
	bitwiseAnd: {"&"},
	shift:      {"<<", ">>"},
	sum:        {"+", "-"},
	product:    {"*", "/", "//", "%", "@"},
	power:      {"**"},
}

// precedence is negative for what is no binary operator.
func precedence(t *token) int {
	return slices.IndexFunc(operators[:], func(level []string) bool { return slices.ContainsFunc(level, t.is) })
}

func isReserved(name string) bool {
	return engine.IsListed(name, "and,as,assert,break,class,continue,def,del,elif,else,except,finally,for,"+
		"from,global,if,import,in,is,nonlocal,or,pass,raise,return,try,while,with")
}

func (p *parser) startsExpression() bool {
	switch t := p.peek(); t.kind {
	case word:
		return !isReserved(t.text)
	case symbol:
		return t.is("(") || t.is("[") || t.is("{") || t.is("-") || t.is("+") || t.is("~") || t.is("*") || t.is("...")
	default:
		return t.kind == number || t.kind == text
	}
}

// tuple reads items with commas between them, and without brackets.
func (p *parser) tuple(item func() tree.Node) tree.Node {
	first := item()
	if !p.peek().is(",") {
		return first
	}
	tuple := &tree.List{Kind: tree.Tuple, Items: []tree.Node{first}}
	for p.accept(",") && p.startsExpression() {
		tuple.Items = append(tuple.Items, item())
	}
	return tuple
}

func (p *parser) expressions() tree.Node { return p.tuple(p.starred) }

func (p *parser) optionalExpressions() tree.Node {
	if p.startsExpression() {
		return p.expressions()
	}
	return nil
}

func (p *parser) targets() tree.Node {
	return p.tuple(func() tree.Node {
		if p.accept("*") {
			return &tree.Spread{X: p.binary(bitwiseOr)}
		}
		return p.binary(bitwiseOr)
	})
}

func (p *parser) starred() tree.Node {
	if p.accept("*") {
		return &tree.Spread{X: p.expression()}
	}
	return p.named()
}

// named is an expression that may be given a name. "as" serves with, except and case.
func (p *parser) named() tree.Node {
	value := p.expression()
	switch {
	case p.accept(":="):
		return tree.Store(value, p.expression())
	case p.accept("as"):
		return tree.Store(p.binary(bitwiseOr), value)
	}
	return value
}

// withoutName takes apart what named read.
func withoutName(n tree.Node) (value, target tree.Node) {
	if named, ok := n.(*tree.Assign); ok {
		return named.Value, named.Target
	}
	return n, nil
}

func (p *parser) expression() tree.Node {
	defer p.depth.Restore(p.depth.Descend())
	switch {
	case p.accept("lambda"):
		return p.lambda()
	case p.accept("yield"):
		if p.scope.yields = true; p.accept("from") {
			return &tree.Yield{X: &tree.Spread{X: p.expression()}}
		}
		return &tree.Yield{X: p.optionalExpressions()}
	}
	value := p.binary(logicalOr)
	if p.inPattern || !p.accept("if") {
		return value
	}
	choice := &tree.If{Cond: p.binary(logicalOr), Then: value}
	p.expect("else")
	choice.Else = p.expression()
	return choice
}

func (p *parser) binary(least int) tree.Node {
	defer p.depth.Restore(p.depth.Descend())
	left := p.prefixed()
	for level := precedence(p.peek()); level >= least; level = precedence(p.peek()) {
		if level == comparison {
			left = p.comparisons(left)
		} else {
			left = tree.Operation(p.next().text, left, p.binary(min(level+1, power)))
		}
	}
	return left
}

func (p *parser) comparisons(left tree.Node) (all tree.Node) {
	for precedence(p.peek()) == comparison {
		op := p.next().text
		negated := op == "not" || op == "is" && p.accept("not")
		switch op {
		case "not":
			p.expect("in")
			op = "in"
		case "is":
			op = "=="
		}
		right := p.binary(bitwiseOr)
		test := tree.NegatedIf(negated, tree.Operation(op, left, right))

		if all != nil {
			test = both(all, test)
		}
		all, left = test, right
	}
	return all
}

func (p *parser) prefixed() tree.Node {
	switch {
	case p.accept("not"):
		return &tree.Not{X: p.binary(logicalNot)}
	case p.accept("-"):
		return &tree.Binary{Op: "-", X: tree.Value(0.0), Y: p.binary(unary)}
	case p.accept("~"):
		return &tree.Binary{Op: "-", X: tree.Value(-1.0), Y: p.binary(unary)}
	case p.accept("+"), p.accept("await"):
		return p.binary(unary)
	}
	value := p.atom()
	for {
		switch line := p.peek().line; {
		case p.accept("."):
			value = &tree.Attr{X: value, Name: p.identifier()}
		case p.accept("("):
			value = &tree.Call{Func: value, Args: p.arguments(), Line: line}
		case p.accept("["):
			value = p.subscript(value, line)
		default:
			return value
		}
	}
}

func (p *parser) arguments() (args []tree.Node) {
	p.separated(")", func() {
		switch {
		case p.accept("**"):
			args = append(args, &tree.Spread{X: p.expression(), Keyed: true})
		case p.ahead(1).is("="):
			name := p.identifier()
			p.at++
			args = append(args, &tree.Pair{Key: tree.Value(name), Value: p.named()})
		default:
			arg := p.starred()
			if p.startsComprehension() {
				arg = p.comprehension(tree.Array, arg)
			}
			args = append(args, arg)
		}
	})
	return args
}

func (p *parser) subscript(container tree.Node, line int) tree.Node {
	var keys []tree.Node
	sliced := false
	bound := func() tree.Node {
		if p.startsExpression() {
			return p.starred()
		}
		return tree.None()
	}
	p.separated("]", func() {
		for keys = append(keys, bound()); p.accept(":"); sliced = true {
			keys = append(keys, bound())
		}
	})
	switch {
	case sliced:
		return tree.Intrinsic("slice", line, append([]tree.Node{container}, keys...)...)
	case len(keys) == 1:
		return &tree.Index{X: container, Key: keys[0]}
	}
	return &tree.Index{X: container, Key: &tree.List{Kind: tree.Tuple, Items: keys}}
}
