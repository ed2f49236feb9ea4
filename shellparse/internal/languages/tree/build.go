package tree

import "errors"

// MaxDepth bounds the recursion of every parser that builds a tree.
const MaxDepth = 400

// ErrTooDeep is a parser's error past MaxDepth.
var ErrTooDeep = errors.New("it is nested too deeply")

// Value returns a constant.
func Value(value any) Node { return &Const{value} }

// None returns the null constant.
func None() Node { return &Const{Null{}} }

// Intrinsic returns a call of the language's own function "%name".
func Intrinsic(name string, line int, args ...Node) Node {
	return &Call{Func: &Name{ID: "%" + name}, Args: args, Line: line}
}

// Sequence returns a block without a scope.
func Sequence(nodes ...Node) Node { return &Block{List: nodes} }

// Let evaluates value once, for use by what body builds.
func Let(value Node, body func(held Node) Node) Node {
	held := &Name{ID: "%held", Bind: InBlock}
	return &Block{Scoped: true, List: []Node{&Assign{held, value}, body(held)}}
}
