package jq

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
)

const maxDepth = 256 // jq's own limit

// A value is nil, a bool, a float64, a string, a []any or an object. None is changed once made.

// An object keeps its members in order, as jq does.
type object []member

type member struct {
	key   string
	value any
}

func (o object) find(key string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.key == key })
}

func (o object) with(key string, value any) object {
	o = slices.Clone(o)
	if at := o.find(key); at >= 0 {
		o[at].value = value
		return o
	}
	return append(o, member{key, value})
}

func (o object) sorted() object {
	return slices.SortedFunc(slices.Values(o), func(a, b member) int { return strings.Compare(a.key, b.key) })
}

// decodeAll returns the values that come before any fault.
func decodeAll(text string) (values []any, valid bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return values, true
		}
		value, ok := decode(decoder, token, 0)
		if err != nil || !ok {
			return values, false
		}
		values = append(values, value)
	}
}

func decode(decoder *json.Decoder, first json.Token, depth int) (any, bool) {
	opening, nested := first.(json.Delim)
	if !nested || depth > maxDepth {
		return first, !nested
	}
	items := []any{}
	for decoder.More() {
		token, err := decoder.Token()
		item, ok := decode(decoder, token, depth+1)
		if err != nil || !ok {
			return nil, false
		}
		items = append(items, item)
	}
	if _, err := decoder.Token(); err != nil || opening == '[' {
		return items, err == nil
	}
	members, index := object{}, map[string]int{}
	for i := 0; i+1 < len(items); i += 2 {
		key, _ := items[i].(string)
		if _, seen := index[key]; !seen {
			index[key], members = len(members), append(members, member{key: key})
		}
		members[index[key]].value = items[i+1]
	}
	return members, true
}

// encode writes compactly if indent is empty, and otherwise starts each line with it.
func (e *evaluator) encode(out *strings.Builder, v any, indent string) {
	inner, colon := indent, ":"
	if e.charge(len(indent)); indent != "" {
		inner, colon = indent+"  ", ": "
	}
	container := func(brackets string, size int, item func(i int)) {
		out.WriteByte(brackets[0])
		for i := range size {
			out.WriteString(strings.Repeat(",", min(i, 1)) + inner)
			item(i)
		}
		out.WriteString(strings.Repeat(indent, min(size, 1)) + brackets[1:])
	}
	switch v := v.(type) {
	case []any:
		container("[]", len(v), func(i int) { e.encode(out, v[i], inner) })
	case object:
		container("{}", len(v), func(i int) {
			e.encode(out, v[i].key, "")
			out.WriteString(colon)
			e.encode(out, v[i].value, inner)
		})
	case float64:
		out.WriteString(strconv.FormatFloat(v, 'f', -1, 64))
	default:
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(v) // nil, a bool or a string
		e.charge(text.Len())
		out.WriteString(strings.TrimSuffix(text.String(), "\n"))
	}
}

func (e *evaluator) text(v any) string {
	if s, ok := v.(string); ok {
		return s
	}
	var out strings.Builder
	e.encode(&out, v, "")
	return out.String()
}

func truthy(v any) bool {
	b, isBool := v.(bool)
	return v != nil && (b || !isBool)
}

// kindOf gives a value's type, and the place of that in jq's order.
func kindOf(v any) (name string, rank int) {
	switch v := v.(type) {
	case bool:
		if v {
			return "boolean", 2
		}
		return "boolean", 1
	case float64:
		return "number", 3
	case string:
		return "string", 4
	case []any:
		return "array", 5
	case object:
		return "object", 6
	}
	return "null", 0
}

func (e *evaluator) compare(a, b any) int {
	_, x := kindOf(a)
	_, y := kindOf(b)
	if e.charge(0); x != y {
		return cmp.Compare(x, y)
	}
	switch a := a.(type) {
	case float64:
		return cmp.Compare(a, as[float64](b))
	case string:
		return strings.Compare(a, as[string](b))
	case []any:
		return slices.CompareFunc(a, as[[]any](b), e.compare)
	case object:
		return slices.CompareFunc(a.sorted(), as[object](b).sorted(), func(m, n member) int {
			return cmp.Or(strings.Compare(m.key, n.key), e.compare(m.value, n.value))
		})
	}
	return 0
}

// as fails the filter unless v has the type.
func as[T any](v any) T {
	typed, ok := v.(T)
	if !ok {
		panic(failed)
	}
	return typed
}
