package syntax

import (
	"unicode"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// chain reads an assignment, or pipelines joined by && and ||.
func (p *parser) chain() Node {
	defer p.restore(p.descend())
	left := p.pipeline()
	for p.skipSpace(); p.has("&&") || p.has("||"); p.skipSpace() {
		p.descend()
		goesOn := tree.NegatedIf(p.peek() == '|', &Variable{Name: "?"})
		p.at += len("&&")
		p.skipLines()
		left = tree.Sequence(left, &tree.If{Cond: goesOn, Then: p.pipeline()})
	}
	return left
}

func (p *parser) pipeline() Node {
	pipeline := &Pipeline{Line: p.line(), Source: p.text, Start: p.at}
	if p.startsExpression() {
		first := Stage{Value: p.expression()}
		if operator, found := p.assignmentOperator(); found {
			p.skipLines()
			return &Assign{Target: first.Value, Value: valueOf(p.statement()), Operator: operator}
		}
		for p.skipSpace(); p.redirect(&first); p.skipSpace() {
		}
		pipeline.Stages = append(pipeline.Stages, first)
	} else {
		pipeline.Stages = append(pipeline.Stages, p.command())
	}
	for p.takeAfter(p.skipLines, "|", "||") { // a pipe may begin the next line
		if p.skipLines(); p.startsExpression() {
			p.fail("only the first stage of a pipeline may be an expression")
		}
		pipeline.Stages = append(pipeline.Stages, p.command())
	}
	p.skipSpace()
	pipeline.End = p.at
	pipeline.Background = !p.has("&&") && p.take("&")
	return pipeline
}

func (p *parser) assignmentOperator() (string, bool) {
	p.skipSpace()
	for _, operator := range []string{"", "+", "-", "*", "/", "%", "??"} {
		if p.take(operator + "=") {
			return operator, true
		}
	}
	return "", false
}

func (p *parser) startsExpression() bool {
	start := p.at
	defer func() { p.at = start }()
	switch r := p.peek(); {
	case r == '$':
		return startsVariable(p.second()) || p.second() == '('
	case r == '-':
		return !unicode.IsLetter(p.second()) || p.unaryOperator() != ""
	case r == '!':
		return !unicode.IsLetter(p.second())
	case isDigit(r) || r == '.':
		return p.number(func(r rune) bool { return endsWord(r) || oneOf(r, "+-*/%=<>#!]") || p.has("..") }) != nil
	default:
		return oneOf(r, `@({["'+,`)
	}
}

func (p *parser) command() Stage {
	var stage Stage
	if r := p.peek(); r == '&' && !p.has("&&") || r == '.' && (endsWord(p.second()) || oneOf(p.second(), `$"'`)) {
		stage.Dot = p.next() == "."
		p.skipSpace()
	}
	start := p.at
	name := p.argument()
	stage.Elements = []Element{{Value: name, Text: p.text[start:p.at]}}
	for parametersEnded := false; ; {
		p.skipSpace()
		start := p.at
		switch r := p.peek(); {
		case endsStatement(r) || r == '|' || r == '&':
			return stage
		case p.redirect(&stage):
		case r == '<':
			p.fail(`"<" is reserved`)
		case p.takeWord("--%"):
			stage.Elements = append(stage.Elements, p.verbatim()...)
		case !parametersEnded && p.takeWord("--"):
			parametersEnded = true
			stage.Elements = append(stage.Elements, Element{Parameter: "-", Text: "--"})
		default:
			var element Element
			if !parametersEnded {
				element.Parameter = p.parameter()
			}
			if element.Parameter == "" || p.take(":") {
				p.skipLines()
				element.Value = p.commaList(p.argument)
			}
			element.Text = p.text[start:p.at]
			stage.Elements = append(stage.Elements, element)
		}
	}
}

func (p *parser) takeWord(word string) bool {
	after, _ := p.runeAt(p.at + len(word))
	return endsWord(after) && p.take(word)
}

// verbatim reads the rest of a command after --%.
func (p *parser) verbatim() []Element {
	p.takeWhile(isBlank)
	quoted := false
	rest := p.takeWhile(func(r rune) bool {
		quoted = quoted != (r == '"')
		return !isNewline(r) && (quoted || r != '|' && !p.has("&&"))
	})
	elements := []Element{{Value: tree.Value(""), Verbatim: true, Text: "--%"}}
	if rest != "" {
		elements = append(elements, Element{Value: tree.Value(rest), Verbatim: true, Text: rest})
	}
	return elements
}

// parameter reads -Name if that comes next.
func (p *parser) parameter() string {
	if r := p.second(); p.peek() != '-' || !unicode.IsLetter(r) && !oneOf(r, "_?") {
		return ""
	}
	start := p.at
	p.next()
	name := p.takeWhile(func(r rune) bool { return !endsWord(r) && !oneOf(r, `:.["'`) })
	if oneOf(p.peek(), `"'`) {
		p.at = start
		return ""
	}
	return name
}

func (p *parser) redirect(stage *Stage) bool {
	r := Redirect{Output: oneOf(p.peek(), ">1*")}
	if oneOf(p.peek(), "123456*") && p.second() == '>' {
		p.next()
	}
	if !p.take(">") {
		return false
	}
	if !p.take("&1") && !p.take("&2") {
		r.Append = p.take(">")
		p.skipSpace()
		r.Target = p.argument()
	}
	stage.Redirects = append(stage.Redirects, r)
	return true
}

func (p *parser) argument() Node {
	start := p.at
	switch r, second := p.peek(), p.second(); {
	case oneOf(r, `({"'`), r == '$' && second == '(', r == '@' && oneOf(second, `({"'`):
		return p.postfix(p.primary(), true)
	case r == '$' && startsVariable(second), r == '@' && isNameRune(second):
		variable := p.variable()
		if after := p.peek(); endsWord(after) || oneOf(after, ".[") || p.has("::") || p.has("?.") {
			if variable.Splat && !endsWord(after) {
				p.fail("a splatted variable cannot have members")
			}
			return p.postfix(variable, true)
		}
		p.at = start
	case r != '-':
		if number := p.number(endsWord); number != nil {
			return number
		}
	}
	return p.word()
}
