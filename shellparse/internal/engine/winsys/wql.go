package winsys

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const (
	maxConditionBytes = 16 << 10
	maxConditionDepth = 64
)

// A Condition tests an instance, given a way to read its properties.
type Condition func(property func(name string) string) engine.Status

func always(status engine.Status) Condition {
	return func(func(string) string) engine.Status { return status }
}

// parseCondition reads what follows WHERE in WQL. What it cannot read is undecided for every instance.
func parseCondition(text string) Condition {
	if strings.TrimSpace(text) == "" {
		return always(engine.Success)
	}
	if len(text) > maxConditionBytes {
		return always(engine.Undecided)
	}
	p := wqlParser{rest: text}
	condition := p.disjunction(0)
	if p.failed || strings.TrimSpace(p.rest) != "" {
		return always(engine.Undecided)
	}
	return condition
}

type wqlParser struct {
	rest   string
	failed bool
}

// take consumes a keyword or a mark if it comes next.
func (p *wqlParser) take(token string) bool {
	rest := strings.TrimSpace(p.rest)
	if len(rest) < len(token) || !strings.EqualFold(rest[:len(token)], token) {
		return false
	}
	if rest = rest[len(token):]; token[0] >= 'a' && rest != "" && !strings.ContainsRune(" \t\r\n('\")", rune(rest[0])) {
		return false
	}
	p.rest = rest
	return true
}

func (p *wqlParser) disjunction(depth int) Condition {
	condition := p.conjunction(depth)
	for p.take("or") {
		a, b := condition, p.conjunction(depth)
		condition = func(get func(string) string) engine.Status { return Or(a(get), b(get)) }
	}
	return condition
}

func (p *wqlParser) conjunction(depth int) Condition {
	condition := p.factor(depth)
	for p.take("and") || p.take(",") {
		a, b := condition, p.factor(depth)
		condition = func(get func(string) string) engine.Status { return And(a(get), b(get)) }
	}
	return condition
}

func negated(c Condition) Condition {
	return func(get func(string) string) engine.Status { return c(get).Not() }
}

func (p *wqlParser) factor(depth int) Condition {
	switch {
	case depth > maxConditionDepth:
	case p.take("not"):
		return negated(p.factor(depth + 1))
	case p.take("("):
		if condition := p.disjunction(depth + 1); p.take(")") {
			return condition
		}
	default:
		return p.comparison(p.operand())
	}
	p.failed = true
	return always(engine.Undecided)
}

func (p *wqlParser) comparison(name string) Condition {
	switch {
	case p.take("not"):
		if p.take("like") {
			return negated(like(name, p.operand()))
		}
	case p.take("like"):
		return like(name, p.operand())
	case p.take("is"):
		operator := "="
		if p.take("not") {
			operator = "<>"
		}
		if p.take("null") {
			return compare(name, operator, "")
		}
	default:
		for _, operator := range []string{"<=", ">=", "<>", "!=", "=", "<", ">"} {
			if p.take(operator) {
				if p.take("null") {
					return compare(name, operator, "")
				}
				return compare(name, operator, p.operand())
			}
		}
	}
	p.failed = true
	return always(engine.Undecided)
}

// operand reads a quoted string or a bare word. A string may have lost its quotes to a shell.
func (p *wqlParser) operand() string {
	rest := strings.TrimSpace(p.rest)
	if rest == "" || rest[0] != '\'' && rest[0] != '"' {
		end := strings.IndexAny(rest+" ", " \t\r\n()=<>!,")
		p.rest, p.failed = rest[end:], p.failed || end == 0
		return rest[:end]
	}
	var text strings.Builder
	for i := 1; i < len(rest); i++ {
		if rest[i] == rest[0] {
			p.rest = rest[i+1:]
			return text.String()
		}
		if rest[i] == '\\' && i+1 < len(rest) && strings.ContainsRune(`\'"`, rune(rest[i+1])) {
			i++
		}
		text.WriteByte(rest[i])
	}
	p.rest, p.failed = "", true
	return ""
}

func compare(name, operator, operand string) Condition {
	return func(get func(string) string) engine.Status {
		value := get(name)
		if !engine.Known(value) || !engine.Known(operand) {
			return engine.Undecided
		}
		order := cmp.Compare(strings.ToLower(value), strings.ToLower(operand))
		if a, err := strconv.Atoi(value); err == nil {
			if b, err := strconv.Atoi(operand); err == nil {
				order = cmp.Compare(a, b)
			}
		}
		if operator == "!=" {
			return engine.StatusOf(order != 0)
		}
		return engine.StatusOf(strings.Contains(operator, "<=>"[order+1:order+2]))
	}
}

func like(name, pattern string) Condition {
	re, err := regexp.Compile("(?is)^" + WildcardRegexp(pattern, '%', '_') + "$")
	if err != nil || !engine.Known(pattern) {
		return always(engine.Undecided)
	}
	return func(get func(string) string) engine.Status {
		return MatchPartly(re, get(name), strings.HasPrefix(pattern, "%"))
	}
}

// WildcardRegexp translates a pattern with [sets], given its marks for any text and any character.
func WildcardRegexp(pattern string, anyText, anyCharacter rune) string {
	var re strings.Builder
	inSet, escaped := false, false
	for _, r := range pattern {
		switch {
		case r == '`' && anyText == '*' && !escaped:
			escaped = true
			continue
		case escaped:
			re.WriteString(regexp.QuoteMeta(string(r)))
		case r == '[' && !inSet, r == ']' && inSet:
			inSet = !inSet
			re.WriteRune(r)
		case inSet && r == '^' && anyText == '%':
			re.WriteRune(r)
		case r == anyText && !inSet:
			re.WriteString(".*")
		case r == anyCharacter && !inSet:
			re.WriteByte('.')
		default:
			re.WriteString(regexp.QuoteMeta(string(r)))
		}
		escaped = false
	}
	return re.String()
}

// MatchPartly matches text that may be partly unknown. If the pattern allows anything
// at the start, a match in the known end of the text settles it.
func MatchPartly(re *regexp.Regexp, text string, openStart bool) engine.Status {
	if engine.Known(text) {
		return engine.StatusOf(re.MatchString(text))
	}
	if parts := engine.KnownParts(text); openStart && parts[len(parts)-1] != "" && re.MatchString(parts[len(parts)-1]) {
		return engine.Success
	}
	return engine.Undecided
}

// And is three-valued conjunction.
func And(a, b engine.Status) engine.Status {
	if !a.MaySucceed() || !b.MaySucceed() {
		return engine.Failure
	}
	return a.Or(b)
}

// Or is three-valued disjunction.
func Or(a, b engine.Status) engine.Status { return And(a.Not(), b.Not()).Not() }
