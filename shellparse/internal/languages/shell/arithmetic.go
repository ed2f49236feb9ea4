package shell

import (
	"cmp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A number is an integer, unless unknown holds a form of engine.Unknown.
type number struct {
	value   int64
	unknown string
}

var unknownNumber = number{unknown: engine.Unknown}

func (n number) known() bool { return n.unknown == "" }

func (n number) String() string {
	if !n.known() {
		return n.unknown
	}
	return strconv.FormatInt(n.value, 10)
}

func (n number) truth() engine.Status {
	if !n.known() {
		return engine.Undecided
	}
	return engine.StatusOf(n.value != 0)
}

func boolean(truth bool) number {
	if truth {
		return number{value: 1}
	}
	return number{}
}

func (e *expander) arithmetic(expression syntax.ArithmExpr) number {
	e.sums++
	defer func() { e.sums-- }()
	e.c.Spend(1)
	if e.sums > maxWordDepth {
		return unknownNumber
	}
	switch x := expression.(type) {
	case nil:
		return number{}
	case *syntax.Word:
		if name, index, ok := assignable(x); ok {
			return e.evaluateText(strings.Join(e.named(name, index).values, " "))
		}
		return e.evaluateText(e.literal(x))
	case *syntax.ParenArithm:
		return e.arithmetic(x.X)
	case *syntax.UnaryArithm:
		return e.unary(x)
	case *syntax.BinaryArithm:
		return e.binary(x)
	}
	return unknownNumber
}

// assignable recognises a bare `name` or `name[index]`.
func assignable(expression syntax.ArithmExpr) (name string, index syntax.ArithmExpr, ok bool) {
	word, ok := expression.(*syntax.Word)
	if !ok || len(word.Parts) != 1 {
		return "", nil, false
	}
	if exp, ok := word.Parts[0].(*syntax.ParamExp); ok && !exp.Dollar.IsValid() && exp.Param != nil {
		return exp.Param.Value, exp.Index, true
	}
	return word.Lit(), nil, isName(word.Lit())
}

// evaluateText reads a number, or evaluates text as the shell does a variable's value.
func (e *expander) evaluateText(text string) number {
	const longestExpression = 1024
	text = strings.TrimSpace(text)
	switch value, err := parseInteger(text); {
	case text == "" || err == nil:
		return number{value: value}
	case !engine.Known(text) || len(text) > longestExpression || e.sums > engine.MaxAlternatives && e.c.Exhausted():
		return number{unknown: engine.UnknownFrom(text)}
	}
	expression, err := syntax.NewParser().Arithmetic(strings.NewReader(text))
	if word, isWord := expression.(*syntax.Word); err != nil || isWord && word.Lit() == text && !isName(text) {
		return unknownNumber
	}
	e.c.Spend(compileSteps)
	return e.arithmetic(expression)
}

func parseInteger(text string) (int64, error) {
	if baseText, digits, ok := strings.Cut(text, "#"); ok {
		if base, err := strconv.Atoi(baseText); err == nil && base >= 2 && base <= 36 {
			return strconv.ParseInt(digits, base, 64)
		}
	}
	return strconv.ParseInt(text, 0, 64)
}

func (e *expander) store(target syntax.ArithmExpr, n number) number {
	if name, index, ok := assignable(target); ok {
		e.assignElement(name, index, e.c.Own(n.String()))
	}
	return n
}

func (e *expander) unary(x *syntax.UnaryArithm) number {
	n := e.arithmetic(x.X)
	switch x.Op {
	case syntax.Inc, syntax.Dec:
		changed := e.store(x.X, calculate(n, x.Op.String()[:1], number{value: 1}))
		if !x.Post {
			return changed
		}
	case syntax.Not:
		return calculate(n, "==", number{})
	case syntax.BitNegation:
		n.value = ^n.value
	case syntax.Minus:
		n.value = -n.value
	}
	return n
}

func (e *expander) binary(x *syntax.BinaryArithm) number {
	if x.Op == syntax.Assgn {
		return e.store(x.X, e.arithmetic(x.Y))
	}
	left := e.arithmetic(x.X)
	switch x.Op {
	case syntax.Comma:
		return e.arithmetic(x.Y)
	case syntax.TernQuest:
		arms, ok := x.Y.(*syntax.BinaryArithm)
		if !ok {
			return unknownNumber
		}
		if e.assume(left.truth()) {
			return e.arithmetic(arms.X)
		}
		return e.arithmetic(arms.Y)
	case syntax.AndArit, syntax.OrArit:
		if truth := e.assume(left.truth()); truth == (x.Op == syntax.OrArit) {
			return boolean(truth)
		}
		return calculate(e.arithmetic(x.Y), "!=", number{})
	}
	if operator, assigns := strings.CutSuffix(x.Op.String(), "="); assigns && !engine.IsListed(operator, "=,!,<,>") {
		return e.store(x.X, calculate(left, operator, e.arithmetic(x.Y)))
	}
	return calculate(left, x.Op.String(), e.arithmetic(x.Y))
}

func calculate(left number, operator string, right number) number {
	result, isSum := engine.Calculate(left.value, operator, right.value)
	switch {
	case !left.known() || !right.known():
		return number{unknown: engine.UnknownFrom(left.unknown, right.unknown)}
	case isSum:
		return number{value: result}
	case engine.IsListed(operator, "==,!=,<,<=,>,>="):
		return boolean(engine.Holds(operator, cmp.Compare(left.value, right.value)))
	case operator != "**":
		return unknownNumber
	}
	power := int64(1)
	for range min(right.value, 64) {
		power *= left.value
	}
	return number{value: power}
}
