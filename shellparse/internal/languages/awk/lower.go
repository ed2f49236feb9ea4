package awk

import "github.com/guardctl/guardctl/shellparse/internal/languages/tree"

// What has no effect is lowered to an operator of awk's own, which unlike a call costs no step and forks no path.
func binary(op string, x, y tree.Node) tree.Node { return &tree.Binary{Op: op, X: x, Y: y} }

func intrinsic(name string, args ...tree.Node) tree.Node { return tree.Intrinsic(name, 0, args...) }

// hidden is a global that no program can name.
func hidden(name string) tree.Node { return &tree.Name{ID: "%" + name, Bind: tree.InModule} }

func wholeRecord() tree.Node { return binary("$", tree.Value(0.0), nil) }

func sequence(nodes []tree.Node) tree.Node {
	if len(nodes) == 1 {
		return nodes[0]
	}
	return tree.Sequence(nodes...)
}

// condition converts n to a truth by awk's rules, unless it is one already.
func condition(n tree.Node) tree.Node {
	switch n := n.(type) {
	case nil, *tree.Not, *tree.Logical:
		return n
	case *tree.Const:
		if known(n.Value) { // so that "while (1)" is seen to be endless
			return tree.Value(operateOnKnown("truth", n.Value, nil))
		}
	case *tree.Binary:
		if among(comparisons, n.Op) {
			return n
		}
	}
	return binary("truth", n, tree.None())
}

func operation(op string, x, y tree.Node) tree.Node {
	switch op {
	case "&&":
		return &tree.Logical{Op: "and", X: condition(x), Y: condition(y)}
	case "||":
		return &tree.Logical{Op: "or", X: condition(x), Y: condition(y)}
	case "~":
		return binary(op, x, pattern(y))
	case "!~":
		return &tree.Not{X: binary("~", x, pattern(y))}
	}
	return binary(op, x, y)
}

// pattern is an operand in a place where /re/ stands for itself, and is not matched against $0.
func pattern(n tree.Node) tree.Node {
	if literal, ok := n.(*tree.Binary); ok && literal.Op == "matches" {
		return literal.Y
	}
	return n
}

// ungrouped lists the expressions of (a, b).
func ungrouped(n tree.Node) []tree.Node {
	if group, ok := n.(*tree.List); ok {
		return group.Items
	}
	return []tree.Node{n}
}

func subscript(parts []tree.Node) (key tree.Node) {
	for i, part := range parts {
		if i > 0 {
			part = binary("concat", binary("concat", key, &tree.Name{ID: "SUBSEP"}), part)
		}
		key = part
	}
	return key
}

func assignable(n tree.Node) bool { return assign(n, nil) != nil }

// assign is nil for a target that cannot be assigned to.
func assign(target, v tree.Node) tree.Node {
	switch t := target.(type) {
	case *tree.Name:
		return &tree.Assign{Target: t, Value: v}
	case *tree.Binary:
		if t.Op == "$" || t.Op == "NF" {
			return intrinsic("set "+t.Op, v, t.X)
		}
	case *tree.Call:
		if t.Func.(*tree.Name).ID == "%element" {
			return intrinsic("set element", t.Args[0], t.Args[1], v)
		}
	}
	return nil
}

// update is "target op= v". It evaluates the target's subscript once.
func update(target tree.Node, op string, v tree.Node) tree.Node {
	change := func(target tree.Node) tree.Node { return assign(target, binary(op, target, v)) }
	if field, ok := target.(*tree.Binary); ok {
		return tree.Let(field.X, func(at tree.Node) tree.Node { return change(binary(field.Op, at, nil)) })
	}
	if element, ok := target.(*tree.Call); ok && assignable(target) {
		return tree.Let(element.Args[1], func(key tree.Node) tree.Node { return change(intrinsic("element", element.Args[0], key)) })
	}
	return change(target)
}

// forEachKey goes over the known keys, and then over any number of unknown ones if the array may have such.
func forEachKey(key, array, body tree.Node) tree.Node {
	more := binary("unknown key", array, nil)
	return tree.Sequence(
		&tree.For{Target: key, Over: intrinsic("keys", array), Body: body},
		&tree.While{Cond: more, Body: tree.Sequence(assign(key, more), body)},
	)
}

// storing is a call that returns a count and, if that is positive, has left a %result for the target.
func storing(target, call tree.Node) tree.Node {
	count := hidden("count")
	store := &tree.If{Cond: binary(">", assign(count, call), tree.Value(0.0)), Then: assign(target, hidden("result"))}
	return binary(",", store, count)
}

func functionCall(name string, args []tree.Node) tree.Node {
	// The positions of the regular expression, and of the operand that is $0 by default.
	patternAt, subjectAt := -1, -1
	switch name {
	case "length":
		subjectAt = 0
	case "sub", "gsub":
		patternAt, subjectAt = 0, 2
	case "gensub":
		patternAt, subjectAt = 0, 3
	case "match":
		patternAt = 1
	case "split":
		patternAt = 2
	}
	if len(args) == subjectAt {
		args = append(args, wholeRecord())
	}
	if patternAt >= 0 && patternAt < len(args) {
		args[patternAt] = pattern(args[patternAt])
	}
	call := &tree.Call{Func: &tree.Name{ID: name}, Args: args}
	if (name == "sub" || name == "gsub") && len(args) == 3 {
		return storing(args[2], call)
	}
	return call
}
