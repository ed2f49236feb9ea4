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
	bitwise
	sum
	product
	binding
	unary
)

func (p *parser) precedence() int {
	switch t := p.peek(); {
	case !p.continues():
	case t.is("and", "or", "xor"):
		return wordLogic
	case t.is("=", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", "<<=", ">>=", ".=", "||=", "&&=", "//=", "??="):
		return assignment
	case t.is("?"):
		return ternary
	case t.is("..", "..."):
		return span
	case t.is("||", "//", "??"):
		return logicalOr
	case t.is("&&"):
		return logicalAnd
	case t.is("==", "!=", "===", "!==", "<", ">", "<=", ">=", "<=>", "instanceof"), p.perl() && t.is("eq", "ne", "cmp", "lt", "gt", "le", "ge"):
		return comparison
	case t.is("|", "^", "&", "<<", ">>"):
		return bitwise
	case t.is("+", "-", "."):
		return sum
	case t.is("*", "/", "%", "**"), p.perl() && t.kind == word && t.text == "x":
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
	if !p.accept(",", "=>") {
		return first
	}
	items := append([]tree.Node{first}, p.items()...)
	if p.perl() {
		return list(items...)
	}
	return &tree.List{Items: items}
}

func (p *parser) startsValue() bool {
	if t := p.peek(); t.kind == symbol {
		return t.is("(", "[", "{", "-", "+", "!", "\\", "*", "&", "@", "$", "$#", "%", "~", "++", "--", "...") || p.ruby() && t.is("->", "::", "**", ":")
	}
	if p.ahead(1).is("=>") && p.perl() || p.peek().is("do", "end", "then", "rescue") {
		return !p.ruby()
	}
	return p.peek().kind != end && p.precedence() == 0 && !p.peek().is("if", "unless", "while", "until", "for", "foreach", "as", "else")
}

// items reads values with commas between them. Outside Perl, those with "=>" are pairs.
func (p *parser) items() (items []tree.Node) {
	for p.startsValue() || p.peek().is(",") {
		if p.accept(",") { // a place that PHP's list() leaves out
			items = append(items, nil)
			continue
		}
		if p.php() && p.peek().kind == word && p.ahead(1).is(":") { // a named argument
			*p.peek(), *p.ahead(1) = token{kind: plain, text: "$" + p.peek().text}, token{kind: symbol, text: "=>"}
		}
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
	defer p.depth.Restore(p.depth.Descend())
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
			left = tree.NegatedIf(op.text == "!~", p.bound(left, op.line))
		case span:
			var last tree.Node
			if p.startsValue() {
				last = p.binary(level + 1)
			}
			left = tree.Intrinsic("range", 0, left, last, tree.Value(op.is("..")))
		default:
			left = p.operation(op.text, left, p.binary(level+1))
		}
	}
	return left
}

func (p *parser) operation(op string, x, y tree.Node) tree.Node {
	switch {
	case op == "//":
		op = "??"
	case op == ".":
		return &tree.Template{Parts: []tree.Node{x, y}}
	case op == "eq" || op == "ne":
		return tree.NegatedIf(op == "ne", &tree.Binary{Op: "===", X: text(x), Y: text(y)})
	case op == "<<" && p.ruby():
		return tree.Store(assignable(x), tree.Intrinsic("append", 0, x, y))
	}
	return tree.Operation(op, x, y)
}

// assignable returns n if it is a variable, and otherwise a target that ignores its value.
func assignable(n tree.Node) tree.Node {
	switch n.(type) {
	case *tree.Name, *tree.Attr:
		return n
	}
	return nil
}

func (p *parser) assignment(target tree.Node, op string) tree.Node {
	value := p.binary(assignment)
	if op != "=" {
		value = p.operation(strings.TrimSuffix(op, "="), target, value)
	}
	switch t := target.(type) {
	case *tree.Index:
		if t.Key == nil { // PHP's $list[]
			return tree.Intrinsic("push", 0, vivified(t.X, &tree.List{}), value)
		}
		target = &tree.Index{X: vivified(t.X, &tree.List{Kind: tree.Dict}), Key: t.Key}
	case *tree.Call:
		if setter, ok := t.Func.(*tree.Attr); ok && p.ruby() {
			target = &tree.Attr{X: setter.X, Name: "@" + setter.Name}
		}
	}
	if p.perl() {
		return perlAssignment(target, value)
	}
	return tree.Store(target, value)
}

// vivified is a container that comes into being when it is first added to.
func vivified(container, empty tree.Node) tree.Node {
	return &tree.Logical{Op: "??", X: container, Y: tree.Store(container, empty)}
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
		return tree.Step(p.binary(unary), t.text, false)
	case p.accept("~"):
		return tree.Sequence(p.binary(unary), unknown())
	case p.perl() && p.accept("\\"):
		return reference(p.binary(unary))
	case p.perl() && p.accept("@", "$", "%", "$#", "&", "*"):
		return p.suffixes(p.dereference(t))
	case p.accept("*", "**", "..."):
		return &tree.Spread{X: p.binary(unary), Keyed: t.is("**")}
	case p.ruby() && p.accept("&"):
		return &tree.Pair{Key: tree.Value(Block), Value: p.passedBlock()}
	case p.accept("+", "&", "@", ":", "::"): // these change nothing here
		return p.binary(unary)
	case p.php() && t.is("(") && p.ahead(1).is("int", "string", "array", "bool", "boolean", "float", "object") && p.ahead(2).is(")"):
		cast := p.ahead(1).text
		p.at += len("(x)")
		return tree.Intrinsic(cast, t.line, p.binary(unary))
	}
	return p.suffixes(p.primary())
}

func (p *parser) suffixes(value tree.Node) tree.Node {
	for {
		switch t := p.peek(); {
		case p.ruby() && (!t.is("::") || !t.spaced) && p.accept(".", "&.", "::"):
			value = p.rubyMethod(value)
		case p.perl() && p.accept("->"):
			value = p.perlMember(value)
		case p.php() && p.accept("->", "?->", "::"):
			value = &tree.Attr{X: value, Name: strings.TrimPrefix(p.next().text, "$")}
		case t.is("[") && (!p.ruby() || !t.spaced || p.continues() && assignable(value) != nil):
			value = p.subscript(value)
		case p.perl() && t.is("{") && !t.spaced:
			value = &tree.Index{X: value, Key: p.hashKey()}
		case !p.ruby() && t.is("(") && (p.php() || !t.spaced):
			if p.php() {
				value = tree.Intrinsic("callable", 0, value)
			}
			value = &tree.Call{Func: value, Args: p.arguments(), Line: t.line}
		case !p.ruby() && p.accept("++", "--"):
			value = tree.Step(value, t.text, true)
		default:
			return value
		}
	}
}

func (p *parser) subscript(value tree.Node) tree.Node {
	p.next()
	keys := p.itemsUntil("]")
	if p.perl() {
		value = tree.Intrinsic("referent", 0, value)
	}
	if len(keys) == 0 {
		return &tree.Index{X: value}
	}
	switch bounds := calls(keys[0], "%range"); {
	case bounds != nil:
		return tree.Intrinsic("between", 0, append([]tree.Node{value}, bounds.Args...)...)
	case p.perl() && len(keys) > 1:
		return tree.Intrinsic("values_at", 0, append([]tree.Node{value}, keys...)...)
	case len(keys) > 1 || calls(keys[0], "%pattern") != nil:
		return tree.Intrinsic("slice", 0, append([]tree.Node{value}, keys...)...)
	}
	return &tree.Index{X: value, Key: keys[0]}
}
