package syntax

import "github.com/guardctl/guardctl/shellparse/internal/languages/tree"

func (p *parser) statement() tree.Node {
	if node, ok := p.bracedStatement(); ok {
		return node
	}
	var node tree.Node
	switch {
	case p.ruby() && p.startsMultipleAssignment():
		node = tree.Store(unpacking(p.parameters("=")), p.commaList())
	case p.perl() && p.startsValue():
		node = p.commaList()
	default:
		node = p.expression()
	}
	for p.continues() && p.peek().is("if", "unless", "while", "until", "for", "foreach", "rescue") {
		node = p.modified(node, p.next().text)
	}
	if t := p.peek(); !t.is(";", "}", ")", "end", "else", "elsif", "when", "ensure") && t.kind != end && p.continues() {
		panic(stuck{})
	}
	return node
}

func (p *parser) modified(body tree.Node, modifier string) tree.Node {
	switch operand := p.commaList(); modifier {
	case "if", "unless":
		return &tree.If{Cond: tree.NegatedIf(modifier == "unless", operand), Then: body}
	case "while", "until":
		cond := tree.NegatedIf(modifier == "until", loopCondition(operand))
		switch body.(type) {
		case *tree.Block, *tree.Try: // do and begin run before the first test
			return &tree.While{Cond: cond, Body: body, TestLast: true}
		}
		return &tree.While{Cond: cond, Body: body}
	case "rescue":
		return &tree.Try{Body: body, Handlers: []tree.Handler{{Body: operand}}}
	default:
		return &tree.For{Target: topic(tree.InBlock), Over: list(operand), Body: body}
	}
}

func (p *parser) block() tree.Node {
	if p.php() && p.accept(":") {
		body := p.statements("else", "elseif", "endif", "endfor", "endforeach", "endwhile")
		p.accept("endif", "endfor", "endforeach", "endwhile")
		return body
	}
	if p.php() && !p.peek().is("{") {
		defer p.depth.Restore(p.depth.Descend())
		body := p.statement()
		p.accept(";")
		return body
	}
	outer := p.place
	p.expect("{")
	body := p.statements("}")
	p.expect("}")
	p.place = outer
	return &tree.Block{Scoped: true, List: []tree.Node{body}}
}

func (p *parser) parenthesized() tree.Node {
	p.expect("(")
	inside := p.commaList()
	p.expect(")")
	return inside
}

// bracedStatement reads the compound statements of Perl and PHP.
func (p *parser) bracedStatement() (tree.Node, bool) {
	label := ""
	if p.perl() && p.peek().kind == word && p.ahead(1).is(":") {
		label = p.next().text
		p.next()
	}
	switch first := p.peek(); {
	case p.ruby():
		return nil, false
	case p.accept("if", "unless"):
		return p.conditional(first.is("unless"), p.parenthesized, p.block), true
	case p.accept("while", "until"):
		return &tree.While{Label: label, Cond: tree.NegatedIf(first.text == "until", loopCondition(p.parenthesized())), Body: p.block()}, true
	case p.accept("for", "foreach"):
		return p.bracedFor(label), true
	case first.is("try") && p.ahead(1).is("{"):
		return p.bracedTry(), true
	case first.is("{"):
		return &tree.Breakable{Label: label, Body: p.block()}, true
	case p.php():
		return p.phpStatement()
	}
	return p.perlStatement()
}

func (p *parser) bracedTry() tree.Node {
	p.next()
	try := &tree.Try{Body: p.block()}
	for p.accept("catch") {
		p.skipTo("{")
		try.Handlers = append(try.Handlers, tree.Handler{Body: p.block()})
	}
	if p.accept("finally") {
		try.Finally = p.block()
	}
	return try
}

// conditional reads the arms of an if or of Ruby's case, each a test and a body, and then any else.
func (p *parser) conditional(negated bool, test, body func() tree.Node) tree.Node {
	choice := &tree.If{Cond: tree.NegatedIf(negated, test()), Then: body()}
	if p.accept("elsif", "elseif") || p.ruby() && p.accept("when") {
		choice.Else = p.conditional(false, test, body)
		return choice
	}
	if p.accept("else") {
		choice.Else = body()
	}
	if p.ruby() {
		p.expect("end")
	}
	return choice
}

func (p *parser) bracedFor(label string) tree.Node {
	loop := &tree.For{Label: label, Target: topic(tree.InBlock)}
	if p.accept("my", "our"); p.peek().kind == variable {
		loop.Target = &tree.Name{ID: p.next().text, Bind: tree.InBlock}
	}
	p.expect("(")
	switch loop.Over = p.commaList(); {
	case p.accept(";"):
		counting := &tree.While{Label: label, Cond: p.commaList()}
		p.expect(";")
		counting.Post = p.commaList()
		p.expect(")")
		counting.Body = p.block()
		return tree.Sequence(loop.Over, counting)
	case p.accept("as"):
		part := "values"
		if loop.Target = p.expression(); p.accept("=>") {
			loop.Target, part = &tree.List{Items: []tree.Node{loop.Target, p.expression()}}, "pairs"
		}
		loop.Over = tree.Intrinsic(part, 0, loop.Over)
	default:
		loop.Over = list(loop.Over)
	}
	p.expect(")")
	loop.Body = p.block()
	return loop
}

// function reads what follows a function's name in Perl and PHP.
func (p *parser) function(name string) tree.Node {
	outer := p.place
	p.inFunction = true
	p.locals = map[string]bool{}
	f := &tree.Func{Name: name, Valued: p.perl(), Lexical: name == ""}
	start := p.at
	if p.perl() && p.peek().is("(") && nameLength(p.ahead(1).text[min(1, len(p.ahead(1).text)):]) == 0 {
		p.skipTo("{") // a prototype
	} else if p.accept("(") {
		f.Params = p.parameters(")")
	}
	if p.perl() {
		f.Params = append(f.Params, tree.Param{Target: &tree.Name{ID: "@_"}, Rest: true})
	}
	for !p.peek().is("{", "=>", ";") { // a return type, or what a closure uses
		if p.next().is("&") {
			p.locals[p.peek().text] = true
		}
	}
	stores := promoted(p.tokens[start:p.at])
	if p.accept("=>") {
		f.Body = p.expression()
		f.Valued = true
	} else if !p.accept(";") {
		f.Body = tree.Sequence(append(stores, p.block())...)
	}
	p.place = outer
	return f
}

// parameters reads up to and with closing or, if that is empty, to the end of the line.
func (p *parser) parameters(closing string) (params []tree.Param) {
	var param tree.Param
	for closing != "" && !p.accept(closing) || closing == "" && p.continues() && !p.peek().is(";", "{", "do") {
		switch t := p.next(); {
		case t.is("*", "**", "..."):
			param = tree.Param{Rest: true, Keyword: t.is("**")}
		case t.is("&") && p.ruby():
			param = tree.Param{Keyword: true, Default: &tree.Name{ID: Block}}
		case t.is("("):
			p.depth.Descend()
			params = append(params, tree.Param{Target: unpacking(p.parameters(")"))})
		case t.kind == variable || p.ruby() && (t.kind == word || t.kind == plain && t.text != ""):
			param.Target = &tree.Name{ID: t.text, Bind: tree.InBlock}
			if closing == "=" {
				param.Target = p.variable(t.text)
			} else if p.accept("=", "=>") && !p.peek().is(",", closing) && p.continues() {
				param.Default = p.binary(sum)
			}
			param.Rest = param.Rest || p.perl() && t.text[0] == '@'
			p.locals[t.text] = p.ruby()
			params = append(params, param)
			param = tree.Param{}
		}
	}
	return params
}

// unpacking is the target that takes a list apart into parameters.
func unpacking(params []tree.Param) tree.Node {
	targets := &tree.List{}
	for _, param := range params {
		if param.Rest {
			param.Target = &tree.Spread{X: param.Target}
		}
		targets.Items = append(targets.Items, param.Target)
	}
	return targets
}
