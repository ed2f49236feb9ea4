// Package syntax parses PowerShell 7 into the common tree, with nodes of its own for pipelines, variables and members.
//
// It agrees with PowerShell on where commands and their arguments begin and end.
// It accepts some text that PowerShell refuses, and keeps nothing of what cannot
// run a command: enums, using statements, most attributes.
package syntax

import "github.com/guardctl/guardctl/shellparse/internal/languages/tree"

// A Node is one of the tree's, or a pointer to one of the types here. It is nil where it was left out.
type Node = tree.Node

// ReturnLabel is that of the break to which return is lowered.
const ReturnLabel = "%return"

// A Block is a script, a script block or a function's body.
type Block struct {
	Params              []Param
	Begin, Process, End Node
	Text                string
}

// A Param is a declared parameter.
type Param struct {
	Name, Type string // in lower case
	Aliases    []string
	Default    Node

	FromPipeline, FromProperty, Remaining bool
}

// Statements.
type (
	// A Pipeline's stages are commands, but the first may be an expression.
	Pipeline struct {
		Stages     []Stage
		Background bool
		Line       int
		Source     string // the whole text that was parsed
		Start, End int    // in Source, with any blanks and comment that follow
	}

	// A Stage has either a Value or Elements, of which the first names the command.
	Stage struct {
		Value     Node
		Elements  []Element
		Dot       bool // dot-sourced
		Redirects []Redirect
	}

	// An Element is a command's name, an argument, a parameter, or -parameter:argument.
	Element struct {
		Parameter string // without the dash
		Value     Node
		Verbatim  bool // it follows --%
		Text      string
	}

	// A Redirect sends a stream to a file. Target is nil when it merges into the output.
	Redirect struct {
		Output, Append bool // Output: it takes the success stream
		Target         Node
	}

	// An Assign has an Operator, such as "+", unless it is plain. That of "++" and "--" needs no Value.
	Assign struct {
		Target, Value Node
		Operator      string
		Postfix       bool // it gives the value from before
	}

	// A Switch runs every clause that matches. The condition of default is nil.
	Switch struct {
		Label   string
		Subject Node
		Options []string // in lower case, as abbreviated
		Clauses []tree.If
	}

	// A ForEach is the statement, not the cmdlet.
	ForEach struct {
		Label, Variable string
		In, Body        Node
	}

	// A Trap handles any error, after which the script goes on.
	Trap struct{ Body Node }

	// An Exit is exit or throw.
	Exit struct{ Throws bool }
)

// Expressions. A *Block is one too.
type (
	// A Variable's name is as written, with any scope or drive.
	Variable struct {
		Name  string
		Splat bool
	}

	// A Group is ( ), $( ) or @( ), as Kind's first character says.
	Group struct {
		Kind byte
		Body Node
	}

	// A Type is a type literal, or with an Operand a cast. Its name is in lower case.
	Type struct {
		Name    string
		Operand Node
	}

	// A Binary's operator is in lower case, without a dash if it is a word, and "[]" for an index.
	// A unary one is lowered to one of these too.
	Binary struct {
		Operator    string
		Left, Right Node
	}

	// A Member is a property or, with Call, a method call.
	Member struct {
		Target, Name Node
		Static, Call bool
		Args         []Node
		Text         string
	}
)

// valueOf is a statement in a place where a value is wanted.
func valueOf(statement Node) Node { return &Group{'(', statement} }

func truthOf(n Node) Node { return &Type{"bool", n} }

func textOf(n Node) Node { return &Type{"string", n} }
