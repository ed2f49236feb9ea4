package jq

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A value is valid JSON with no space around it. As text it keeps an object's members in order, as jq does.
type value string

const null value = "null"

// A member is part of an object, with a string for its key, or of an array, with an int.
type member struct {
	key   any
	value value
}

func (v value) truthy() bool    { return v != null && v != "false" }
func (v value) isString() bool  { return v[0] == '"' }
func (v value) isNumber() bool  { return v[0] == '-' || v[0] >= '0' && v[0] <= '9' }
func (v value) container() bool { return v[0] == '[' || v[0] == '{' }

func boolean(b bool) value { return value(strconv.FormatBool(b)) }

func number(n float64) value {
	require(!math.IsInf(n, 0) && !math.IsNaN(n), beyond)
	return value(strconv.FormatFloat(n, 'f', -1, 64))
}

func quote(s string) value {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // any string can be encoded
	return value(strings.TrimSuffix(out.String(), "\n"))
}

// as fails the filter unless v has the type.
func as[T string | float64](v value) (decoded T) {
	require(v != null && json.Unmarshal([]byte(v), &decoded) == nil, failed)
	return decoded
}

// decodeAll returns the values that come before any fault.
func decodeAll(text string) (values []member, valid bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	for {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return values, errors.Is(err, io.EOF)
		}
		values = append(values, member{value: value(raw)})
	}
}

func (e *evaluator) members(v value) (members []member) {
	require(v.container(), failed)
	e.charge(len(v))
	decoder := json.NewDecoder(strings.NewReader(string(v)))
	_, _ = decoder.Token() // a value is valid, so nothing here fails
	for decoder.More() {
		var key any = len(members)
		if v[0] == '{' {
			key, _ = decoder.Token()
		}
		var raw json.RawMessage
		_ = decoder.Decode(&raw)
		members = append(members, member{key, value(raw)})
	}
	return members
}

// pack makes an array or an object, by its opening bracket.
func (e *evaluator) pack(bracket byte, members []member) value {
	parts := make([]string, len(members))
	for i, m := range members {
		parts[i] = string(m.value)
		if name, named := m.key.(string); named && bracket == '{' {
			parts[i] = string(quote(name)) + ":" + parts[i]
		}
		e.charge(len(parts[i]))
	}
	if bracket == '{' {
		return value("{" + strings.Join(parts, ",") + "}")
	}
	return value("[" + strings.Join(parts, ",") + "]")
}

// format spells a value as jq does.
func (e *evaluator) format(v value, compact bool) string {
	if strings.Contains(string(v), `\`) {
		respell := func(literal string) string { return string(quote(as[string](value(literal)))) }
		v = value(e.c.Regexp(`"(?:[^"\\]|\\.)*"`).ReplaceAllStringFunc(string(v), respell))
	}
	var out bytes.Buffer
	if compact {
		_ = json.Compact(&out, []byte(v)) // a value is valid
	} else {
		require(len(v)*(strings.Count(string(v), "[")+strings.Count(string(v), "{")) < 16*engine.MaxValueBytes, beyond) // depth multiplies the text
		_ = json.Indent(&out, []byte(v), "", "  ")
	}
	return out.String()
}

func (e *evaluator) text(v value) string {
	e.charge(len(v))
	if v.isString() {
		return as[string](v)
	}
	return e.format(v, true)
}

// rank is the place of a value's type in jq's order.
func (v value) rank() int {
	if v.isNumber() {
		v = "0"
	}
	return strings.IndexByte(`nft0"[{`, v[0])
}

func (e *evaluator) compare(a, b value) int {
	switch {
	case a == b || a.rank() != b.rank():
		return cmp.Compare(a.rank(), b.rank())
	case a.isNumber():
		return cmp.Compare(as[float64](a), as[float64](b))
	case a.isString():
		return cmp.Compare(as[string](a), as[string](b))
	}
	left, right := e.members(a), e.members(b)
	require(a[0] == '[' || len(left) == 0 || len(right) == 0, beyond)
	return slices.CompareFunc(left, right, func(m, n member) int { return e.compare(m.value, n.value) })
}
