package interp

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// A Value is a string (bytes too), float64, bool, tree.Null, *Object, *Func, *Class
// or *Native, or a set of alternatives among those. A nil Value is absent.
type Value any

// Unknown is a value of which nothing is known.
const Unknown = engine.Unknown

// None is the null value.
var None Value = tree.Null{}

type alternatives struct{ of []Value }

// IsUnknown reports whether nothing at all is known of v.
func IsUnknown(v Value) bool {
	s, ok := v.(string)
	return ok && engine.IsUnknown(s)
}

// IsNone reports whether v is null or absent.
func IsNone(v Value) bool { return v == nil || v == None }

// Blur is the unknown result of a computation on values. It keeps the origin of their unknown parts.
func Blur(values ...Value) string {
	mark := Unknown
	for _, v := range values {
		for _, one := range Alternatives(v) {
			if s, ok := one.(string); ok {
				mark = engine.UnknownFrom(mark, s)
			}
		}
	}
	return mark
}

// Alternatives lists what v may be.
func Alternatives(v Value) []Value {
	if set, ok := v.(*alternatives); ok {
		return set.of
	}
	return []Value{v}
}

// Join returns a value that may be a or b.
func Join(a, b Value) Value {
	switch {
	case a == nil || a == b:
		return b
	case b == nil:
		return a
	}
	all := engine.Union(Alternatives(a), Alternatives(b), engine.Equal, func(v Value) Value { return Blur(v) })
	if len(all) == len(Alternatives(a)) {
		return a
	}
	return &alternatives{all}
}

// Map applies f, which must have no effects, to each alternative.
func Map(v Value, f func(Value) Value) Value {
	set, ok := v.(*alternatives)
	if !ok {
		return f(v)
	}
	var result Value
	for _, one := range set.of {
		result = Join(result, f(one))
	}
	return result
}

// MapBoth is Map for each pair of alternatives.
func MapBoth(a, b Value, f func(a, b Value) Value) Value {
	return Map(a, func(a Value) Value {
		return Map(b, func(b Value) Value { return f(a, b) })
	})
}

// Test applies a three-valued test to each alternative.
func Test(v Value, f func(Value) engine.Status) engine.Status {
	all := Alternatives(v)
	status := f(all[0])
	for _, one := range all[1:] {
		status = status.Or(f(one))
	}
	return status
}

// Bool turns a three-valued truth into a value.
func Bool(truth engine.Status) Value {
	if truth == engine.Undecided {
		return Unknown
	}
	return truth == engine.Success
}

// Int returns n as a value.
func Int(n int) Value { return float64(n) }

// AsInt returns v if it is a whole number of a sensible size.
func AsInt(v Value) (int, bool) {
	f, ok := v.(float64)
	return int(f), ok && f == math.Trunc(f) && math.Abs(f) < 1<<53
}

// ParseNumber reads decimal text, with space around it.
func ParseNumber(text string) (float64, bool) {
	f, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return f, err == nil && !math.IsNaN(f) && !math.IsInf(f, 0)
}

// FromCore converts text with alternatives.
func FromCore(text engine.Value) Value {
	var v Value
	for _, s := range text.Alternatives() {
		v = Join(v, s)
	}
	return v
}

// FromStatus converts an exit status.
func FromStatus(status engine.Status) Value {
	if status == engine.Undecided {
		return Unknown
	}
	return Int(int(status))
}

// Truth says whether v counts as true.
func (m *Machine) Truth(v Value) engine.Status {
	switch v := v.(type) {
	case nil, tree.Null:
		return engine.Failure
	case bool:
		return engine.StatusOf(v)
	case float64:
		return engine.StatusOf(v != 0 && !math.IsNaN(v) || m.lang.AlwaysTrue)
	case string:
		if !engine.Known(v) && strings.Join(engine.KnownParts(v), "") == "" {
			return engine.Undecided
		}
		return engine.StatusOf(v != "" && (v != "0" || !m.lang.LooseText) || m.lang.AlwaysTrue)
	case *alternatives:
		return Test(v, m.Truth)
	case *Object:
		if items := m.Items(v); m.lang.EmptyIsFalse && v.Kind != tree.Record && !slices.ContainsFunc(items, Item.certain) {
			return engine.Failure.Or(engine.StatusOf(len(items) > 0))
		}
	}
	return engine.Success
}

// Equal compares two values without converting them.
func (m *Machine) Equal(a, b Value) engine.Status { return m.equal(a, b, 0) }

func (m *Machine) equal(a, b Value, depth int) engine.Status {
	if _, several := b.(*alternatives); several {
		return Test(b, func(one Value) engine.Status { return m.equal(a, one, depth) })
	}
	switch a := a.(type) {
	case *alternatives:
		return Test(a, func(one Value) engine.Status { return m.equal(one, b, depth) })
	case string:
		if text, ok := b.(string); ok {
			return equalText(a, text)
		}
	case *Object:
		if other, ok := b.(*Object); ok && a != other && m.lang.EmptyIsFalse {
			return m.equalItems(m.Items(a), m.Items(other), depth)
		}
	case *Native:
		if other, ok := b.(*Native); ok && a.Data != nil {
			return m.equal(a.Data, other.Data, depth)
		} else if ok && a != other {
			return engine.Undecided
		}
	}
	if IsUnknown(a) || IsUnknown(b) {
		return engine.Undecided
	}
	return engine.StatusOf(a == b)
}

func (m *Machine) equalItems(a, b []Item, depth int) engine.Status {
	if !AllCertain(a) || !AllCertain(b) || depth > maxValueDepth {
		return engine.Undecided
	}
	if len(a) != len(b) {
		return engine.Failure
	}
	m.ctx.Spend(1 + len(a)/itemsPerStep)
	status := engine.Success
	for i := range a {
		switch same := m.equal(a[i].Value, b[i].Value, depth+1); {
		case a[i].Key != b[i].Key || same == engine.Undecided:
			status = engine.Undecided
		case same == engine.Failure:
			return same
		}
	}
	return status
}
