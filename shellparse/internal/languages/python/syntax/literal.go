package syntax

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func (p *parser) atom() tree.Node {
	switch t := p.peek(); {
	case t.kind == text:
		return p.strings()
	case t.kind == number:
		return tree.Number(p.next().text)
	case p.accept("("):
		return p.display(tree.Tuple, ")")
	case p.accept("["):
		return p.display(tree.Array, "]")
	case p.accept("{"):
		return p.display(tree.Dict, "}")
	case p.accept("None"), p.accept("..."):
		return tree.None()
	case p.accept("True"), p.accept("False"):
		return tree.Value(t.text == "True")
	case isReserved(t.text):
		p.unexpected()
	}
	name := p.identifier()
	if !engine.Known(name) {
		return tree.Value(engine.UnknownFrom(name))
	}
	return p.variable(name)
}

// display reads what stands between brackets: a container, a comprehension or a mere grouping.
func (p *parser) display(kind tree.Kind, closing string) tree.Node {
	list := &tree.List{Kind: kind}
	var comprehension tree.Node
	p.separated(closing, func() {
		var item tree.Node
		if list.Kind == tree.Dict && p.accept("**") {
			item = &tree.Spread{X: p.expression(), Keyed: true}
		} else if item = p.starred(); list.Kind == tree.Dict {
			if p.accept(":") {
				item = &tree.Pair{Key: item, Value: p.named()}
			} else {
				list.Kind = tree.Set
			}
		}
		if list.Items = append(list.Items, item); p.startsComprehension() {
			comprehension = p.comprehension(list.Kind, item)
		}
	})
	switch {
	case comprehension != nil:
		return comprehension
	case kind == tree.Tuple && len(list.Items) == 1 && !p.tokens[p.at-2].is(","):
		return list.Items[0]
	}
	return list
}

func (p *parser) startsComprehension() bool {
	return p.peek().is("for") || p.peek().is("async") && p.ahead(1).is("for")
}

func (p *parser) comprehension(kind tree.Kind, item tree.Node) tree.Node {
	if pair, ok := item.(*tree.Pair); ok {
		item = &tree.List{Items: []tree.Node{pair.Key, pair.Value}}
	}
	collect := &tree.Collect{Kind: kind}
	for innermost := &collect.Body; ; {
		switch {
		case p.startsComprehension():
			p.accept("async")
			p.at++
			loop := &tree.For{Target: p.targets()}
			bindInBlock(loop.Target)
			p.expect("in")
			loop.Over = p.binary(logicalOr)
			*innermost, innermost = loop, &loop.Body
		case p.accept("if"):
			filter := &tree.If{Cond: p.binary(logicalOr)}
			*innermost, innermost = filter, &filter.Then
		default:
			*innermost = &tree.Yield{X: item}
			return collect
		}
	}
}

func bindInBlock(target tree.Node) {
	switch target := target.(type) {
	case *tree.Name:
		target.Bind = tree.InBlock
	case *tree.Spread:
		bindInBlock(target.X)
	case *tree.List:
		for _, item := range target.Items {
			bindInBlock(item)
		}
	}
}

// strings joins the literals that stand side by side.
func (p *parser) strings() tree.Node {
	var parts []tree.Node
	var plain strings.Builder
	for p.peek().kind == text {
		t := p.next()
		if !strings.ContainsAny(t.prefix, "ft") {
			plain.WriteString(unescape(t.text, t.prefix))
			continue
		}
		parts = append(parts, tree.Value(plain.String()), p.template(t.text, t.prefix, t.line))
		plain.Reset()
	}
	if parts == nil {
		return tree.Value(plain.String())
	}
	return &tree.Template{Parts: append(parts, tree.Value(plain.String()))}
}

func (p *parser) template(body, prefix string, line int) tree.Node {
	template := &tree.Template{}
	for {
		at := strings.IndexAny(body, "{}")
		if at < 0 {
			template.Parts = append(template.Parts, tree.Value(unescape(body, prefix)))
			return template
		}
		literal, brace, rest := body[:at], body[at:at+1], body[at+1:]
		line += strings.Count(literal, "\n")
		template.Parts = append(template.Parts, tree.Value(unescape(literal, prefix)))
		switch {
		case brace == "}" || strings.HasPrefix(rest, brace):
			template.Parts, body = append(template.Parts, tree.Value(brace)), strings.TrimPrefix(rest, brace)
		case strings.HasSuffix(literal, `\N`) && !strings.Contains(prefix, "r"): // a character's name
			_, body, _ = strings.Cut(rest, "}")
		default:
			expression, length := scanField(rest, line, 0)
			template.Parts = append(template.Parts, p.field(rest[:expression], rest[expression:length-1], prefix, line))
			line, body = line+strings.Count(rest[:length], "\n"), rest[length:]
		}
	}
}

func (p *parser) field(source, format, prefix string, line int) tree.Node {
	inner := &parser{tokens: tokenize(source, line, true), depth: p.depth, scope: p.scope}
	value := inner.expressions()
	labelled := inner.accept("=")
	inner.skip(newline)
	if format != "" {
		conversion, spec, _ := strings.Cut(format, ":")
		value = tree.Intrinsic("format", line, value, p.template(spec, prefix, line), tree.Value(conversion))
	}
	if labelled {
		return &tree.Template{Parts: []tree.Node{tree.Value(source), value}}
	}
	return value
}

func unescape(body, prefix string) string {
	if strings.Contains(prefix, "r") || !strings.Contains(body, `\`) {
		return body
	}
	unlikeC := []string{`\\`, `\\`, "\\\n", "", `\e`, `\\e`, `\E`, `\\E`}
	if strings.Contains(prefix, "b") {
		unlikeC = append(unlikeC, `\u`, `\\u`, `\U`, `\\U`)
	} else {
		unlikeC = append(unlikeC, `\N`, engine.Unknown) // a character by its name
	}
	return engine.Unescape(strings.NewReplacer(unlikeC...).Replace(body))
}
