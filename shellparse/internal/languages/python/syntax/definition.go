package syntax

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func (p *parser) definition() tree.Node {
	var decorators []tree.Node
	for p.accept("@") {
		decorators = append(decorators, p.named())
		p.skip(newline)
	}
	p.accept("async")
	line, isClass := p.peek().line, p.accept("class")
	if !isClass {
		p.expect("def")
	}
	name := p.identifier()
	if p.accept("[") {
		p.parameters("]") // of types
	}
	var value tree.Node
	if isClass {
		value = p.class(name)
	} else {
		value = p.function(name)
	}
	for _, decorator := range slices.Backward(decorators) {
		value = tree.Intrinsic("decorate", line, decorator, value)
	}
	return tree.Store(p.variable(name), value)
}

func (p *parser) inScope(parse func() tree.Node) (tree.Node, *scope) {
	outer, inner := p.scope, &scope{}
	p.scope = inner
	body := parse()
	p.scope = outer
	return body, inner
}

func (p *parser) class(name string) tree.Node {
	class := &tree.Class{Name: name}
	if p.accept("(") {
		class.Bases = p.arguments() // an option such as metaclass= is a Pair, which evaluates to nothing
	}
	body, inner := p.inScope(p.suite)
	class.Body = body
	class.Fields = inner.fields
	return class
}

func (p *parser) function(name string) tree.Node {
	p.expect("(")
	f := &tree.Func{Name: name, Params: p.parameters(")")}
	if p.accept("->") {
		p.expression()
	}
	body, inner := p.inScope(p.suite)
	f.Body, f.Generator = body, inner.yields
	return f
}

func (p *parser) lambda() tree.Node {
	f := &tree.Func{Params: p.parameters(":"), Valued: true}
	f.Body, _ = p.inScope(p.expression)
	return f
}

func (p *parser) parameters(closing string) (params []tree.Param) {
	keywordOnly := false
	p.separated(closing, func() {
		param := tree.Param{Keyword: keywordOnly}
		switch {
		case p.accept("/"):
			return
		case p.accept("**"):
			param.Rest, param.Keyword = true, true
		case p.accept("*"):
			if param.Rest, keywordOnly = true, true; p.peek().kind != word {
				return
			}
		}
		param.Target = &tree.Name{ID: p.identifier()}
		if closing != ":" && p.accept(":") {
			p.starred()
		}
		if p.accept("=") {
			param.Default = p.expression()
		}
		params = append(params, param)
	})
	return params
}

func (p *parser) dotted() string {
	var name strings.Builder
	for name.WriteString(p.identifier()); p.accept("."); {
		name.WriteString("." + p.identifier())
	}
	return name.String()
}

func (p *parser) imports(line int) tree.Node {
	var nodes []tree.Node
	for more := true; more; more = p.accept(",") {
		name := p.dotted()
		module := tree.Intrinsic("import", line, tree.Value(name))
		if top, _, nested := strings.Cut(name, "."); p.accept("as") {
			name = p.identifier()
		} else if nested {
			name, module = top, tree.Sequence(module, tree.Intrinsic("import", line, tree.Value(top)))
		}
		nodes = append(nodes, tree.Store(p.variable(name), module))
	}
	return tree.Sequence(nodes...)
}

func (p *parser) importsFrom(line int) tree.Node {
	var dots strings.Builder
	for p.peek().is(".") || p.peek().is("...") {
		dots.WriteString(p.next().text)
	}
	name := dots.String()
	if !p.peek().is("import") {
		name += p.dotted()
	}
	p.expect("import")
	module := tree.Intrinsic("import", line, tree.Value(name))
	if p.accept("*") {
		return tree.Intrinsic("star", line, module)
	}
	var nodes []tree.Node
	bracketed := p.accept("(")
	for more := true; more; more = p.accept(",") && p.peek().kind == word {
		member := p.identifier()
		alias := member
		if p.accept("as") {
			alias = p.identifier()
		}
		nodes = append(nodes, tree.Store(p.variable(alias), &tree.Attr{X: module, Name: member}))
	}
	if bracketed {
		p.expect(")")
	}
	return tree.Sequence(nodes...)
}
