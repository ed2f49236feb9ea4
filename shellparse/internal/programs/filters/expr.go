package filters

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/text/posixre"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const maxExprWords = 256

// exprLevels lists expr's operators, loosest first.
var exprLevels = [...]string{"|", "&", "< <= = == != >= >", "+ -", "* / %", ":"}

type exprParser struct {
	words  []string
	failed bool
}

func expr(c engine.Call) engine.Result {
	if len(c.Args) > maxExprWords || slices.Contains(c.Args, "--help") || slices.Contains(c.Args, "--version") {
		return engine.Unmodelled()
	}
	p := exprParser{words: c.Args}
	value := p.binary(0)
	if p.failed || len(p.words) > 0 {
		return engine.Unmodelled()
	}
	return engine.Result{Out: engine.Text(value + "\n"), Status: engine.StatusOf(exprTrue(value))}
}

func exprTrue(value string) bool {
	n, err := strconv.Atoi(value)
	return value != "" && (err != nil || n != 0)
}

func (p *exprParser) take() string {
	if len(p.words) == 0 {
		p.failed = true
		return ""
	}
	word := p.words[0]
	p.words = p.words[1:]
	return word
}

func (p *exprParser) binary(level int) string {
	if level == len(exprLevels) {
		return p.primary()
	}
	value := p.binary(level + 1)
	for len(p.words) > 0 && slices.Contains(strings.Fields(exprLevels[level]), p.words[0]) {
		operator := p.take()
		value = p.apply(operator, value, p.binary(level+1))
	}
	return value
}

func (p *exprParser) primary() string {
	switch word := p.take(); word {
	case "(":
		value := p.binary(0)
		p.failed = p.take() != ")" || p.failed
		return value
	case "length":
		return strconv.Itoa(len(p.primary()))
	case "match":
		text := p.primary()
		return p.match(text, p.primary())
	default:
		return word
	}
}

func (p *exprParser) apply(operator, left, right string) string {
	a, errA := strconv.Atoi(left)
	b, errB := strconv.Atoi(right)
	numeric, order := errA == nil && errB == nil, strings.Compare(left, right)
	if numeric {
		order = cmp.Compare(a, b)
	}
	switch {
	case operator == ":":
		return p.match(left, right)
	case operator == "|" && exprTrue(left), operator == "&" && exprTrue(left) && exprTrue(right):
		return left
	case operator == "|" && exprTrue(right):
		return right
	case operator == "|" || operator == "&":
		return "0"
	case strings.ContainsAny(operator, "<=>"):
		if ordered(operator, order) {
			return "1"
		}
		return "0"
	case !numeric || b == 0 && strings.ContainsAny(operator, "/%"):
		p.failed = true
		return ""
	case operator == "/":
		return strconv.Itoa(a / b)
	case operator == "%":
		return strconv.Itoa(a % b)
	}
	return strconv.Itoa(map[string]int{"+": a + b, "-": a - b, "*": a * b}[operator])
}

// ordered reports whether a comparison operator holds, given how its operands compare.
func ordered(operator string, order int) bool {
	if operator == "!=" {
		return order != 0
	}
	return strings.Contains(operator, "<=>"[order+1:order+2])
}

func (p *exprParser) match(text, pattern string) string {
	re, err := posixre.Compile(pattern, 0)
	if err != nil {
		p.failed = true
		return ""
	}
	span := re.FindStringSubmatchIndex(text)
	switch found := span != nil && span[0] == 0; {
	case re.NumSubexp() > 0 && found && span[2] >= 0:
		return text[span[2]:span[3]]
	case re.NumSubexp() > 0:
		return ""
	case found:
		return strconv.Itoa(span[1])
	}
	return "0"
}
