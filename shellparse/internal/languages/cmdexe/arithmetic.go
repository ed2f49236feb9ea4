package cmdexe

import (
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// arithmetic is set /a. It knows + - * / % and parentheses, and anything else gives an unknown number.
func (f frame) arithmetic(text string) {
	for assignment := range strings.SplitSeq(strings.Join(strings.Fields(text), ""), ",") {
		name, expression, assigns := strings.Cut(assignment, "=")
		if !assigns {
			continue
		}
		if plain := strings.TrimRight(name, "+-*/%&|^<>"); plain != name {
			name, expression = plain, name+"("+expression+")"
		}
		forAlternatives(f, func(p *picker) string {
			c := calculator{picker: p, rest: expression}
			if n := c.sum(0); !c.failed && c.rest == "" {
				return strconv.Itoa(int(n))
			}
			return engine.UnknownFrom(expression)
		}, func(result string) { f.set(name, engine.Text(result)) })
	}
}

type calculator struct {
	*picker
	rest   string
	failed bool
}

func (c *calculator) take(operators string) byte {
	if c.rest == "" || !strings.Contains(operators, c.rest[:1]) {
		return 0
	}
	operator := c.rest[0]
	c.rest = c.rest[1:]
	return operator
}

func (c *calculator) sum(depth int) int32 {
	for n := c.product(depth); ; {
		switch c.take("+-") {
		case '+':
			n += c.product(depth)
		case '-':
			n -= c.product(depth)
		default:
			return n
		}
	}
}

func (c *calculator) product(depth int) int32 {
	n := c.factor(depth)
	for operator := c.take("*/%"); operator != 0; operator = c.take("*/%") {
		switch m := c.factor(depth); {
		case operator == '*':
			n *= m
		case m == 0:
			c.failed = true
		case operator == '/':
			n /= m
		default:
			n %= m
		}
	}
	return n
}

func (c *calculator) factor(depth int) int32 {
	if depth > maxDepth {
		c.rest, c.failed = "", true
	}
	switch c.take("(-") {
	case '-':
		return -c.factor(depth + 1)
	case '(':
		n := c.sum(depth + 1)
		c.failed = c.take(")") == 0 || c.failed
		return n
	}
	var word string
	if word, c.rest = cutWord(c.rest, "+-*/%()&|^<>!~"); word != "" && !isDigit(word[0]) && engine.Known(word) {
		if word = strings.TrimSpace(c.read(word)); word == "" {
			return 0
		}
	}
	n, err := strconv.ParseInt(word, 0, 32)
	c.failed = c.failed || err != nil
	return int32(n)
}
