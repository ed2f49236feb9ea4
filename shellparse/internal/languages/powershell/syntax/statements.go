package syntax

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func (p *parser) statements(closer rune) Node {
	block := &tree.Block{}
	for p.skipSeparators(); p.peek() != closer; p.skipSeparators() {
		if endsStatement(p.peek()) && closer != endOfText {
			p.unexpected(`"` + string(closer) + `"`)
		}
		statement := p.statement()
		block.List = append(block.List, statement)
		if p.skipSpace(); needsSeparator(statement) && !endsStatement(p.peek()) {
			p.unexpected("the end of the statement")
		}
	}
	return block
}

func needsSeparator(statement Node) bool {
	switch s := statement.(type) {
	case *Pipeline:
		return !s.Background
	case *Assign:
		value, ok := s.Value.(*Group)
		return ok && needsSeparator(value.Body)
	}
	return false
}

func (p *parser) statement() Node {
	defer p.restore(p.descend())
	label := ""
	if p.peek() == ':' && isNameRune(p.second()) {
		p.next()
		label = strings.ToLower(p.takeWhile(isNameRune))
		p.skipLines()
	}
	start, keyword := p.at, p.keyword()
	p.at += len(keyword)
	switch keyword {
	case "if":
		return p.ifStatement()
	case "switch":
		return p.switchStatement(label)
	case "while":
		return &tree.While{Label: label, Cond: loopCondition(p.parenthesized()), Body: p.body()}
	case "do":
		return p.doLoop(label)
	case "for":
		return p.forLoop(label)
	case "foreach":
		return p.forEach(label)
	case "try":
		return p.try()
	case "trap":
		return &Trap{&tree.Try{Handlers: []tree.Handler{p.handler()}, Fallible: true}}
	case "function", "filter":
		return p.function("function:", keyword)
	case "class":
		return p.class()
	case "enum":
		p.takeWhile(func(r rune) bool { return r != '}' })
		p.expect("}")
		return nil
	case "using":
		p.takeWhile(func(r rune) bool { return !endsStatement(r) })
		return nil
	case "return":
		return tree.Sequence(p.operand(), &tree.Break{Label: ReturnLabel})
	case "exit", "throw":
		return tree.Sequence(valueOf(p.operand()), &Exit{Throws: keyword == "throw"})
	case "break", "continue":
		p.skipSpace()
		jump := &tree.Break{Label: strings.ToLower(p.takeWhile(isNameRune)), Continue: keyword == "continue"}
		p.operand()
		return jump
	}
	p.at = start
	return p.chain()
}

// operand reads the rest of a statement, which may be nothing.
func (p *parser) operand() Node {
	if p.skipSpace(); endsStatement(p.peek()) {
		return nil
	}
	return p.chain()
}

func (p *parser) parenthesized() Node {
	p.expect("(")
	p.skipLines()
	inside := p.chain()
	p.expect(")")
	return inside
}

// loopCondition is nil for one that is missing, $true or 1, so that the loop is seen to be endless.
func loopCondition(test Node) Node {
	pipeline, ok := test.(*Pipeline)
	if test == nil || ok && engine.IsListed(strings.ToLower(strings.TrimSpace(pipeline.Source[pipeline.Start:pipeline.End])), "$true,1") {
		return nil
	}
	return truthOf(valueOf(test))
}

func (p *parser) body() Node {
	p.expect("{")
	body := p.statements('}')
	p.next()
	return body
}

func (p *parser) ifStatement() Node {
	p.descend()
	s := &tree.If{Cond: truthOf(valueOf(p.parenthesized())), Then: p.body()}
	if p.takeKeyword("elseif") {
		s.Else = p.ifStatement()
	} else if p.takeKeyword("else") {
		s.Else = p.body()
	}
	return s
}

func (p *parser) switchStatement(label string) Node {
	s := &Switch{Label: label}
	for p.skipLines(); p.peek() == '-'; p.skipLines() {
		option := strings.ToLower(p.parameter())
		if option == "" {
			p.unexpected("an option of switch")
		}
		if s.Options = append(s.Options, option); option[0] == 'f' {
			p.skipSpace()
			s.Subject = p.argument()
		}
	}
	if s.Subject == nil {
		s.Subject = valueOf(p.parenthesized())
	}
	p.expect("{")
	for p.skipSeparators(); !p.take("}"); p.skipSeparators() {
		var test Node
		if !p.takeKeyword("default") {
			test = p.argument()
		}
		s.Clauses = append(s.Clauses, tree.If{Cond: test, Then: p.body()})
	}
	return s
}

func (p *parser) doLoop(label string) Node {
	body := p.body()
	until := p.takeKeyword("until")
	if !until && !p.takeKeyword("while") {
		p.unexpected(`"while" or "until"`)
	}
	return &tree.While{Label: label, Body: body, Cond: tree.NegatedIf(until, truthOf(valueOf(p.parenthesized()))), TestLast: true}
}

func (p *parser) forLoop(label string) Node {
	part := func() Node {
		p.skipLines()
		statement := p.operand()
		p.skipSpace()
		p.take(";")
		return statement
	}
	p.expect("(")
	start := valueOf(part())
	loop := &tree.While{Label: label, Cond: loopCondition(part()), Post: valueOf(part())}
	p.expect(")")
	loop.Body = p.body()
	return tree.Sequence(start, loop)
}

func (p *parser) forEach(label string) Node {
	p.expect("(")
	if p.skipLines(); p.peek() != '$' {
		p.unexpected("a variable")
	}
	s := &ForEach{Label: label, Variable: p.variable().Name}
	if !p.takeKeyword("in") {
		p.unexpected(`"in"`)
	}
	p.skipLines()
	s.In = valueOf(p.chain())
	p.expect(")")
	s.Body = p.body()
	return s
}

func (p *parser) try() Node {
	s := &tree.Try{Body: p.body(), Fallible: true}
	for p.takeKeyword("catch") {
		s.Handlers = append(s.Handlers, p.handler())
	}
	if p.takeKeyword("finally") {
		s.Finally = p.body()
	} else if s.Handlers == nil {
		p.unexpected(`"catch" or "finally"`)
	}
	return s
}

// handler reads the types and the body of a catch or trap.
func (p *parser) handler() tree.Handler {
	for p.skipLines(); p.peek() == '[' || p.peek() == ','; p.skipLines() {
		if !p.take(",") {
			p.bracketed()
		}
	}
	return tree.Handler{Target: &tree.Name{ID: "_", Bind: tree.InBlock}, Body: p.body()}
}
