package syntax

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func (p *parser) phpStatement() (tree.Node, bool) {
	start := p.at
	for p.peek().is("public", "private", "protected", "static", "final", "abstract", "readonly", "var", "const") && !p.ahead(1).is("::") {
		p.next()
	}
	isMember := p.class != "" && !p.inFunction
	switch {
	case p.peek().is("function") && p.ahead(1).kind == word:
		p.next()
		name := p.next().text
		if isMember {
			return tree.Store(&tree.Name{ID: name}, p.function(name)), true
		}
		return p.define(name, p.function(name)), true
	case p.accept("class", "interface", "trait", "enum"):
		name := p.next().text
		return p.define(name, p.phpClass(name)), true
	case p.accept("use", "namespace", "declare"):
		p.skipTo(";", "{")
		return nil, true
	case p.accept("global"):
		for !p.peek().is(";") {
			p.locals[p.next().text] = true
		}
		return nil, true
	case p.accept("switch"):
		return p.phpSwitch(), true
	case isMember || p.at > start && p.tokens[p.at-1].is("const"):
		p.skipTo("=", ";")
		name := &tree.Name{ID: strings.TrimPrefix(p.tokens[max(0, p.at-1)].text, "$")}
		p.accept("=")
		return tree.Store(name, p.commaList()), true
	}
	return nil, false
}

func (p *parser) phpClass(name string) tree.Node {
	class := &tree.Class{Name: name}
	if p.accept("extends") {
		class.Bases = []tree.Node{&tree.Name{ID: p.next().text}}
	}
	p.skipTo("{")
	p.next()
	outer := p.place
	p.place = place{class: name, locals: map[string]bool{}}
	for p.accept("use") { // traits
		class.Bases = append(class.Bases, &tree.Name{ID: p.next().text})
		p.accept(";")
	}
	class.Body = p.statements("}")
	p.place = outer
	p.expect("}")
	return class
}

// promoted stores those of a constructor's parameters that are declared as properties.
func promoted(tokens []token) (stores []tree.Node) {
	visible := false
	for _, t := range tokens {
		if visible && t.kind == variable {
			stores = append(stores, tree.Store(&tree.Attr{X: this(), Name: t.text[1:]}, &tree.Name{ID: t.text}))
		}
		visible = t.is("public", "protected", "private") || visible && t.kind != variable
	}
	return stores
}

func (p *parser) phpSwitch() tree.Node {
	return tree.Let(p.parenthesized(), func(subject tree.Node) tree.Node {
		entered := &tree.Name{ID: "%entered", Bind: tree.InBlock}
		cases := []tree.Node{tree.Store(entered, tree.Value(false))}
		p.expect("{")
		for !p.accept("}") {
			matches := tree.Value(true)
			if p.next().is("case") {
				matches = &tree.Logical{Op: "or", X: entered, Y: &tree.Binary{Op: "==", X: subject, Y: p.expression()}}
			}
			p.next()
			body := p.statements("case", "default", "}")
			cases = append(cases, &tree.If{Cond: matches, Then: tree.Sequence(tree.Store(entered, tree.Value(true)), body)})
		}
		return &tree.Breakable{Body: tree.Sequence(cases...)}
	})
}

// phpMatch reads the remaining arms of a match.
func (p *parser) phpMatch(subject tree.Node) tree.Node {
	p.depth.Descend()
	if p.accept("}") {
		return unknown()
	}
	arm := &tree.If{Cond: tree.Value(p.accept("default"))}
	for !p.accept("=>") {
		arm.Cond = &tree.Logical{Op: "or", X: arm.Cond, Y: &tree.Binary{Op: "===", X: subject, Y: p.expression()}}
		p.accept(",")
	}
	arm.Then = p.expression()
	p.accept(",")
	arm.Else = p.phpMatch(subject)
	return arm
}

func (p *parser) phpWord(t *token) tree.Node {
	switch {
	case t.is("new") && (p.peek().is("self", "static") || !p.ahead(1).is("(")):
		return &tree.Call{Func: p.primary(), Args: p.arguments(), Line: t.line}
	case t.is("new", "clone"), t.is("static") && p.peek().is("fn", "function"):
		return p.binary(unary)
	case t.is("self", "static"):
		return &tree.Name{ID: "%class"}
	case t.is("parent"):
		return tree.Intrinsic("super", t.line)
	case t.is("do"):
		return p.block()
	case t.is("match"):
		return tree.Let(p.parenthesized(), func(subject tree.Node) tree.Node {
			p.expect("{")
			return p.phpMatch(subject)
		})
	case t.is("echo", "print", "require", "require_once", "include", "include_once"):
		return call(t.text, t.line, p.items()...)
	case !p.peek().is("(") && !t.is("exit", "die"):
		return &tree.Name{ID: t.text}
	}
	args := p.arguments()
	switch name := strings.ToLower(t.text); {
	case name == "array" || name == "list":
		return p.array(args)
	case name == "exec" && len(args) > 1: // these give results through their arguments
		output := tree.Store(args[1], tree.Intrinsic("execInto", t.line, args[0], args[1]))
		return tree.Sequence(output, storeStatus(args[2:]), tree.Intrinsic("last", 0, args[1]))
	case name == "system" || name == "passthru":
		return tree.Sequence(call(name, t.line, args[:min(1, len(args))]...), storeStatus(args[min(1, len(args)):]), unknown())
	case strings.HasPrefix(name, "preg_match") && len(args) > 1:
		args = append(args, nil)
		return &tree.If{Cond: tree.Store(args[2], call(name, t.line, args[:2]...)), Then: tree.Value(1.0), Else: tree.Value(0.0)}
	}
	return call(t.text, t.line, args...)
}

func storeStatus(targets []tree.Node) tree.Node {
	return tree.Store(&tree.List{Items: targets}, &tree.List{Items: []tree.Node{tree.Intrinsic("status", 0)}})
}
