package syntax

import (
	"slices"
	"strings"
	"unicode"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func (p *parser) expression() Node {
	defer p.restore(p.descend())
	test := p.binary(1)
	if !p.takeAfter(p.skipSpace, "?", "??") {
		return test
	}
	p.skipLines()
	then := p.expression()
	p.expect(":")
	p.skipLines()
	return &tree.If{Cond: truthOf(test), Then: then, Else: p.expression()}
}

// item is an expression that a comma ends.
func (p *parser) item() Node {
	defer p.allowCommas(p.allowCommas(false))
	return p.expression()
}

// allowCommas returns the setting that it replaces.
func (p *parser) allowCommas(allow bool) bool {
	allowed := !p.noCommas
	p.noCommas = !allow
	return allowed
}

// precedence is 0 for what is no operator.
func precedence(operator string) int {
	if comparison, _ := SplitComparison(operator); comparison != "" {
		operator = "is"
	}
	levels := []string{"and or xor", "band bor bxor", "is isnot as join shl shr", "??", "+ -", "* / %", "f", ".."}
	return 1 + slices.IndexFunc(levels, func(level string) bool { return strings.Contains(" "+level+" ", " "+operator+" ") })
}

// SplitComparison takes the "c" or "i" off an operator that may have one. It returns "" for any other.
func SplitComparison(operator string) (comparison string, caseSensitive bool) {
	for _, prefix := range []string{"", "c", "i"} {
		switch rest, _ := strings.CutPrefix(operator, prefix); rest {
		case "eq", "ne", "gt", "ge", "lt", "le", "like", "notlike", "match", "notmatch",
			"in", "notin", "contains", "notcontains", "replace", "split":
			return rest, prefix == "c"
		}
	}
	return "", false
}

func (p *parser) binary(weakest int) Node {
	defer p.restore(p.depth)
	left := p.commaList(p.unary)
	for {
		end := p.at
		p.skipSpace()
		operator := p.binaryOperator()
		if precedence(operator) < weakest {
			p.at = end
			return left
		}
		p.descend()
		p.skipLines()
		left = &Binary{operator, left, p.binary(precedence(operator) + 1)}
	}
}

func (p *parser) binaryOperator() string {
	operator := ""
	switch r := p.peek(); {
	case r == '-' && unicode.IsLetter(p.second()):
		p.next()
		return strings.ToLower(p.takeWhile(unicode.IsLetter))
	case p.take(".."):
		return ".."
	case p.take("??"):
		operator = "??"
	case oneOf(r, "+-*/%") && !p.has("*>"):
		p.next()
		operator = string(r)
	}
	if p.peek() == '=' {
		return ""
	}
	return operator
}

// commaList reads an item, or an array of them.
func (p *parser) commaList(item func() Node) Node {
	items := []Node{item()}
	for !p.noCommas && p.takeAfter(p.skipSpace, ",", "") {
		p.skipLines()
		items = append(items, item())
	}
	if len(items) == 1 {
		return items[0]
	}
	return &tree.List{Kind: tree.Tuple, Items: items}
}

func (p *parser) unaryOperator() string {
	start := p.at
	switch r := p.peek(); {
	case p.take("++"), p.take("--"):
		return p.text[start:p.at]
	case r == '-' && unicode.IsLetter(p.second()):
		p.next()
		switch word := strings.ToLower(p.takeWhile(unicode.IsLetter)); word {
		case "not", "bnot", "split", "join":
			return word
		}
		p.at = start
	case r == '!':
		p.next()
		return "not"
	case oneOf(r, "+-,"):
		p.next()
		return string(r)
	}
	return ""
}

func (p *parser) unary() Node {
	defer p.restore(p.descend())
	if operator := p.unaryOperator(); operator != "" {
		p.skipLines()
		return prefixed(operator, p.unary())
	}
	if p.peek() != '[' {
		return p.postfix(p.primary(), false)
	}
	t := &Type{Name: strings.ToLower(p.bracketed())}
	if t.Name == "" || !isNameRune([]rune(t.Name)[0]) {
		p.fail("a type's name is missing")
	}
	end := p.at
	p.skipSpace()
	if r := p.peek(); oneOf(r, `$@({["'!`) || isDigit(r) || r == '-' && !isBlank(p.second()) && !unicode.IsLetter(p.second()) {
		t.Operand = p.unary()
		return t
	}
	p.at = end
	return p.postfix(t, false)
}

// prefixed lowers a unary operator.
func prefixed(operator string, operand Node) Node {
	switch operator {
	case ",":
		return &tree.List{Kind: tree.Tuple, Items: []Node{operand}}
	case "++", "--":
		return &Assign{Target: operand, Operator: operator}
	case "split":
		return &Binary{Operator: "fields", Left: operand}
	case "join", "not":
		return &Binary{Operator: operator, Left: operand}
	}
	return &Binary{operator, tree.Value(0.0), operand}
}

func (p *parser) primary() Node {
	switch r, second := p.peek(), p.second(); {
	case r == '(', oneOf(r, "$@") && second == '(':
		return p.group()
	case r == '@' && second == '{':
		return p.hashtable()
	case r == '@' && oneOf(second, `"'`):
		return p.hereString()
	case r == '$':
		return p.variable()
	case r == '{':
		return p.block()
	case r == '"' || r == '\'':
		var b textBuilder
		p.quoted(&b)
		return b.text()
	case unicode.Is(unicode.Co, r): // the analyser's stand-in for text that it does not know
		return tree.Value(p.next())
	}
	number := p.number(func(rune) bool { return true })
	if number == nil {
		p.unexpected("a value")
	}
	return number
}

func (p *parser) group() *Group {
	defer p.restore(p.descend())
	defer p.allowCommas(p.allowCommas(true))
	group := &Group{Kind: p.text[p.at]}
	if p.next(); group.Kind == '(' {
		p.skipLines()
		group.Body = p.chain()
	} else {
		p.next()
		group.Body = p.statements(')')
	}
	p.expect(")")
	return group
}

func (p *parser) hashtable() Node {
	defer p.allowCommas(p.allowCommas(true))
	table := &tree.List{Kind: tree.Dict}
	p.at += len("@{")
	for p.skipSeparators(); !p.take("}"); p.skipSeparators() {
		var key Node
		if r := p.peek(); isNameRune(r) && !isDigit(r) {
			key = tree.Value(p.takeWhile(func(r rune) bool { return isNameRune(r) || r == '-' }))
		} else {
			key = p.unary()
		}
		p.expect("=")
		p.skipLines()
		table.Items = append(table.Items, &tree.Pair{Key: textOf(key), Value: valueOf(p.statement())})
	}
	return table
}

// postfix reads members, calls and indexes. In a command's argument no blank may follow the dot.
func (p *parser) postfix(target Node, inArgument bool) Node {
	defer p.restore(p.depth)
	for start := p.at; ; p.descend() {
		before := p.at
		switch static := p.has("::"); {
		case p.take("["), p.take("?["):
			allowed := p.allowCommas(true)
			p.skipLines()
			target = &Binary{"[]", target, p.expression()}
			p.expect("]")
			p.allowCommas(allowed)
		case !p.has("..") && (p.take(".") || p.take("?.") || p.take("::")):
			if !inArgument {
				p.skipLines()
			} else if r := p.peek(); !isNameRune(r) && !oneOf(r, `$("'`) {
				p.at = before
				return target
			}
			member := p.member(target, static)
			member.Text, target = p.text[start:p.at], member
		case inArgument:
			return target
		default:
			p.takeWhile(isBlank)
			if _, isConstant := target.(*tree.Const); !isConstant && (p.take("++") || p.take("--")) {
				return &Assign{Target: target, Operator: p.text[p.at-2 : p.at], Postfix: true}
			}
			p.at = before
			return target
		}
	}
}

func (p *parser) member(target Node, static bool) *Member {
	m := &Member{Target: target, Static: static}
	if name := p.takeWhile(isNameRune); name != "" {
		m.Name = tree.Value(name)
	} else {
		m.Name = p.primary()
	}
	switch {
	case p.peek() == '{':
		m.Call, m.Args = true, []Node{p.block()}
	case p.take("("):
		m.Call = true
		for p.skipLines(); !p.take(")"); p.skipLines() {
			if len(m.Args) > 0 {
				p.expect(",")
				p.skipLines()
			}
			m.Args = append(m.Args, p.item())
		}
	}
	return m
}
