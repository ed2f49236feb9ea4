package syntax

import (
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func (p *parser) primary() tree.Node {
	switch t := p.next(); {
	case t.kind == number:
		return tree.Number(t.text)
	case t.kind == variable && p.perl():
		return p.perlVariable(t)
	case t.kind == variable:
		return p.variable(t.text)
	case t.kind == word:
		return p.word(t)
	case p.ruby() && t.kind == interpolated:
		joined := &tree.Template{Parts: []tree.Node{p.quotation(t)}}
		for p.continues() && p.peek().kind == interpolated {
			joined.Parts = append(joined.Parts, p.quotation(p.next()))
		}
		return joined
	case t.kind != symbol:
		return p.quotation(t)
	case t.is("("):
		return p.group()
	case t.is("[") && p.perl():
		return reference(list(p.itemsUntil("]")...))
	case t.is("{") && p.perl():
		return tree.Intrinsic("hash", 0, list(p.itemsUntil("}")...))
	case t.is("["):
		return p.array(p.itemsUntil("]"))
	case t.is("{"):
		return &tree.List{Kind: tree.Dict, Items: p.itemsUntil("}")}
	case p.ruby() && t.is("->"):
		return p.rubyBlock(p.rubyParameters())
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

// array is a list or, if it has keys, a table. PHP's empty one may become either.
func (p *parser) array(items []tree.Node) tree.Node {
	keyed := p.php()
	if len(items) > 0 {
		_, keyed = items[0].(*tree.Pair)
	}
	if keyed {
		return &tree.List{Kind: tree.Dict, Items: items}
	}
	return &tree.List{Items: items}
}

func (p *parser) word(t *token) tree.Node {
	switch name := t.text; {
	case p.perl() && p.peek().is("=>"):
		return tree.Value(name)
	case t.is("true", "false", "TRUE", "FALSE") && !p.perl():
		return tree.Value(t.is("true", "TRUE"))
	case t.is("nil", "null", "NULL") && !p.perl(), t.is("undef") && p.perl() && p.peek().kind != variable && !p.peek().is("("):
		return tree.None()
	case t.is("break"), t.is("next") && !p.php(), t.is("last") && p.perl(), t.is("continue") && p.php():
		return p.jump(t.is("next", "continue"))
	case t.is("return"):
		if !p.continues() {
			return &tree.Return{}
		}
		return &tree.Return{X: p.commaList()}
	case t.is("raise", "throw") || p.perl() && t.is("die", "croak"):
		return &tree.Throw{X: &tree.List{Items: p.arguments()}}
	case !p.ruby() && t.is("sub", "function", "fn"):
		return p.function("")
	case !engine.Known(name):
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
	case !p.continues(), t.is("{") && p.ruby(), t.is("-", "+", "*", "**", "&", "%", ":", "::", "...") && (!t.spaced || p.ahead(1).spaced), t.is("[") && !t.spaced:
		return nil
	}
	return p.items()
}

func (p *parser) jump(next bool) tree.Node {
	switch {
	case !p.continues() || !p.startsValue():
		return &tree.Break{Continue: next}
	case p.perl():
		return &tree.Break{Continue: next, Label: p.next().text}
	case p.ruby() && next: // a block's value
		return &tree.Return{X: p.expression()}
	}
	return tree.Sequence(p.expression(), &tree.Break{Continue: next})
}

// topic is Perl's $_.
func topic(bind tree.Binding) tree.Node { return &tree.Name{ID: "$_", Bind: bind} }

// list evaluates nodes in Perl's list context, and joins them into one array.
func list(nodes ...tree.Node) tree.Node {
	var items []tree.Node
	for _, n := range nodes {
		if read := calls(n, "readline"); read != nil {
			n = tree.Intrinsic("lines", read.Line, read.Args...)
		} else if match := calls(n, "%match"); match != nil {
			n = tree.Intrinsic("listMatch", match.Line, match.Args...)
		} else if calls(n, "%command") != nil {
			n = tree.Intrinsic("lines", 0, n)
		} else if sigil(n) == '%' {
			n = tree.Intrinsic("flatten", 0, n)
		}
		if n != nil {
			items = append(items, n)
		}
	}
	return tree.Intrinsic("list", 0, items...)
}

func sigil(n tree.Node) byte {
	if name, ok := n.(*tree.Name); ok && name.ID != "" {
		return name.ID[0]
	}
	if calls(n, "%list") != nil || calls(n, "%referent") != nil {
		return '@'
	}
	return 0
}

// reference boxes a Perl array, so that a list does not flatten it. Whoever has a reference to a scalar may change it.
func reference(n tree.Node) tree.Node {
	switch sigil(n) {
	case '@':
		return &tree.List{Kind: tree.Tuple, Items: []tree.Node{n}}
	case '$':
		return &tree.If{Cond: unknown(), Then: tree.Store(n, unknown()), Else: n}
	}
	return tree.Sequence(n)
}
