package jq

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// maxFilterBytes bounds the recursion of parser and evaluator.
const maxFilterBytes = 4096

const nameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

// levels lists the binary operators, loosest first, and within a level longest first.
var levels = [...][]string{{"|"}, {","}, {"//"}, {"|=", "+=", "-=", "="}, {"or"}, {"and"}, {"==", "!=", "<=", ">=", "<", ">"}, {"+", "-"}, {"*", "/"}}

const memberLevel = 2 // an object's values stop at a comma

type parser struct {
	e    *evaluator
	rest string
	arg  filter // what f stands for in a definition
}

func (e *evaluator) parse(text string, arg filter) filter {
	require(len(text) <= maxFilterBytes, beyond)
	p := parser{e, text, arg}
	f := p.binary(0)
	require(strings.TrimSpace(p.rest) == "", beyond)
	return f
}

// accept takes a symbol or a word, unless it is only the start of a longer one.
func (p *parser) accept(word string) bool {
	rest, ok := strings.CutPrefix(strings.TrimSpace(p.rest), word)
	if ok && rest != "" {
		longer := word + rest[:1]
		ok = strings.Trim(longer, nameLetters) != "" && !slices.Contains([]string{"|=", "+=", "-=", "==", "//"}, longer)
	}
	if ok {
		p.rest = rest
	}
	return ok
}

func (p *parser) span(letters string) string {
	rest := strings.TrimLeft(p.rest, letters)
	word := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return word
}

func (p *parser) binary(level int) filter {
	if level == len(levels) {
		return pipe(p.e.tick, p.postfix())
	}
	f := p.binary(level + 1)
	for {
		at := slices.IndexFunc(levels[level], p.accept)
		if at < 0 {
			return f
		}
		f = p.e.binary(levels[level][at], f, p.binary(level+1))
	}
}

func (p *parser) until(closing string) filter {
	f := p.binary(0)
	require(p.accept(closing), beyond)
	return f
}

func (p *parser) postfix() filter {
	f := p.primary()
	for {
		switch {
		case p.accept("?"):
			f = try(f)
		case p.accept("[]"):
			f = pipe(f, p.e.iterate)
		case p.accept("["):
			f = combine(f, p.until("]"), p.e.index)
		case p.accept("."):
			f = p.field(f)
		default:
			return f
		}
	}
}

// field reads what follows a dot.
func (p *parser) field(of filter) filter {
	require(!strings.HasPrefix(p.rest, "."), beyond)
	if strings.HasPrefix(p.rest, `"`) {
		return combine(of, p.primary(), p.e.index)
	}
	if name := p.span(nameLetters); name != "" {
		return combine(of, constant(quote(name)), p.e.index)
	}
	return of
}

func (p *parser) primary() filter {
	switch {
	case p.accept("."):
		return p.field(identity)
	case p.accept("$"):
		v, defined := p.e.variables[p.span(nameLetters)]
		require(defined, beyond)
		return constant(v)
	case p.accept(`"`):
		return p.quoted()
	case p.accept("("):
		return p.until(")")
	case p.accept("[]"):
		return constant("[]")
	case p.accept("["):
		items := p.until("]")
		return func(in item, emit func(item)) { emit(item{value: p.e.pack('[', collect(items, in))}) }
	case p.accept("{"):
		return p.object()
	case p.accept("-"):
		return p.e.binary("-", constant("0"), p.postfix())
	case p.accept("if"):
		return conditional(p.until("then"), p.until("else"), p.until("end"))
	}
	p.rest = strings.TrimSpace(p.rest)
	if n, err := strconv.ParseFloat(p.span("0123456789."), 64); err == nil {
		return constant(number(n))
	}
	name := p.span(nameLetters + "@")
	require(name != "", beyond)
	switch {
	case name == "null" || name == "true" || name == "false":
		return constant(value(name))
	case name == "f" && p.arg != nil:
		return p.arg
	case p.accept("("):
		return p.e.function(name+"/1", p.until(")"))
	}
	return p.e.function(name+"/0", nil)
}

// object is the sum of an object for each member.
func (p *parser) object() filter {
	sum := constant("{}")
	for !p.accept("}") {
		p.rest = strings.TrimSpace(p.rest)
		require(!strings.HasPrefix(p.rest, "$"), beyond) // {$x} does not index by $x
		name := p.span(nameLetters)
		key := constant(quote(name))
		if name == "" {
			key = p.primary()
		}
		content := combine(identity, key, p.e.index)
		if p.accept(":") {
			content = p.binary(memberLevel)
		}
		single := combine(content, key, func(v item, key value) item {
			return item{value: p.e.pack('{', []member{{as[string](key), v.value}})}
		})
		sum = combine(single, sum, func(last item, before value) item { return item{value: p.e.operate("+", before, last.value)} })
		p.accept(",")
	}
	return sum
}

// quoted reads a string after its opening quote. Interpolations become a sum.
func (p *parser) quoted() filter {
	for i := 0; i < len(p.rest); i++ {
		switch before := p.rest[:i]; {
		case p.rest[i] == '"':
			p.rest = p.rest[i+1:]
			return literal(before)
		case strings.HasPrefix(p.rest[i:], `\(`):
			p.rest = p.rest[i+2:]
			inner := pipe(p.until(")"), p.e.function("tostring/0", nil))
			return p.e.binary("+", p.e.binary("+", literal(before), inner), p.quoted())
		case p.rest[i] == '\\':
			i++
		}
	}
	panic(beyond)
}

func literal(text string) filter {
	return constant(quote(engine.Unescape(strings.ReplaceAll(text, `\/`, "/"))))
}
