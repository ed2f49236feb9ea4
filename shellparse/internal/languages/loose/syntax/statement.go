package syntax

import "github.com/guardctl/guardctl/shellparse/internal/languages/tree"

func (p *parser) statement() tree.Node {
	if !p.ruby() {
		if node, ok := p.bracedStatement(); ok {
			return node
		}
	}
	node := p.expression()
	for p.continues() && p.peek().is("if", "unless", "while", "until", "for", "foreach", "rescue") {
		node = p.modified(node, p.next().text)
	}
	if t := p.peek(); !t.is(";", "}", ")", "end", "else", "elsif", "when") && t.kind != end && p.continues() {
		panic(stuck{})
	}
	return node
}

func (p *parser) modified(body tree.Node, modifier string) tree.Node {
	switch operand := p.commaList(); modifier {
	case "if", "unless":
		return &tree.If{Cond: negatedIf(modifier == "unless", operand), Then: body}
	case "while", "until":
		cond := negatedIf(modifier == "until", p.loopCondition(operand))
		if _, isDo := body.(*tree.Block); isDo { // which runs before the first test
			return &tree.While{Body: body, Post: &tree.If{Cond: cond, Else: &tree.Break{}}}
		}
		return &tree.While{Cond: cond, Body: body}
	case "rescue":
		return &tree.Try{Body: body, Handlers: []tree.Handler{{Body: operand}}}
	default:
		return &tree.For{Target: topic(tree.InBlock), Over: list(operand), Body: body}
	}
}

func negatedIf(negate bool, n tree.Node) tree.Node {
	if negate {
		return &tree.Not{X: n}
	}
	return n
}

func (p *parser) block() tree.Node {
	if p.php() && !p.peek().is("{") {
		p.descend()
		defer func() { p.depth-- }()
		body := p.statement()
		p.accept(";")
		return body
	}
	p.expect("{")
	body := p.statements("}")
	p.expect("}")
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
	for p.accept("public", "private", "protected", "static", "final") {
		continue
	}
	switch first := p.peek(); {
	case p.accept("if", "unless"):
		return p.bracedConditional(first.text == "unless"), true
	case p.accept("while", "until"):
		return &tree.While{Cond: negatedIf(first.text == "until", p.loopCondition(p.parenthesized())), Body: p.block()}, true
	case p.accept("for", "foreach"):
		return p.bracedFor(), true
	case first.is("sub", "function") && p.ahead(1).kind == word:
		name := p.ahead(1).text
		p.at += 2
		p.hoisted = append(p.hoisted, assign(&tree.Name{ID: name}, p.function(name)))
		return nil, true
	case p.accept("use", "no", "package", "namespace", "declare", "global"):
		for !p.peek().is(";", "{") {
			p.next()
		}
		return nil, true
	case p.php() && p.accept("class"):
		for !p.peek().is("{") {
			p.next()
		}
		return p.block(), true
	case p.accept("try"):
		try := &tree.Try{Body: p.block()}
		for p.accept("catch") {
			for !p.peek().is("{") {
				p.next()
			}
			try.Handlers = append(try.Handlers, tree.Handler{Body: p.block()})
		}
		if p.accept("finally") {
			try.Finally = p.block()
		}
		return try, true
	case p.accept("END"):
		p.hoisted = append(p.hoisted, tree.Intrinsic("atEnd", first.line, &tree.Func{Body: p.block()}))
		return nil, true
	case p.accept("BEGIN"):
		p.hoisted = append(p.hoisted, p.block())
		return nil, true
	case first.is("{"):
		return p.block(), true
	}
	return nil, false
}

func (p *parser) bracedConditional(negated bool) tree.Node {
	first := &tree.If{Cond: negatedIf(negated, p.parenthesized()), Then: p.block()}
	last := first
	for p.accept("elsif", "elseif") {
		next := &tree.If{Cond: p.parenthesized(), Then: p.block()}
		last.Else, last = next, next
	}
	if p.accept("else") {
		last.Else = p.block()
	}
	return first
}

func (p *parser) bracedFor() tree.Node {
	loop := &tree.For{Target: topic(tree.InBlock)}
	if p.accept("my", "our"); p.peek().kind == variable {
		loop.Target = &tree.Name{ID: p.next().text, Bind: tree.InBlock}
	}
	p.expect("(")
	switch loop.Over = p.commaList(); {
	case p.accept(";"):
		counting := &tree.While{Cond: p.commaList()}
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
	f := &tree.Func{Name: name, Valued: p.perl(), Params: []tree.Param{{Target: &tree.Name{ID: "@_"}, Rest: true}}}
	if p.accept("(") {
		if params := p.parameters(")"); len(params) > 0 {
			f.Params = params
		}
	}
	for !p.peek().is("{", "=>") { // a return type, or what a closure uses
		p.next()
	}
	outer := p.inFunction
	if p.inFunction = true; p.accept("=>") {
		f.Body, f.Valued = p.expression(), true
	} else {
		f.Body = p.block()
	}
	p.inFunction = outer
	return f
}

// parameters reads up to and with closing or, if that is empty, to the end of the line.
func (p *parser) parameters(closing string) (params []tree.Param) {
	for rest := false; closing != "" && !p.accept(closing) || closing == "" && p.continues() && !p.peek().is(";"); {
		switch t := p.next(); {
		case t.is("*", "..."):
			rest = true
		case t.kind == variable || p.ruby() && (t.kind == word || t.kind == plain):
			param := tree.Param{Target: &tree.Name{ID: t.text}, Rest: rest || t.kind == variable && t.text[0] == '@'}
			if p.locals[t.text] = true; p.accept("=", "=>") && !p.peek().is(",", closing) {
				param.Default = p.binary(comparison)
			}
			params, rest = append(params, param), false
		}
	}
	return params
}
