package jq

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const (
	bytesPerNode = 16
	nodesPerStep = 8
)

type evaluator struct {
	c         engine.Context
	allowance engine.Allowance
	nodes     int
	variables map[string]any
}

// charge counts one operation that makes so many bytes, which bounds memory as well as time.
func (e *evaluator) charge(bytes int) {
	if e.nodes += 1 + bytes/bytesPerNode; e.nodes >= nodesPerStep {
		e.c.Spend(e.nodes / nodesPerStep)
		if e.nodes %= nodesPerStep; e.allowance.Spent() {
			panic(beyond)
		}
	}
}

// eval passes each of a filter's outputs to emit.
func (e *evaluator) eval(n *node, input any, emit func(any)) {
	switch e.charge(0); n.op {
	case ".":
		emit(input)
	case "literal":
		emit(n.value)
	case "variable":
		value, defined := e.variables[as[string](n.value)]
		if !defined {
			panic(beyond)
		}
		emit(value)
	case "|":
		e.eval(n.args[0], input, func(v any) { e.eval(n.args[1], v, emit) })
	case ",":
		e.eval(n.args[0], input, emit)
		e.eval(n.args[1], input, emit)
	case "iterate":
		e.eval(n.args[0], input, func(v any) { eachMember(v, func(_, item any) { emit(item) }) })
	case "array":
		emit(e.collect(n.args[0], input))
	case "object":
		e.build(object{}, n.args, input, emit)
	case "try":
		each(e.tried(n.args[0], input), emit)
	case "//":
		found := slices.DeleteFunc(e.tried(n.args[0], input), func(v any) bool { return !truthy(v) })
		if each(found, emit); len(found) == 0 {
			e.eval(n.args[1], input, emit)
		}
	case "and", "or":
		e.eval(n.args[0], input, func(left any) {
			if truthy(left) == (n.op == "or") {
				emit(n.op == "or")
			} else {
				e.eval(n.args[1], input, func(right any) { emit(truthy(right)) })
			}
		})
	case "if":
		e.eval(n.args[0], input, func(condition any) {
			if truthy(condition) {
				e.eval(n.args[1], input, emit)
			} else {
				e.eval(n.args[2], input, emit)
			}
		})
	case "as":
		e.eval(n.args[0], input, func(v any) { each(e.bound(as[string](n.value), v, n.args[1], input), emit) })
	case "=", "|=", "+=", "-=":
		e.assign(n, input, emit)
	case "index", "==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/":
		e.eval(n.args[1], input, func(right any) { e.eval(n.args[0], input, func(left any) { emit(e.operate(n.op, left, right)) }) })
	default:
		e.call(n, input, emit)
	}
}

func each(values []any, emit func(any)) {
	for _, v := range values {
		emit(v)
	}
}

func (e *evaluator) collect(n *node, input any) []any {
	values := []any{}
	e.eval(n, input, func(v any) { e.charge(0); values = append(values, v) })
	return values
}

// tried returns the outputs that come before any error.
func (e *evaluator) tried(n *node, input any) (values []any) {
	if attempt(func() { e.eval(n, input, func(v any) { values = append(values, v) }) }) == beyond {
		panic(beyond)
	}
	return values
}

func (e *evaluator) bound(name string, v any, body *node, input any) []any {
	defer func(outer map[string]any) { e.variables = outer }(e.variables)
	e.variables = maps.Clone(e.variables)
	e.variables[name] = v
	return e.collect(body, input)
}

func (e *evaluator) build(so object, pairs []*node, input any, emit func(any)) {
	if len(pairs) == 0 {
		emit(so)
		return
	}
	e.eval(pairs[0], input, func(key any) {
		e.eval(pairs[1], input, func(value any) { e.build(so.with(as[string](key), value), pairs[2:], input, emit) })
	})
}

func eachMember(v any, visit func(key, item any)) {
	if members, ok := v.(object); ok {
		for _, m := range members {
			visit(m.key, m.value)
		}
		return
	}
	for i, item := range as[[]any](v) {
		visit(float64(i), item)
	}
}

func (e *evaluator) operate(op string, a, b any) any {
	x, firstNumeric := a.(float64)
	y, secondNumeric := b.(float64)
	switch {
	case op == "index":
		return index(a, b)
	case op == "!=":
		return e.compare(a, b) != 0
	case strings.ContainsAny(op, "<=>"):
		order := e.compare(a, b)
		return strings.Contains(op, "<=>"[order+1:order+2])
	case firstNumeric && secondNumeric:
		result := [...]float64{x + y, x - y, x * y, x / y}[strings.Index("+-*/", op)]
		if math.IsInf(result, 0) || math.IsNaN(result) {
			panic(beyond)
		}
		return result
	case op == "+":
		return e.add(a, b)
	}
	panic(beyond)
}

func (e *evaluator) add(a, b any) any {
	if b == nil {
		return a
	}
	switch a := a.(type) {
	case nil:
		return b
	case float64:
		return a + as[float64](b)
	case string:
		e.charge(len(a) + len(as[string](b)))
		return a + as[string](b)
	case []any:
		e.charge(bytesPerNode * (len(a) + len(as[[]any](b))))
		return slices.Concat([]any{}, a, as[[]any](b))
	}
	merged := as[object](a)
	for _, m := range as[object](b) {
		e.charge(len(merged))
		merged = merged.with(m.key, m.value)
	}
	return merged
}

func index(v, key any) any {
	if v == nil {
		return nil
	}
	if members, ok := v.(object); ok {
		if at := members.find(as[string](key)); at >= 0 {
			return members[at].value
		}
		return nil
	}
	items := as[[]any](v)
	if at := position(items, key); at >= 0 && at < len(items) {
		return items[at]
	}
	return nil
}

// position counts a negative index from the end.
func position(items []any, key any) int {
	at := int(min(max(as[float64](key), math.MinInt32), math.MaxInt32))
	if at < 0 {
		return at + len(items)
	}
	return at
}
