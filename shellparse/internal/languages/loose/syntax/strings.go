package syntax

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func (p *parser) quotation(t *token) tree.Node {
	switch t.kind {
	case plain:
		return tree.Value(strings.ReplaceAll(strings.ReplaceAll(t.text, `\'`, `'`), `\\`, `\`))
	case command:
		return tree.Intrinsic("command", t.line, p.interpolate(t.text, t, false))
	case words:
		quoted := &tree.List{}
		for word := range strings.FieldsSeq(t.text) {
			quoted.Items = append(quoted.Items, tree.Value(word))
		}
		return quoted
	case readLine:
		if strings.ContainsAny(t.text, "*./") {
			return call("glob", t.line, p.interpolate(t.text, t, false))
		}
		return call("readline", t.line, p.variable(cmp.Or(t.text, "STDIN")))
	case pattern, quotedPattern, substitution:
		if p.perl() && t.kind != quotedPattern {
			return p.apply(t, topic(tree.Existing))
		}
		return p.pattern(t)
	}
	return p.interpolate(t.text, t, false)
}

func (p *parser) pattern(t *token) tree.Node {
	flags := t.flags
	if p.ruby() { // whose ^ and $ always match at each line, and whose m lets a dot match a newline
		flags = strings.ReplaceAll(flags, "m", "s") + "m"
	}
	return tree.Intrinsic("pattern", t.line, p.interpolate(t.text, t, true), tree.Value(flags))
}

// apply matches a subject against a pattern, or substitutes in it.
func (p *parser) apply(t *token, subject tree.Node) tree.Node {
	if t.kind == pattern {
		return tree.Intrinsic("match", t.line, subject, p.pattern(t))
	}
	replacement := &tree.Func{Body: p.interpolate(t.replacement, t, false), Valued: true}
	if strings.Contains(t.flags, "e") {
		replacement.Body = p.embedded(t.replacement, t)
	}
	substitute := func(old tree.Node) tree.Node {
		return tree.Intrinsic("substitute", t.line, old, p.pattern(t), replacement)
	}
	if strings.Contains(t.flags, "r") {
		return substitute(subject)
	}
	return update(subject, substitute)
}

// update gives a new value to a variable, or to the one that an assignment sets, as in `chomp(my $pid = <F>)`.
func update(target tree.Node, change func(old tree.Node) tree.Node) tree.Node {
	if assigned, ok := target.(*tree.Assign); ok {
		return tree.Store(assigned.Target, change(assigned.Value))
	}
	return tree.Store(target, change(target))
}

func (p *parser) bound(subject tree.Node, line int) tree.Node {
	if t := p.peek(); t.kind == pattern || t.kind == substitution {
		return p.apply(p.next(), subject)
	}
	return tree.Intrinsic("match", line, subject, p.binary(unary))
}

func (p *parser) embedded(code string, in *token) tree.Node {
	p.spend(len(code))
	inner := &parser{shared: p.shared, tokens: tokenize(p.dialect, code, in.line)}
	return inner.statements()
}

// interpolate reads text with variables and code in it. A pattern keeps its escapes.
func (p *parser) interpolate(body string, in *token, isPattern bool) tree.Node {
	template := &tree.Template{}
	var literal strings.Builder
	for body != "" {
		if body[0] == '\\' && len(body) > 1 {
			escape := body[:2]
			if !isPattern && strings.IndexByte("ntr0", body[1]) >= 0 {
				escape = engine.Unescape(escape)
			} else if !isPattern && (!p.php() || strings.IndexByte(`"$\`, body[1]) >= 0) {
				escape = escape[1:]
			}
			literal.WriteString(escape)
			body = body[2:]
			continue
		}
		code, length := p.embedding(body, isPattern)
		if length == 0 {
			literal.WriteByte(body[0])
			body = body[1:]
			continue
		}
		value := p.embedded(code, in)
		if code != "" && code[0] == '@' && p.perl() {
			value = tree.Intrinsic("join", 0, value, tree.Value(" "))
		}
		template.Parts, body = append(template.Parts, tree.Value(literal.String()), value), body[min(length, len(body)):]
		literal.Reset()
	}
	template.Parts = append(template.Parts, tree.Value(literal.String()))
	return template
}

// embedding returns the code that s starts with inside a string, and how much of s that takes.
func (p *parser) embedding(s string, isPattern bool) (code string, length int) {
	braced := func(from int) (string, int) {
		length := from + closedAt(s[from:], '{', "")
		return s[from:length], length + 1
	}
	switch {
	case p.ruby() && strings.HasPrefix(s, "#{"):
		return braced(len("#{"))
	case p.php() && strings.HasPrefix(s, "{$"):
		return braced(len("{"))
	case p.ruby() || s[0] != '$' && (s[0] != '@' || p.php()):
		return "", 0
	case strings.HasPrefix(s, "${"):
		code, length = braced(len("${"))
		if nameLength(code) == len(code) {
			return "$" + code, length
		}
		return code, length
	case strings.HasPrefix(s, "@{"):
		code, length = braced(len("@{"))
		return "@{" + code + "}", length
	}
	length = variableLength(p.dialect, s)
	if length == 0 && variableLength(p.dialect, s[1:]) > 0 { // through a reference
		length = 1 + variableLength(p.dialect, s[1:])
	}
	if length == 0 || isPattern && nameLength(s[1:]) == 0 {
		return "", 0
	}
	for !isPattern && length < len(s) {
		arrow := len(s[length:]) - len(strings.TrimPrefix(s[length:], "->"))
		opening := length + arrow
		if p.php() && arrow > 0 {
			return s[:opening+nameLength(s[opening:])], opening + nameLength(s[opening:])
		}
		if opening == len(s) || s[opening] != '[' && (s[opening] != '{' || p.php()) {
			break
		}
		length = min(len(s), opening+closedAt(s[opening+1:], s[opening], "")+len("[]"))
	}
	if name, key, _ := strings.Cut(s[:length], "["); p.php() && key != "" && isLetter(key[0]) {
		return name + "['" + strings.Replace(key, "]", "']", 1), length
	}
	return s[:length], length
}
