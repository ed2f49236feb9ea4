package awk

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

type (
	// A value is a string, a float64, a bool for 1 and 0, a numericText or a regex. Anything else is unset.
	value = interp.Value
	call  = interp.Call

	// A numericText is input that compares as a number, but is not written as awk would write that: "007".
	numericText string

	// A regex is a literal between slashes.
	regex string
)

// input is the value of text from outside the program.
func input(s string) value {
	n, whole := leadingNumber(s)
	switch {
	case !whole:
		return s
	case text(n) == s:
		return n
	}
	return numericText(s)
}

// text is unknown for a value with alternatives.
func text(v value) string {
	switch v := v.(type) {
	case string:
		return v
	case numericText:
		return string(v)
	case regex:
		return string(v)
	case bool:
		return text(number(v))
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < 1e18 {
			return strconv.FormatInt(int64(v), 10)
		}
		return strconv.FormatFloat(v, 'g', 6, 64)
	}
	if len(interp.Alternatives(v)) > 1 {
		return interp.Blur(v)
	}
	return ""
}

// leadingNumber returns the number that s starts with, and whether s is nothing more.
func leadingNumber(s string) (n float64, whole bool) {
	s = strings.TrimSpace(s)
	unsigned := strings.TrimLeft(s, "+-")
	size := numberSize(unsigned)
	if size == 0 {
		return 0, false
	}
	n, err := strconv.ParseFloat(s[:len(s)-len(unsigned)+size], 64)
	return n, err == nil && size == len(unsigned)
}

func number(v value) float64 {
	if n, ok := v.(float64); ok {
		return n
	}
	if v == true {
		return 1
	}
	if v == false {
		return 0
	}
	n, _ := leadingNumber(text(v))
	return n
}

// integer is v as a position or a size.
func integer(v value) int { return int(min(max(number(v), math.MinInt32), math.MaxInt32)) }

func isText(v value) bool {
	_, ok := v.(string)
	return ok
}

func known(values ...value) bool {
	for _, v := range values {
		if s, ok := v.(string); ok && !engine.Known(s) {
			return false
		}
	}
	return true
}

// operate evaluates every operator, so that none follows another language's rules.
func (r *runner) operate(_ *interp.Machine, op string, a, b value) value {
	switch op {
	case ",":
		return b
	case "concat":
		return text(a) + text(b)
	case "$":
		return r.field(a)
	case "NF":
		return r.fieldCount()
	case "is key":
		return interp.Bool(r.has(b, text(a)))
	case "unknown key":
		return r.unknownKey(a)
	case "~", "matches":
		return r.matches(text(a), text(b))
	}
	if !known(a, b) {
		return interp.Blur(a, b)
	}
	return operateOnKnown(op, a, b)
}

func operateOnKnown(op string, a, b value) value {
	x, y := number(a), number(b)
	if op == "truth" {
		return isText(a) && a != "" || x != 0
	}
	if !among(comparisons, op) {
		if result, ok := interp.Arithmetic(cmp.Or(map[string]string{"%": "rem", "^": "**"}[op], op), x, y); ok {
			return result
		}
		return interp.Unknown // awks differ or stop, as after a division by zero
	}
	order := cmp.Compare(x, y)
	if isText(a) || isText(b) {
		order = strings.Compare(text(a), text(b))
	}
	return engine.Holds(op, order)
}
