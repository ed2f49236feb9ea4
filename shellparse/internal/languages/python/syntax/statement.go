package syntax

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func (p *parser) statements(until kind) tree.Node {
	block := &tree.Block{}
	for p.peek().kind != until {
		if p.peek().kind == newline {
			p.at++
		} else {
			block.List = append(block.List, p.statement())
		}
	}
	return block
}

func (p *parser) suite() tree.Node {
	p.expect(":")
	if p.peek().kind != newline {
		return p.simpleLine()
	}
	p.skip(newline)
	p.skip(indent)
	body := p.statements(dedent)
	p.skip(dedent)
	return body
}

func (p *parser) clause(keyword string) tree.Node {
	if p.accept(keyword) {
		return p.suite()
	}
	return nil
}

func (p *parser) statement() tree.Node {
	defer p.depth.Restore(p.depth.Descend())
	if p.peek().is("async") && p.ahead(1).kind == word {
		p.at++
	}
	switch line := p.peek().line; {
	case p.accept("if"):
		return p.conditional()
	case p.accept("while"):
		return &tree.While{Cond: p.named(), Body: p.suite(), Else: p.clause("else")}
	case p.accept("for"):
		target := p.targets()
		p.expect("in")
		return &tree.For{Target: target, Over: p.expressions(), Body: p.suite(), Else: p.clause("else")}
	case p.accept("try"):
		return p.try()
	case p.accept("with"):
		return p.with(line)
	case p.peek().is("def") || p.peek().is("class") || p.peek().is("@"):
		return p.definition()
	case p.peek().is("match") && p.startsBlockOf("case"):
		return p.match()
	}
	return p.simpleLine()
}

func (p *parser) conditional() tree.Node {
	first := &tree.If{Cond: p.named(), Then: p.suite()}
	last := first
	for p.accept("elif") {
		next := &tree.If{Cond: p.named(), Then: p.suite()}
		last.Else, last = next, next
	}
	last.Else = p.clause("else")
	return first
}

func (p *parser) try() tree.Node {
	try := &tree.Try{Body: p.suite()}
	for p.accept("except") {
		p.accept("*")
		kinds, target := withoutName(p.optionalExpressions())
		handler := tree.Handler{Kinds: exceptionKinds(kinds), Target: target, Body: p.suite()}
		if target != nil {
			handler.Body = tree.Sequence(tree.Store(target, tree.Intrinsic("caught", 0, target)), handler.Body)
		}
		try.Handlers = append(try.Handlers, handler)
	}
	try.Else, try.Finally = p.clause("else"), p.clause("finally")
	return try
}

func exceptionKinds(n tree.Node) (kinds []string) {
	switch n := n.(type) {
	case *tree.Name:
		if n.ID != "Exception" && n.ID != "BaseException" {
			return []string{n.ID}
		}
	case *tree.Attr:
		return []string{n.Name}
	case *tree.List:
		for _, item := range n.Items {
			kinds = append(kinds, exceptionKinds(item)...)
		}
	}
	return kinds
}

func (p *parser) with(line int) tree.Node {
	items := []tree.Node{p.expressions()}
	if several, ok := items[0].(*tree.List); ok {
		items = several.Items
	}
	body := p.suite()
	for _, item := range slices.Backward(items) {
		manager, target := withoutName(item)
		if call, ok := manager.(*tree.Call); ok && slices.ContainsFunc(exceptionKinds(call.Func), swallowsExceptions) {
			body = &tree.Try{Body: body, Handlers: []tree.Handler{{}}}
		}
		body = tree.Let(manager, func(held tree.Node) tree.Node {
			enter := tree.Store(target, tree.Intrinsic("enter", line, held))
			return tree.Sequence(enter, &tree.Try{Body: body, Finally: tree.Intrinsic("leave", line, held)})
		})
	}
	return body
}

func swallowsExceptions(manager string) bool {
	return manager == "suppress" || manager == "raises" || strings.HasPrefix(manager, "assertRaises")
}

func (p *parser) simpleLine() tree.Node {
	nodes := []tree.Node{p.simple()}
	for p.accept(";") && p.peek().kind != newline {
		nodes = append(nodes, p.simple())
	}
	p.skip(newline)
	if len(nodes) == 1 {
		return nodes[0]
	}
	return tree.Sequence(nodes...)
}

func (p *parser) simple() tree.Node {
	switch first := p.peek(); {
	case p.accept("pass"):
		return nil
	case p.accept("break"), p.accept("continue"):
		return &tree.Break{Continue: first.text == "continue"}
	case p.accept("return"):
		return &tree.Return{X: p.optionalExpressions()}
	case p.accept("raise"):
		return p.raise(first.line)
	case p.accept("global"):
		p.declare(tree.InModule)
		return nil
	case p.accept("nonlocal"):
		p.declare(tree.Existing)
		return nil
	case p.accept("import"):
		return p.imports(first.line)
	case p.accept("from"):
		return p.importsFrom(first.line)
	case p.accept("assert"):
		check := &tree.If{Cond: p.expression()}
		var message tree.Node
		if p.accept(",") {
			message = p.expression()
		}
		check.Else = &tree.Throw{X: message}
		return check
	case p.accept("del"):
		targets := p.expressions()
		if index, ok := targets.(*tree.Index); ok {
			return tree.Intrinsic("delete", first.line, index.X, index.Key)
		}
		return targets
	case first.is("type") && p.ahead(1).kind == word && !isReserved(p.ahead(1).text):
		p.at++ // an alias reads as an assignment
	case first.is("print") && (p.ahead(1).kind == text || p.ahead(1).kind == word && !isReserved(p.ahead(1).text)):
		p.at++ // Python 2's statement
		return &tree.Call{Func: p.variable("print"), Args: []tree.Node{p.expressions()}, Line: first.line}
	}
	return p.assignment()
}

func (p *parser) raise(line int) tree.Node {
	exception := p.optionalExpressions()
	var cause tree.Node
	if p.accept("from") {
		cause = p.expression()
	}
	if call, ok := exception.(*tree.Call); ok {
		if name, ok := call.Func.(*tree.Name); ok && name.ID == "SystemExit" {
			return tree.Sequence(cause, &tree.Call{Func: &tree.Name{ID: "%exit"}, Args: call.Args, Line: line})
		}
	}
	return tree.Sequence(cause, &tree.Throw{X: exception})
}

func (p *parser) declare(binding tree.Binding) {
	if p.scope.bindings == nil {
		p.scope.bindings = map[string]tree.Binding{}
	}
	for more := true; more; more = p.accept(",") {
		p.scope.bindings[p.identifier()] = binding
	}
}

func (p *parser) assignment() tree.Node {
	value := p.expressions()
	if op := p.peek(); op.kind == symbol && len(op.text) > 1 && strings.HasSuffix(op.text, "=") {
		if p.at++; op.text == "+=" {
			return tree.Store(value, tree.Intrinsic("add", op.line, value, p.expressions()))
		}
		return tree.Store(value, &tree.Binary{Op: strings.TrimSuffix(op.text, "="), X: value, Y: p.expressions()})
	}
	if p.accept(":") {
		if name, ok := value.(*tree.Name); ok {
			p.scope.fields = append(p.scope.fields, name.ID)
		}
		if p.expression(); !p.peek().is("=") {
			return nil
		}
	}
	var targets []tree.Node
	for p.accept("=") {
		targets, value = append(targets, value), p.expressions()
	}
	for _, target := range targets {
		value = tree.Store(target, value)
	}
	return value
}
