package syntax

import "strings"

func (p *parser) statements(closer rune) []Node {
	var list []Node
	for p.skipSeparators(); p.peek() != closer; p.skipSeparators() {
		if endsStatement(p.peek()) && closer != endOfText {
			p.unexpected(`"` + string(closer) + `"`)
		}
		statement := p.statement()
		list = append(list, statement)
		if p.skipSpace(); needsSeparator(statement) && !endsStatement(p.peek()) {
			p.unexpected("the end of the statement")
		}
	}
	return list
}

func needsSeparator(statement Node) bool {
	switch s := statement.(type) {
	case *Pipeline:
		return !s.Background
	case *Assign:
		return needsSeparator(s.Value)
	}
	return false
}

func (p *parser) statement() Node {
	defer p.restore(p.descend())
	if p.peek() == ':' && isNameRune(p.second()) {
		p.next()
		label := p.takeWhile(isNameRune)
		p.skipLines()
		return &Labelled{label, p.statement()}
	}
	start, keyword := p.at, p.keyword()
	p.at += len(keyword)
	switch keyword {
	case "if":
		return p.ifStatement()
	case "switch":
		return p.switchStatement()
	case "while":
		return &Loop{Test: p.condition(), Body: p.body()}
	case "do":
		return p.doLoop()
	case "for":
		return p.forLoop()
	case "foreach":
		return p.forEach()
	case "try":
		return p.try()
	case "trap":
		return &Try{Catches: [][]Node{p.handler()}}
	case "function", "filter":
		return p.function(keyword == "filter")
	case "class":
		return p.class()
	case "enum":
		p.takeWhile(func(r rune) bool { return r != '}' })
		p.expect("}")
		return &Class{}
	case "using":
		p.takeWhile(func(r rune) bool { return !endsStatement(r) })
		return &Class{}
	case "return", "exit", "throw", "break", "continue":
		jump := &Jump{Keyword: keyword}
		if p.skipSpace(); keyword == "break" || keyword == "continue" {
			jump.Label = p.takeWhile(isNameRune)
		}
		if p.skipSpace(); !endsStatement(p.peek()) {
			jump.Value = p.chain()
		}
		return jump
	}
	p.at = start
	return p.chain()
}

func (p *parser) condition() Node {
	p.expect("(")
	p.skipLines()
	test := p.chain()
	p.expect(")")
	return test
}

func (p *parser) body() []Node {
	p.expect("{")
	list := p.statements('}')
	p.next()
	return list
}

func (p *parser) ifStatement() *If {
	s := &If{}
	for more := true; more; more = p.takeKeyword("elseif") {
		p.descend()
		s.Clauses = append(s.Clauses, Clause{p.condition(), p.body()})
	}
	if p.takeKeyword("else") {
		s.Clauses = append(s.Clauses, Clause{Body: p.body()})
	}
	return s
}

func (p *parser) switchStatement() *Switch {
	s := &Switch{}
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
		s.Subject = p.condition()
	}
	p.expect("{")
	for p.skipSeparators(); !p.take("}"); p.skipSeparators() {
		var test Node
		if !p.takeKeyword("default") {
			test = p.argument()
		}
		s.Clauses = append(s.Clauses, Clause{test, p.body()})
	}
	return s
}

func (p *parser) doLoop() *Loop {
	loop := &Loop{Body: p.body(), TestLast: true, Until: p.takeKeyword("until")}
	if !loop.Until && !p.takeKeyword("while") {
		p.unexpected(`"while" or "until"`)
	}
	loop.Test = p.condition()
	return loop
}

func (p *parser) forLoop() *Loop {
	loop := &Loop{}
	p.expect("(")
	for _, part := range []*Node{&loop.Init, &loop.Test, &loop.Step} {
		if p.skipLines(); !endsStatement(p.peek()) {
			*part = p.chain()
		}
		p.skipSpace()
		p.take(";")
	}
	p.expect(")")
	loop.Body = p.body()
	return loop
}

func (p *parser) forEach() *ForEach {
	p.expect("(")
	if p.skipLines(); p.peek() != '$' {
		p.unexpected("a variable")
	}
	s := &ForEach{Variable: p.variable()}
	if !p.takeKeyword("in") {
		p.unexpected(`"in"`)
	}
	p.skipLines()
	s.In = p.chain()
	p.expect(")")
	s.Body = p.body()
	return s
}

func (p *parser) try() *Try {
	s := &Try{Body: p.body()}
	for p.takeKeyword("catch") {
		s.Catches = append(s.Catches, p.handler())
	}
	if p.takeKeyword("finally") {
		s.Finally = p.body()
	} else if s.Catches == nil {
		p.unexpected(`"catch" or "finally"`)
	}
	return s
}

// handler reads the types and the body of a catch or trap.
func (p *parser) handler() []Node {
	for p.skipLines(); p.peek() == '[' || p.peek() == ','; p.skipLines() {
		if !p.take(",") {
			p.bracketed()
		}
	}
	return p.body()
}
