package jq

import (
	"math"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// An item is an input or an output of a filter.
type item struct {
	value value
	path  []any // the keys that lead to it, within the target of an assignment or del; otherwise nil
}

// A filter passes each of its outputs to emit.
type filter func(in item, emit func(item))

func identity(in item, emit func(item)) { emit(in) }

func constant(v value) filter {
	return func(_ item, emit func(item)) { emit(item{value: v}) }
}

func pipe(first, second filter) filter {
	return func(in item, emit func(item)) { first(in, func(out item) { second(out, emit) }) }
}

// combine calls f on each pair of the outputs of two filters.
func combine(left, right filter, f func(a item, b value) item) filter {
	return func(in item, emit func(item)) {
		right(in, func(b item) { left(in, func(a item) { emit(f(a, b.value)) }) })
	}
}

func conditional(condition, then, otherwise filter) filter {
	return func(in item, emit func(item)) {
		condition(in, func(truth item) {
			if truth.value.truthy() {
				then(in, emit)
			} else {
				otherwise(in, emit)
			}
		})
	}
}

// try gives the outputs that come before any error.
func try(f filter) filter {
	return func(in item, emit func(item)) {
		var outputs []item
		cause := attempt(func() { f(in, func(out item) { outputs = append(outputs, out) }) })
		require(cause != beyond, beyond)
		for _, out := range outputs {
			emit(out)
		}
	}
}

func collect(f filter, in item) (outputs []member) {
	f(in, func(out item) { outputs = append(outputs, member{value: out.value}) })
	return outputs
}

func (in item) child(m member) item {
	if in.path == nil {
		return item{value: m.value}
	}
	return item{m.value, append(slices.Clip(in.path), m.key)}
}

func (e *evaluator) iterate(in item, emit func(item)) {
	for _, m := range e.members(in.value) {
		emit(in.child(m))
	}
}

func (e *evaluator) index(in item, key value) item {
	members := e.membersFor(in.value, key.isString())
	found := member{key: e.text(key), value: null}
	if !key.isString() {
		at := int(min(max(as[float64](key), math.MinInt32), math.MaxInt32))
		if at < 0 {
			at += len(members)
		}
		found.key = at
	}
	for _, m := range members {
		if m.key == found.key {
			found = m
		}
	}
	return in.child(found)
}

// membersFor fails unless v can be indexed by a name, or else by a number. Null can be by either.
func (e *evaluator) membersFor(v value, byName bool) []member {
	if v == null {
		return nil
	}
	require(byName == (v[0] == '{'), failed)
	return e.members(v)
}

func (e *evaluator) binary(op string, left, right filter) filter {
	yes, no := constant("true"), constant("false")
	switch op {
	case "|":
		return pipe(left, right)
	case ",":
		return func(in item, emit func(item)) {
			left(in, emit)
			right(in, emit)
		}
	case "//":
		return func(in item, emit func(item)) {
			fallback := right
			try(pipe(left, conditional(identity, identity, empty)))(in, func(out item) {
				fallback = empty
				emit(out)
			})
			fallback(in, emit)
		}
	case "or":
		return conditional(left, yes, conditional(right, yes, no))
	case "and":
		return conditional(left, conditional(right, yes, no), no)
	case "|=":
		return func(in item, emit func(item)) {
			emit(e.updateAll(in, left, func(old value) value {
				outputs := collect(right, item{value: old})
				require(len(outputs) > 0, beyond) // versions differ
				return outputs[0].value
			}))
		}
	case "=", "+=", "-=":
		return combine(identity, right, func(in item, b value) item {
			return e.updateAll(in, left, func(old value) value { return e.operate(op[:1], old, b) })
		})
	}
	return combine(left, right, func(a item, b value) item { return item{value: e.operate(op, a.value, b)} })
}

func (e *evaluator) operate(op string, a, b value) value {
	e.charge(len(a) + len(b))
	switch {
	case op == "=", op == "+" && a == null:
		return b
	case op == "+" && b == null:
		return a
	case strings.ContainsAny(op, "<=>"):
		return boolean(engine.Holds(op, e.compare(a, b)))
	case a.isNumber() && b.isNumber():
		x, y := as[float64](a), as[float64](b)
		return number([...]float64{x + y, x - y, x * y, x / y}[strings.Index("+-*/", op)])
	}
	require(op == "+", beyond)
	require(a[0] == b[0], failed)
	switch a[0] {
	case '"':
		return a[:len(a)-1] + b[1:]
	case '[':
		return e.pack('[', append(e.members(a), e.members(b)...))
	}
	for _, m := range e.members(b) {
		a = e.update(a, []any{m.key}, func(value) value { return m.value })
	}
	return a
}

func paths(target filter, v value) (found [][]any) {
	target(item{v, []any{}}, func(out item) {
		require(out.path != nil, beyond)
		found = append(found, out.path)
	})
	return found
}

func (e *evaluator) updateAll(in item, target filter, change func(old value) value) item {
	v := in.value
	for _, path := range paths(target, v) {
		v = e.update(v, path, change)
	}
	return item{value: v}
}

// update returns v with what is at a path changed.
func (e *evaluator) update(v value, path []any, change func(old value) value) value {
	if len(path) == 0 {
		return change(v)
	}
	position, inArray := path[0].(int)
	members := e.membersFor(v, !inArray)
	at := slices.IndexFunc(members, func(m member) bool { return m.key == path[0] })
	if at < 0 {
		require(!inArray || position == len(members), beyond)
		at = len(members)
		members = append(members, member{path[0], null})
	}
	members[at].value = e.update(members[at].value, path[1:], change)
	if inArray {
		return e.pack('[', members)
	}
	return e.pack('{', members)
}

// without deletes all the paths at once, so that no deletion moves what another names.
func (e *evaluator) without(v value, paths [][]any) (rest value, kept bool) {
	if slices.ContainsFunc(paths, func(path []any) bool { return len(path) == 0 }) {
		return null, false
	}
	if len(paths) == 0 || !v.container() {
		return v, true
	}
	var members []member
	for _, m := range e.members(v) {
		e.charge(len(paths))
		var inner [][]any
		for _, path := range paths {
			if path[0] == m.key {
				inner = append(inner, path[1:])
			}
		}
		if rest, kept := e.without(m.value, inner); kept {
			members = append(members, member{m.key, rest})
		}
	}
	return e.pack(v[0], members), true
}
