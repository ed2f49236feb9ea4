package syntax

import (
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func (p *parser) primary() tree.Node {
	switch t := p.next(); {
	case t.kind == number:
		if whole, err := strconv.ParseInt(t.text, 0, 54); err == nil {
			return tree.Value(float64(whole))
		}
		return unknown()
	case t.kind == variable && p.perl():
		return p.perlVariable(t)
	case t.kind == variable:
		return p.variable(t.text)
	case t.kind == word:
		return p.word(t)
	case t.kind != symbol:
		return p.quotation(t)
	case t.is("("):
		return p.group()
	case t.is("[") && p.perl():
		return tree.Intrinsic("reference", 0, list(p.itemsUntil("]")...))
	case t.is("{") && p.perl():
		return tree.Intrinsic("hash", 0, list(p.itemsUntil("}")...))
	case t.is("["):
		return container(tree.Array, p.itemsUntil("]"))
	case t.is("{"):
		return container(tree.Dict, p.itemsUntil("}"))
	case p.ruby() && t.is("->"):
		var params []tree.Param
		if p.accept("(") {
			params = p.parameters(")")
		}
		return p.rubyBlock(params)
	}
	panic(stuck{})
}

func (p *parser) group() tree.Node {
	var inside tree.Node
	if p.ruby() {
		inside = p.statements(")")
	} else if inside = p.commaList(); p.perl() && (inside == nil || p.ahead(1).is("=", "[") && calls(inside, "%list") == nil) {
		inside = list(inside)
	}
	p.expect(")")
	return inside
}

func container(kind tree.Kind, items []tree.Node) tree.Node {
	if len(items) > 0 {
		if _, keyed := items[0].(*tree.Pair); keyed {
			kind = tree.Dict
		}
	}
	return &tree.List{Kind: kind, Items: items}
}

func (p *parser) word(t *token) tree.Node {
	switch name := t.text; {
	case p.perl() && p.peek().is("=>"):
		return tree.Value(name)
	case t.is("true", "false"):
		return tree.Value(name == "true")
	case t.is("nil", "null", "undef"):
		return tree.None()
	case t.is("last", "break", "next", "continue") && !p.peek().is("("):
		return &tree.Break{Continue: t.is("next", "continue")}
	case t.is("return"):
		if !p.continues() {
			return &tree.Return{}
		}
		return &tree.Return{X: p.commaList()}
	case t.is("raise", "throw") || p.perl() && t.is("die", "croak"):
		return &tree.Throw{X: container(tree.Array, p.arguments())}
	case !p.ruby() && t.is("sub", "function", "fn"):
		return p.function("")
	case p.variable(name).ID != name:
		return unknown()
	case p.ruby():
		return p.rubyWord(t)
	case p.perl():
		return p.perlWord(t)
	}
	return p.phpWord(t)
}

// arguments reads those of a call, with brackets or without.
func (p *parser) arguments() []tree.Node {
	switch t := p.peek(); {
	case t.is("(") && (!p.ruby() || !t.spaced):
		p.next()
		return p.itemsUntil(")")
	case !p.continues(), t.is("{", "%", ":"), t.is("-", "+", "*", "&", "[") && (!t.spaced || p.ahead(1).spaced):
		return nil
	}
	return p.items()
}

func (p *parser) phpWord(t *token) tree.Node {
	switch {
	case t.is("new"):
		p.next()
		return call("__construct", t.line, p.arguments()...)
	case !p.peek().is("(") && !t.is("echo", "print", "exit", "die", "require", "require_once", "include", "include_once"):
		return &tree.Name{ID: t.text}
	}
	args := p.arguments()
	switch name := strings.ToLower(t.text); {
	case name == "array" || name == "list":
		return container(tree.Array, args)
	case name == "exec" && len(args) > 1: // it gives its output through an argument
		return assign(args[1], tree.Intrinsic("lines", t.line, tree.Intrinsic("command", t.line, args[0]), tree.Value(false)))
	case strings.HasPrefix(name, "preg_match") && len(args) > 2:
		return assign(args[2], call(name, t.line, args[:2]...))
	}
	return call(t.text, t.line, args...)
}
