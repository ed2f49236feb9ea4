package syntax

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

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
		nodes = append(nodes, assign(p.variable(name), module))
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
		nodes = append(nodes, assign(p.variable(alias), &tree.Attr{X: module, Name: member}))
	}
	if bracketed {
		p.expect(")")
	}
	return tree.Sequence(nodes...)
}
