package awk

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

type kind uint8

const (
	unset kind = iota
	isNumber
	isText
	isInput // text from outside, which counts as a number if it looks like one
)

// A value is unknown if its text has an unknown part.
type value struct {
	kind kind
	s    string
	n    float64
}

func number(n float64) value { return value{kind: isNumber, n: n} }
func integer(n int) value    { return number(float64(n)) }
func text(s string) value    { return value{kind: isText, s: engine.Bounded(s)} }
func input(s string) value   { return value{kind: isInput, s: s} }

// unknown is a value computed from others, of which some are unknown.
func unknown(from ...value) value {
	origin := engine.Unknown
	for _, v := range from {
		origin = engine.UnknownFrom(origin, v.s)
	}
	return text(origin)
}

func truthValue(truth engine.Status) value {
	switch truth {
	case engine.Undecided:
		return unknown()
	case engine.Success:
		return number(1)
	}
	return number(0)
}

func (v value) known() bool { return engine.Known(v.s) }

func allKnown(values ...value) bool {
	for _, v := range values {
		if !v.known() {
			return false
		}
	}
	return true
}

func (v value) String() string {
	switch {
	case v.kind != isNumber:
		return v.s
	case v.n == math.Trunc(v.n) && math.Abs(v.n) < 1e18:
		return strconv.FormatInt(int64(v.n), 10)
	}
	return strconv.FormatFloat(v.n, 'g', 6, 64)
}

func join(values []value, separator string) string {
	var out strings.Builder
	for i := 0; i < len(values) && out.Len() <= 2*engine.MaxValueBytes; i++ {
		if i > 0 {
			out.WriteString(separator)
		}
		out.WriteString(values[i].String())
	}
	return engine.Bounded(out.String())
}

// parsed returns the number that v starts with, and whether v is nothing but a number.
func (v value) parsed() (n float64, whole bool) {
	if v.kind == isNumber || v.kind == unset {
		return v.n, true
	}
	s, sign := strings.TrimSpace(v.s), 0
	if s != "" && (s[0] == '-' || s[0] == '+') {
		sign = 1
	}
	size := numberPrefix(s[sign:])
	if size == 0 {
		return 0, false
	}
	n, _ = strconv.ParseFloat(s[:sign+size], 64)
	return n, v.kind == isInput && sign+size == len(s)
}

func (v value) number() float64 {
	n, _ := v.parsed()
	return n
}

// count is v as an index or a size.
func (v value) count() int {
	if n := v.number(); !math.IsNaN(n) {
		return int(min(max(n, math.MinInt32), math.MaxInt32))
	}
	return 0
}

func (v value) truth() engine.Status {
	if !v.known() {
		return engine.Undecided
	}
	if n, whole := v.parsed(); whole {
		return engine.StatusOf(n != 0)
	}
	return engine.StatusOf(v.s != "")
}

func compare(op string, a, b value) value {
	if !allKnown(a, b) {
		return unknown(a, b)
	}
	x, firstNumeric := a.parsed()
	y, secondNumeric := b.parsed()
	order := cmp.Compare(x, y)
	if !firstNumeric || !secondNumeric {
		order = strings.Compare(a.String(), b.String())
	}
	if op == "!=" {
		return truthValue(engine.StatusOf(order != 0))
	}
	return truthValue(engine.StatusOf(strings.Contains(op, "<=>"[order+1:order+2])))
}

func arithmetic(op string, a, b value) value {
	x, y := a.number(), b.number()
	switch {
	case !allKnown(a, b), y == 0 && (op == "/" || op == "%"):
		return unknown(a, b)
	case op == "+":
		return number(x + y)
	case op == "-":
		return number(x - y)
	case op == "*":
		return number(x * y)
	case op == "/":
		return number(x / y)
	case op == "%":
		return number(math.Mod(x, y))
	}
	return number(math.Pow(x, y))
}
