package syntax

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// Levels of precedence, loosest first.
const (
	wordLogic = iota + 1
	assignment
	ternary
	span
	logicalOr
	logicalAnd
	comparison
	namedOperator
	sum
	product
	binding
	unary
)

func (p *parser) precedence() int {
	switch t := p.peek(); {
	case !p.continues():
	case t.is("and", "or"):
		return wordLogic
	case t.is("=", "+=", "-=", "*=", ".=", "||=", "&&=", "//=", "??="):
		return assignment
	case t.is("?"):
		return ternary
	case t.is("..", "..."):
		return span
	case t.is("||", "//", "??"):
		return logicalOr
	case t.is("&&"):
		return logicalAnd
	case t.is("==", "!=", "===", "!==", "<", ">", "<=", ">=", "<=>"), p.perl() && t.is("eq", "ne", "cmp"):
		return comparison
	case t.is("+", "-", ".", "<<", "&"):
		return sum
	case t.is("*", "/", "%", "**"):
		return product
	case t.is("=~", "!~"):
		return binding
	}
	return 0
}

func (p *parser) expression() tree.Node { return p.binary(wordLogic) }

// commaList reads nothing, one expression, or several as a list.
func (p *parser) commaList() tree.Node {
	if !p.startsValue() {
		return nil
	}
	first := p.expression()
	if !p.perl() || !p.accept(",", "=>") {
		return first
	}
	return list(append([]tree.Node{first}, p.items()...)...)
}

func (p *parser) startsValue() bool {
	if t := p.peek(); t.kind == symbol {
		return t.is("(", "[", "{", "-", "+", "!", "\\", "*", "&", "@", "$", "%", "++", "--", "...", ":") || p.ruby() && t.is("->")
	}
	return p.peek().kind != end && !p.peek().is("if", "unless", "while", "until", "for", "foreach", "and", "or", "do", "end", "then", "rescue", "as", "else", "eq", "ne")
}

// items reads values with commas between them. Outside Perl, those with "=>" are pairs.
func (p *parser) items() (items []tree.Node) {
	for p.startsValue() || p.perl() && p.peek().is("do") {
		item := p.binary(assignment)
		if !p.perl() && p.accept("=>") {
			item = &tree.Pair{Key: item, Value: p.binary(assignment)}
		}
		if items = append(items, item); !p.accept(",", "=>") {
			break
		}
	}
	return items
}

func (p *parser) itemsUntil(closing string) []tree.Node {
	noDo := p.noDo
	p.noDo = false
	items := p.items()
	p.expect(closing)
	p.noDo = noDo
	return items
}

func (p *parser) binary(least int) tree.Node {
	p.descend()
	left := p.prefixed()
	for level := p.precedence(); level >= least || level == assignment; level = p.precedence() {
		switch op := p.next(); level {
		case assignment:
			left = p.assignment(left, op.text)
		case ternary:
			choice := &tree.If{Cond: left, Then: left}
			if !p.peek().is(":") {
				choice.Then = p.binary(assignment)
			}
			p.expect(":")
			choice.Else, left = p.binary(ternary), choice
		case binding:
			left = negatedIf(op.text == "!~", p.bound(left, op.line))
		default:
			left = p.operation(op.text, left, p.binary(level+1))
		}
	}
	p.depth--
	return left
}

func (p *parser) operation(op string, x, y tree.Node) tree.Node {
	switch op {
	case "&&", "and":
		return &tree.Logical{Op: "and", X: x, Y: y}
	case "||", "or":
		return &tree.Logical{Op: "or", X: x, Y: y}
	case "//", "??":
		return &tree.Logical{Op: "??", X: x, Y: y}
	case ".":
		return &tree.Template{Parts: []tree.Node{x, y}}
	case "..", "...":
		return tree.Intrinsic("range", 0, x, y, tree.Value(op == ".."))
	case "eq", "ne":
		return negatedIf(op == "ne", &tree.Binary{Op: "===", X: text(x), Y: text(y)})
	case "!=", "!==":
		return &tree.Not{X: &tree.Binary{Op: "=" + op[1:], X: x, Y: y}}
	case "<<":
		return tree.Intrinsic("push", 0, x, y)
	}
	return &tree.Binary{Op: op, X: x, Y: y}
}

func (p *parser) assignment(target tree.Node, op string) tree.Node {
	value := p.binary(assignment)
	switch appended := calls(target, "%push"); {
	case op != "=":
		return assign(target, p.operation(strings.TrimSuffix(op, "="), target, value))
	case appended != nil:
		return tree.Intrinsic("push", 0, appended.Args[0], value)
	case p.perl():
		return perlAssignment(target, value)
	}
	return assign(target, value)
}

func (p *parser) prefixed() tree.Node {
	switch t := p.peek(); {
	case p.accept("!"):
		return &tree.Not{X: p.binary(unary)}
	case p.accept("not"):
		return &tree.Not{X: p.binary(assignment)}
	case p.perl() && t.is("-") && p.ahead(1).kind == word && !p.ahead(1).spaced:
		return p.dashedWord()
	case p.accept("-"):
		return &tree.Binary{Op: "-", X: tree.Value(0.0), Y: p.binary(unary)}
	case p.accept("++", "--"):
		return p.stepped(p.binary(unary), t.text)
	case p.accept("*", "..."):
		return &tree.Spread{X: p.binary(unary)}
	case p.ruby() && t.is("&") && p.ahead(1).kind == plain:
		p.next()
		return symbolBlock(p.next().text)
	case p.accept("+", "\\", "&", "@", "$", "%", ":"): // references and their opposite change nothing here
		if p.perl() && p.peek().is("{") {
			return p.block()
		}
		return p.binary(unary)
	case p.php() && t.is("(") && p.ahead(1).is("int", "string", "array") && p.ahead(2).is(")"):
		cast := p.ahead(1).text
		p.at += len("(x)")
		return call(cast+"val", t.line, p.binary(unary))
	}
	return p.suffixes(p.primary())
}

func (p *parser) stepped(target tree.Node, op string) tree.Node {
	return assign(target, &tree.Binary{Op: op[:1], X: target, Y: tree.Value(1.0)})
}

func (p *parser) suffixes(value tree.Node) tree.Node {
	for {
		switch t := p.peek(); {
		case p.ruby() && p.accept(".", "&.", "::"):
			value = p.rubyMethod(value)
		case !p.ruby() && p.accept("->", "::"):
			if p.peek().kind == word {
				value = p.member(value, p.next())
			}
		case t.is("[") && (!p.ruby() || !t.spaced):
			if p.next(); p.accept("]") {
				value = tree.Intrinsic("push", t.line, value)
			} else {
				value = &tree.Index{X: value, Key: p.expression()}
				p.expect("]")
			}
		case p.perl() && t.is("{") && !t.spaced && p.tokens[p.at-1].is("->", "}", "]"):
			value = &tree.Index{X: value, Key: p.hashKey()}
		case !p.ruby() && t.is("(") && (p.tokens[p.at-1].is("->") || p.tokens[p.at-1].kind == variable):
			p.next()
			if p.php() {
				value = tree.Intrinsic("callable", 0, value)
			}
			value = &tree.Call{Func: value, Args: p.itemsUntil(")"), Line: t.line}
		case !p.ruby() && p.accept("++", "--"):
			value = p.stepped(value, t.text)
		default:
			return value
		}
	}
}

// member reads a method call or property in Perl and PHP. A method that the source defines is called as a function.
func (p *parser) member(receiver tree.Node, name *token) tree.Node {
	if !p.accept("(") {
		return &tree.Attr{X: receiver, Name: name.text}
	}
	args := p.itemsUntil(")")
	if !p.functions[name.text] {
		return &tree.Call{Func: &tree.Attr{X: receiver, Name: name.text}, Args: args, Line: name.line}
	} else if p.perl() {
		return call(name.text, name.line, append([]tree.Node{receiver}, args...)...)
	}
	return tree.Sequence(receiver, call(name.text, name.line, args...))
}
