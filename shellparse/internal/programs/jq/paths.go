package jq

import "slices"

// paths passes on the path of each of a filter's outputs, with the value there.
func (e *evaluator) paths(n *node, path []any, input any, visit func(path []any, v any)) {
	step := func(path []any, key, v any) { visit(append(slices.Clip(path), key), v) }
	switch e.charge(0); n.op {
	case ".":
		visit(path, input)
	case "|":
		e.paths(n.args[0], path, input, func(path []any, v any) { e.paths(n.args[1], path, v, visit) })
	case ",":
		e.paths(n.args[0], path, input, visit)
		e.paths(n.args[1], path, input, visit)
	case "index":
		e.paths(n.args[0], path, input, func(path []any, v any) {
			e.eval(n.args[1], input, func(key any) { step(path, key, index(v, key)) })
		})
	case "iterate":
		e.paths(n.args[0], path, input, func(path []any, v any) { eachMember(v, func(key, item any) { step(path, key, item) }) })
	case "select/1":
		e.call(n, input, func(any) { visit(path, input) })
	case "try":
		if attempt(func() { e.paths(n.args[0], path, input, visit) }) == beyond {
			panic(beyond)
		}
	default:
		panic(beyond)
	}
}

func (e *evaluator) assign(n *node, input any, emit func(any)) {
	updateAll := func(change func(old any) any) {
		result := input
		e.paths(n.args[0], nil, input, func(path []any, _ any) { result = e.update(result, path, change) })
		emit(result)
	}
	if n.op == "|=" {
		updateAll(func(old any) any {
			if values := e.collect(n.args[1], old); len(values) > 0 {
				return values[0]
			}
			panic(beyond) // versions differ
		})
		return
	}
	e.eval(n.args[1], input, func(right any) {
		updateAll(func(old any) any {
			if n.op == "=" {
				return right
			}
			return e.operate(n.op[:1], old, right)
		})
	})
}

// update returns v with what is at a path changed.
func (e *evaluator) update(v any, path []any, change func(old any) any) any {
	if len(path) == 0 {
		return change(v)
	}
	inner := e.update(index(v, path[0]), path[1:], change)
	if key, ok := path[0].(string); ok {
		members, _ := v.(object)
		e.charge(len(members))
		return members.with(key, inner)
	}
	items, _ := v.([]any)
	at := position(items, path[0])
	if at < 0 {
		panic(failed)
	}
	e.charge(max(len(items), at))
	items = slices.Concat(items, make([]any, max(0, at+1-len(items))))
	items[at] = inner
	return items
}

// remove deletes the last path first, so that the positions in the others still hold.
func (e *evaluator) remove(target *node, input any) any {
	var doomed []any
	e.paths(target, nil, input, func(path []any, _ any) { doomed = append(doomed, append([]any{}, path...)) })
	slices.SortFunc(doomed, e.compare)
	for _, found := range slices.Backward(slices.CompactFunc(doomed, func(a, b any) bool { return e.compare(a, b) == 0 })) {
		path := as[[]any](found)
		if len(path) == 0 {
			return nil
		}
		parent, key := input, path[len(path)-1]
		for _, step := range path[:len(path)-1] {
			parent = index(parent, step)
		}
		if parent != nil {
			input = e.update(input, path[:len(path)-1], func(any) any { return without(parent, key) })
		}
	}
	return input
}

func without(container, key any) any {
	if members, ok := container.(object); ok {
		return slices.DeleteFunc(slices.Clone(members), func(m member) bool { return m.key == as[string](key) })
	}
	items := as[[]any](container)
	if at := position(items, key); at >= 0 && at < len(items) {
		return slices.Delete(slices.Clone(items), at, at+1)
	}
	return items
}
