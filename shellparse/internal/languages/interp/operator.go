package interp

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// Binary evaluates an operator.
func (m *Machine) Binary(op string, a, b Value) Value {
	if op == "in" {
		return Bool(m.Has(b, a))
	}
	return MapBoth(a, b, func(a, b Value) Value {
		if value := m.lang.Binary(m, op, a, b); value != nil {
			return m.charge(value)
		}
		return m.charge(m.operate(op, a, b))
	})
}

func (m *Machine) operate(op string, a, b Value) Value {
	if m.lang.LooseText && op != "===" {
		a, b = Numeric(a), Numeric(b)
	}
	switch op {
	case "==", "===":
		return Bool(m.Equal(a, b))
	case "<", "<=", ">", ">=":
		order, ok := compare(a, b)
		if !ok {
			return Blur(a, b)
		}
		return engine.Holds(op, order)
	}
	x, xIsNumber := a.(float64)
	y, yIsNumber := b.(float64)
	if xIsNumber && yIsNumber {
		if result, ok := Arithmetic(op, x, y); ok {
			return result
		}
		m.Risk()
		return Unknown
	}
	_, aIsText := a.(string)
	_, bIsText := b.(string)
	switch {
	case op == "+" && (isObject(a) && (isObject(b) || IsUnknown(b)) || isObject(b) && IsUnknown(a)):
		return Array(slices.Concat(m.Elements(a), m.Elements(b)))
	case op == "+" && aIsText && bIsText:
		return m.Concat(a, b)
	case op == "*" && yIsNumber && !IsUnknown(a):
		return m.Repeat(a, b)
	}
	return Blur(a, b)
}

// Numeric returns text as a number if it is one.
func Numeric(v Value) Value {
	if text, ok := v.(string); ok {
		if number, ok := ParseNumber(text); ok {
			return number
		}
	}
	return v
}

func compare(a, b Value) (order int, ok bool) {
	switch a := a.(type) {
	case float64:
		b, ok := b.(float64)
		return cmp.Compare(a, b), ok && !math.IsNaN(a) && !math.IsNaN(b)
	case *Object: // as tuples are, when their first elements differ
		if b, ok := b.(*Object); ok && len(a.initial.items) > 0 && len(b.initial.items) > 0 {
			if x, y := a.initial.items[0].Value, b.initial.items[0].Value; !isObject(x) && x != y {
				return compare(x, y)
			}
		}
	case string:
		b, ok := b.(string)
		return strings.Compare(a, b), ok && engine.Known(a) && engine.Known(b)
	}
	return 0, false
}

// Arithmetic evaluates an operator on numbers. It fails for one that is not modelled, and for a result that cannot be held.
func Arithmetic(op string, x, y float64) (result float64, ok bool) {
	switch op {
	case "+":
		result = x + y
	case "-":
		result = x - y
	case "*":
		result = x * y
	case "/":
		result = x / y
	case "//":
		result = math.Floor(x / y)
	case "%":
		result = x - y*math.Floor(x/y)
	case "rem": // which has the sign of x
		result = math.Mod(x, y)
	case "**":
		result = math.Pow(x, y)
	case "<<":
		result = x * math.Exp2(y)
	case ">>":
		result = math.Floor(x / math.Exp2(y))
	case "&":
		result = float64(int64(x) & int64(y))
	case "|":
		result = float64(int64(x) | int64(y))
	case "^":
		result = float64(int64(x) ^ int64(y))
	default:
		return 0, false
	}
	return result, math.Abs(result) < 1<<53
}

// Repeat is text or a list, a number of times over.
func (m *Machine) Repeat(v, times Value) Value {
	n, ok := AsInt(times)
	n = max(n, 0)
	switch v := v.(type) {
	case string:
		if ok && n <= MaxItems && n*len(v) <= engine.MaxValueBytes {
			return strings.Repeat(v, n)
		}
	case *Object:
		if items := m.Items(v); ok && n <= maxRange && n*len(items) <= MaxItems {
			return Array(slices.Repeat(items, n))
		}
		return AnyNumberOf(cmp.Or[Value](AnyOf(m.Items(v)), Unknown))
	}
	return Blur(v, times)
}

// Select returns a set of the items whose presence in other is as wanted.
func (m *Machine) Select(items []Item, other Value, present bool) *Object {
	return NewObject(tree.Set, Sift(items, func(item Item) engine.Status {
		if present {
			return m.Has(other, item.Value)
		}
		return m.Has(other, item.Value).Not()
	}))
}
