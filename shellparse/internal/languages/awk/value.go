package awk

import (
	"cmp"
	"math"
	"slices"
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

const elementsPerStep = 16

// An array is a scope with a variable for each key, so that a lookup, a join and widening cost nothing for its
// other elements. Every variable starts as an empty array of its own, which a function may then fill.
type array = interp.Scope

// absent is an element that is not there.
type absent struct{}

// vague names an array's state that is false, or else the unknown text of a key that it may have with any value.
const vague = engine.Unknown

func newArray() *array { return interp.NewScope("") }

func (r *runner) unknownKey(v value) value {
	if a, ok := v.(*array); ok && r.State(a, vague, false) == false {
		return false
	}
	return interp.Blur(v, r.State(v, vague, false))
}

// exact returns the array that v is, if any, and whether all its keys are known.
func (r *runner) exact(v value) (*array, bool) {
	a, _ := v.(*array)
	return a, r.unknownKey(v) == false
}

func (r *runner) has(v value, key string) engine.Status {
	a, exact := r.exact(v)
	if !exact || !engine.Known(key) && len(a.Names()) > 0 {
		return engine.Undecided
	}
	return interp.Test(r.State(a, key, absent{}), func(v value) engine.Status { return engine.StatusOf(v != absent{}) })
}

// element creates the element if need be, as any mention does.
func (r *runner) element(v value, key string) value {
	a, exact := r.exact(v)
	if !exact || !engine.Known(key) {
		return r.setElement(v, interp.Blur(key), interp.Blur(key, r.unknownKey(v)))
	}
	return r.setElement(a, key, interp.Map(r.State(a, key, absent{}), func(v value) value {
		if v == (absent{}) {
			return interp.None
		}
		return v
	}))
}

func (r *runner) setElement(v value, key string, element value) value {
	a, ok := v.(*array)
	switch {
	case ok && !engine.Known(key):
		r.SetState(a, vague, interp.Blur(key, r.unknownKey(a)))
	case ok && r.State(a, key, absent{}) != element:
		r.Define(a, key, element)
	}
	return element
}

// fill replaces an array's elements by items, numbered from first.
func (r *runner) fill(v value, first int, items []string) {
	a, ok := v.(*array)
	if !ok {
		return
	}
	r.c.Spend((len(a.Names()) + len(items)) / elementsPerStep)
	r.SetState(a, vague, false)
	for _, key := range a.Names() {
		r.setElement(a, key, absent{})
	}
	for i, item := range items {
		r.setElement(a, strconv.Itoa(first+i), input(item))
	}
}

// keys lists the known ones in order of length and then of text, which for numbers is gawk's order. Awk promises none.
func (r *runner) keys(v value) *interp.Object {
	var items []interp.Item
	if a, ok := v.(*array); ok {
		r.c.Spend(len(a.Names()) / elementsPerStep)
		order := func(x, y string) int { return cmp.Or(len(x)-len(y), cmp.Compare(x, y)) }
		for _, key := range slices.SortedFunc(slices.Values(a.Names()), order) {
			if has := r.has(a, key); has.MaySucceed() {
				items = append(items, interp.Item{Value: input(key), Maybe: has.MayFail()})
			}
		}
	}
	return interp.Array(items)
}
