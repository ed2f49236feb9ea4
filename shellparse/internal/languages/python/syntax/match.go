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
		p.skip(newline)
		p.skip(indent)
		first := &tree.If{Cond: tree.Value(false)}
		for last := first; p.accept("case"); last = last.Else.(*tree.If) {
			last.Else = p.matchCase(subject)
		}
		p.skip(dedent)
		return first
	})
}

// matchCase reads a pattern as the expression that it looks like.
func (p *parser) matchCase(subject tree.Node) tree.Node {
	p.inPattern = true
	test := matches(p.expressions(), subject)
	p.inPattern = false
	if p.accept("if") {
		test = both(test, p.named())
	}
	return &tree.If{Cond: test, Then: p.suite()}
}

func both(a, b tree.Node) tree.Node { return &tree.Logical{Op: "and", X: a, Y: b} }

// matches builds the test of a subject against a pattern, which also binds the pattern's names.
func matches(pattern, subject tree.Node) tree.Node {
	switch pattern := pattern.(type) {
	case *tree.Name:
		return tree.Sequence(tree.Store(pattern, subject), tree.Value(true))
	case *tree.Spread:
		return matches(pattern.X, subject)
	case *tree.Assign:
		return both(matches(pattern.Value, subject), matches(pattern.Target, subject))
	case *tree.Binary:
		if pattern.Op == "|" {
			return &tree.Logical{Op: "or", X: matches(pattern.X, subject), Y: matches(pattern.Y, subject)}
		}
	case *tree.Call:
		test := tree.Intrinsic("isinstance", 0, subject, pattern.Func)
		for _, arg := range pattern.Args {
			part := subject
			if named, ok := arg.(*tree.Pair); ok {
				arg = named.Value
				part = &tree.Attr{X: subject, Name: named.Key.(*tree.Const).Value.(string)}
			}
			test = both(test, matches(arg, part))
		}
		return test
	case *tree.List:
		return matchesParts(pattern, subject)
	}
	return &tree.Binary{Op: "==", X: subject, Y: pattern}
}

func matchesParts(pattern *tree.List, subject tree.Node) tree.Node {
	test := tree.Value(true)
	starred := false
	for at, item := range pattern.Items {
		if starred {
			at -= len(pattern.Items)
		}
		var part tree.Node = &tree.Index{X: subject, Key: tree.Value(float64(at))}
		switch entry := item.(type) {
		case *tree.Pair:
			test = both(test, &tree.Binary{Op: "in", X: entry.Key, Y: subject})
			item = entry.Value
			part = &tree.Index{X: subject, Key: entry.Key}
		case *tree.Spread:
			starred = true
			end := &tree.Logical{Op: "or", X: tree.Value(float64(at + 1 - len(pattern.Items))), Y: tree.None()}
			part = tree.Intrinsic("slice", 0, subject, tree.Value(float64(at)), end)
		}
		test = both(test, matches(item, part))
	}
	if pattern.Kind.Keyed() {
		return test
	}
	return both(tree.Intrinsic("matches", 0, subject, tree.Value(float64(len(pattern.Items))), tree.Value(starred)), test)
}
