package interp

import "github.com/guardctl/guardctl/shellparse/internal/engine"

// At returns the element at a position, counted from the end if negative. It is nil if there certainly is none.
func (m *Machine) At(items []Item, at int) (value Value, found engine.Status) {
	value, found, candidates := elementAt(items, at)
	return m.guess(value, candidates), found
}

func elementAt(items []Item, at int) (value Value, found engine.Status, candidates int) {
	backward := at < 0
	if backward {
		at = -at - 1
	}
	if at < len(items) && !backward && AllCertain(items[:at+1]) {
		return items[at].Value, engine.Success, 1
	}
	least, most := 0, 0 // elements before this one
	for i := range items {
		if backward {
			i = len(items) - 1 - i
		}
		item := items[i]
		if item.Many {
			most = MaxItems
		}
		if most >= at {
			value, candidates = Join(value, item.Value), candidates+1
		}
		if most++; item.certain() {
			if least++; least > at {
				return value, engine.Success, candidates
			}
		}
	}
	return value, engine.Failure.Or(engine.StatusOf(value != nil)), candidates
}

// AnyOf returns a value that may be any of the elements, or nil if there are none.
func AnyOf(items []Item) (value Value) {
	for _, item := range items {
		value = Join(value, item.Value)
	}
	return value
}

// Len is the length of text or a container.
func (m *Machine) Len(v Value) Value {
	return Map(v, func(v Value) Value {
		switch v := v.(type) {
		case string:
			if engine.Known(v) {
				return Int(len([]rune(v)))
			}
		case *Object:
			if items := m.Items(v); AllCertain(items) && v.class == nil {
				return Int(len(items))
			}
		}
		return Blur(v)
	})
}

// Slice is v[from:to], where a null bound is an end and a negative one counts from the end.
func (m *Machine) Slice(v, from, to Value) Value {
	if text, ok := v.(string); ok {
		runes := []rune(text)
		if low, high, ok := bounds(len(runes), from, to); ok && engine.Known(text) {
			return string(runes[low:high])
		}
		return Blur(v, from, to)
	}
	items := m.Elements(v)
	if IsNone(from) && IsNone(to) {
		return Array(items)
	}
	low, high, ok := bounds(len(items), from, to)
	start, _ := AsInt(from)
	if ok && (AllCertain(items) || IsNone(to) && start >= 0 && AllCertain(items[:low])) {
		return Array(items[low:high])
	}
	return Array(Transform(items, func(item *Item) {
		item.Value = m.guess(item.Value, len(items))
		item.Maybe = true
	}))
}

func bounds(length int, from, to Value) (low, high int, ok bool) {
	ok = true
	bound := func(v Value, end int) int {
		if IsNone(v) {
			return end
		}
		n, whole := AsInt(v)
		if ok = ok && whole; n < 0 {
			n += length
		}
		return min(max(n, 0), length)
	}
	low = bound(from, 0)
	high = max(low, bound(to, length))
	return low, high, ok
}
