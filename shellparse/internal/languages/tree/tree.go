// Package tree is the small syntax tree to which the scripting languages are lowered.
//
// Statements and expressions are alike nodes, and a nil Node does nothing. What
// only one language has, such as an import, becomes a call of an intrinsic: a
// global whose name starts with "%", which that language's library supplies.
package tree

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A Node is a pointer to one of this package's structs, or to one that a language evaluates itself.
type Node any

// Null is None, null, undefined and nil.
type Null struct{}

// Const is a string, which may be partly unknown, a float64, a bool or Null.
type Const struct{ Value any }

// Name is a variable.
type Name struct {
	ID   string
	Bind Binding
}

// A Binding says which scope an assignment to a Name changes.
type Binding uint8

// The bindings.
const (
	InFunction Binding = iota // the innermost function, class or module
	InBlock                   // the innermost scope of any kind
	Existing                  // wherever it is defined, or else as InFunction
	InModule
)

// Template is the text of its parts, joined.
type Template struct{ Parts []Node }

// A Kind is a kind of container.
type Kind uint8

// The kinds. A Dict has keys apart from its methods, and a Record's keys are its attributes.
const (
	Array Kind = iota
	Tuple
	Set
	Dict
	Record
)

// Keyed reports whether the container's items have keys.
func (k Kind) Keyed() bool { return k >= Dict }

// List builds a container or, as a target, takes one apart. An item may be a Spread, and in a keyed kind is otherwise a Pair.
type List struct {
	Kind  Kind
	Items []Node
}

// Pair is an entry of a keyed List, or a keyword argument.
type Pair struct{ Key, Value Node }

// Spread stands for all the items of X.
type Spread struct {
	X     Node
	Keyed bool
}

// Default is a target with a value to use when there is none.
type Default struct{ Target, Value Node }

// Attr is X.Name.
type Attr struct {
	X    Node
	Name string
}

// Index is X[Key].
type Index struct{ X, Key Node }

// Call calls Func. An argument may be a Spread or a Pair.
type Call struct {
	Func     Node
	Args     []Node
	Line     int
	Optional bool // nothing happens if Func is null
}

// Binary is arithmetic or a comparison. Op is spelled as in Python, with "===" for a comparison that converts nothing.
type Binary struct {
	Op   string
	X, Y Node
}

// Logical is "and", "or" or "??", which may leave Y unevaluated.
type Logical struct {
	Op   string
	X, Y Node
}

// Not is the opposite of X's truth.
type Not struct{ X Node }

// If is a conditional statement or expression.
type If struct{ Cond, Then, Else Node }

// Assign stores Value in a Name, Attr, Index, List or Default, and has that value.
type Assign struct{ Target, Value Node }

// Block has the value of its last node.
type Block struct {
	List   []Node
	Scoped bool
}

// Func makes a closure.
type Func struct {
	Name      string
	Params    []Param
	Body      Node
	Generator bool // a call gives a list of all that it yields
	Lexical   bool // it has no receiver of its own
	Getter    bool
	Valued    bool // without a return it gives its body's value
}

// A Param is one parameter.
type Param struct {
	Target, Default Node
	Rest            bool // it collects the other positional arguments or, if Keyword, the other named ones
	Keyword         bool // it cannot be given by position
}

// Class makes a class of the names that Body assigns.
type Class struct {
	Name   string
	Bases  []Node
	Body   Node
	Fields []string // what the arguments are stored as, if there is no constructor
}

// While repeats Body and then Post. A nil Cond is true. Else runs when Cond turns false.
type While struct {
	Label                  string
	Cond, Body, Post, Else Node
	TestLast               bool // Cond is first evaluated after a round
}

// For runs Body for each item, each time in a new scope.
type For struct {
	Label                    string
	Target, Over, Body, Else Node
}

// Breakable is left by a break with its label, or by any if it has none.
type Breakable struct {
	Label string
	Body  Node
}

// Collect builds a container of what Body yields. For a keyed kind those are pairs.
type Collect struct {
	Kind Kind
	Body Node
}

// Yield adds to the innermost Collect or generator.
type Yield struct{ X Node }

// Break leaves a loop or a Breakable, or with Continue goes on to the next round.
type Break struct {
	Label    string
	Continue bool
}

// Return leaves a function.
type Return struct{ X Node }

// Throw raises an exception.
type Throw struct{ X Node }

// Try handles exceptions.
type Try struct {
	Body, Else, Finally Node
	Handlers            []Handler
	Fallible            bool // any statement of the body may throw
}

// A Handler catches the named kinds of exception, or all if there are none.
type Handler struct {
	Kinds        []string
	Target, Body Node
}

// MaxDepth bounds the recursion of every parser that builds a tree.
const MaxDepth = 400

// ErrTooDeep is a parser's error past MaxDepth.
var ErrTooDeep = errors.New("it is nested too deeply")

// A Failure is the panic that ends a parse.
type Failure struct{ Err error }

// Fail ends a parse with an error at a line.
func Fail(line int, message string) { panic(Failure{fmt.Errorf("line %d: %s", line, message)}) }

// Recover, when deferred, turns a Failure into an error.
func Recover(err *error) {
	cause := recover()
	if failed, ok := cause.(Failure); ok {
		*err = failed.Err
	} else if cause != nil {
		panic(cause)
	}
}

// Depth is how far a parser has descended.
type Depth int

// Descend goes one deeper, and fails past MaxDepth. It returns the depth from before, for Restore.
func (d *Depth) Descend() Depth {
	*d++
	if *d > MaxDepth {
		panic(Failure{ErrTooDeep})
	}
	return *d - 1
}

// Restore comes back up.
func (d *Depth) Restore(depth Depth) { *d = depth }

// Value returns a constant.
func Value(value any) Node { return &Const{value} }

// None returns the null constant.
func None() Node { return &Const{Null{}} }

// Number returns the constant that a literal spells, which is unknown if it cannot be held exactly.
func Number(literal string) Node {
	if whole, err := strconv.ParseInt(literal, 0, 54); err == nil {
		return Value(float64(whole))
	}
	if real, err := strconv.ParseFloat(strings.ReplaceAll(literal, "_", ""), 64); err == nil && real < 1<<53 {
		return Value(real)
	}
	return Value(engine.Unknown)
}

// Store returns an assignment.
func Store(target, value Node) Node { return &Assign{target, value} }

// Operation returns the node for a binary operator, as any of the languages spells it.
func Operation(op string, x, y Node) Node {
	switch op {
	case "&&", "and":
		return &Logical{"and", x, y}
	case "||", "or":
		return &Logical{"or", x, y}
	case "??":
		return &Logical{op, x, y}
	case "!=", "!==":
		return &Not{&Binary{"=" + op[1:], x, y}}
	}
	return &Binary{op, x, y}
}

// NegatedIf returns n, or its opposite.
func NegatedIf(negate bool, n Node) Node {
	if negate {
		return &Not{n}
	}
	return n
}

// Step is "++" or "--". It subtracts, since that converts text to a number where adding might join it.
// Reading the target as a block counts a step, since it is evaluated twice.
func Step(target Node, op string, postfix bool) Node {
	by := Value(1.0)
	if op == "++" {
		by = Value(-1.0)
	}
	changed := Store(target, &Binary{"-", Sequence(target), by})
	if postfix {
		return &Binary{"+", changed, by}
	}
	return changed
}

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
