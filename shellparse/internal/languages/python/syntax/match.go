package syntax

import "github.com/guardctl/guardctl/shellparse/internal/languages/tree"

// startsBlockOf reports whether the present line opens a block that begins with a soft keyword.
func (p *parser) startsBlockOf(keyword string) bool {
	n := 0
	for p.ahead(n).kind != newline && p.ahead(n).kind != end {
		n++
	}
	return p.ahead(n+1).kind == indent && p.ahead(n+2).is(keyword)
}

func (p *parser) match() tree.Node {
	p.expect("match")
	return tree.Let(p.expressions(), func(subject tree.Node) tree.Node {
		p.expect(":")
		p.next()
		p.next()
		first := &tree.If{Cond: tree.Value(false)}
		for last := first; p.accept("case"); {
			next := &tree.If{Cond: p.openPattern()(subject)}
			if p.accept("if") {
				next.Cond = both(next.Cond, p.named())
			}
			next.Then = p.suite()
			last.Else, last = next, next
		}
		if p.peek().kind != dedent {
			p.unexpected()
		}
		p.at++
		return first
	})
}

// A pattern builds the test of a subject, which also binds its names.
type pattern func(subject tree.Node) tree.Node

func both(a, b tree.Node) tree.Node { return &tree.Logical{Op: "and", X: a, Y: b} }

func (p *parser) capture(name string) pattern {
	target := p.variable(name)
	return func(subject tree.Node) tree.Node { return tree.Sequence(assign(target, subject), tree.Value(true)) }
}

func (p *parser) openPattern() pattern {
	starred := p.peek().is("*")
	start := p.at
	if !starred {
		if only := p.pattern(); !p.peek().is(",") {
			return only
		}
		p.at = start
	}
	var parts sequencePattern
	for more := true; more && !p.peek().is(":") && !p.peek().is("if"); more = p.accept(",") {
		p.element(&parts)
	}
	return parts.test
}

func (p *parser) pattern() pattern {
	p.descend()
	defer func() { p.depth-- }()
	choices := []pattern{p.closedPattern()}
	for p.accept("|") {
		choices = append(choices, p.closedPattern())
	}
	var alias pattern
	if p.accept("as") {
		alias = p.capture(p.identifier())
	}
	return func(subject tree.Node) tree.Node {
		test := choices[0](subject)
		for _, choice := range choices[1:] {
			test = &tree.Logical{Op: "or", X: test, Y: choice(subject)}
		}
		if alias != nil {
			return both(test, alias(subject))
		}
		return test
	}
}

func (p *parser) closedPattern() pattern {
	switch first := p.peek(); {
	case p.accept("["), p.accept("("):
		var parts sequencePattern
		closing := map[string]string{"[": "]", "(": ")"}[first.text]
		p.separated(closing, func() { p.element(&parts) })
		if closing == ")" && len(parts.parts) == 1 && parts.rest == nil && !p.tokens[p.at-2].is(",") {
			return parts.parts[0]
		}
		return parts.test
	case p.accept("{"):
		return p.mappingPattern()
	case first.kind != word || first.is("None") || first.is("True") || first.is("False"):
		return equalTo(p.binary(sum))
	}
	value := p.dottedValue()
	if p.accept("(") {
		return p.classPattern(value)
	}
	if name, ok := value.(*tree.Name); ok {
		return p.capture(name.ID)
	}
	return equalTo(value)
}

func (p *parser) dottedValue() (value tree.Node) {
	for value = p.variable(p.identifier()); p.accept("."); {
		value = &tree.Attr{X: value, Name: p.identifier()}
	}
	return value
}

func equalTo(value tree.Node) pattern {
	return func(subject tree.Node) tree.Node { return &tree.Binary{Op: "==", X: subject, Y: value} }
}

type sequencePattern struct {
	parts  []pattern
	rest   pattern
	restAt int
}

func (p *parser) element(s *sequencePattern) {
	if p.accept("*") {
		s.rest, s.restAt = p.capture(p.identifier()), len(s.parts)
	} else {
		s.parts = append(s.parts, p.pattern())
	}
}

func (s *sequencePattern) test(subject tree.Node) tree.Node {
	test := tree.Intrinsic("matches", 0, subject, tree.Value(float64(len(s.parts))), tree.Value(s.rest != nil))
	for i, part := range s.parts {
		if s.rest != nil && i >= s.restAt {
			i -= len(s.parts)
		}
		test = both(test, part(&tree.Index{X: subject, Key: tree.Value(float64(i))}))
	}
	if s.rest == nil {
		return test
	}
	end := tree.None()
	if s.restAt < len(s.parts) {
		end = tree.Value(float64(s.restAt - len(s.parts)))
	}
	return both(test, s.rest(tree.Intrinsic("slice", 0, subject, tree.Value(float64(s.restAt)), end)))
}

func allOf(parts []pattern) pattern {
	return func(subject tree.Node) tree.Node {
		test := tree.Value(true)
		for _, part := range parts {
			test = both(test, part(subject))
		}
		return test
	}
}

func (p *parser) mappingPattern() pattern {
	var parts []pattern
	p.separated("}", func() {
		if p.accept("**") {
			parts = append(parts, p.capture(p.identifier()))
			return
		}
		key := p.binary(sum)
		p.expect(":")
		value := p.pattern()
		parts = append(parts, func(subject tree.Node) tree.Node {
			return both(&tree.Binary{Op: "in", X: key, Y: subject}, value(&tree.Index{X: subject, Key: key}))
		})
	})
	return allOf(parts)
}

func (p *parser) classPattern(class tree.Node) pattern {
	parts := []pattern{func(subject tree.Node) tree.Node { return tree.Intrinsic("isinstance", 0, subject, class) }}
	p.separated(")", func() {
		if !p.ahead(1).is("=") {
			parts = append(parts, p.pattern())
			return
		}
		name := p.identifier()
		p.at++
		value := p.pattern()
		parts = append(parts, func(subject tree.Node) tree.Node { return value(&tree.Attr{X: subject, Name: name}) })
	})
	return allOf(parts)
}
