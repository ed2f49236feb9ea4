// Package syntax parses PowerShell 7.
//
// It agrees with PowerShell on where commands and their arguments begin and end.
// It accepts some text that PowerShell refuses, and keeps nothing of what cannot
// run a command: enums, using statements, most attributes.
package syntax

// A Node is a pointer to one of the statement or expression types here. It is nil where it was left out.
type Node any

// A Block is a script, a script block or a function's body.
type Block struct {
	Params              []Param
	Begin, Process, End []Node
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

	// A Chain is && or ||.
	Chain struct {
		Left, Right Node
		And         bool
	}

	// An Assign has an Operator, such as "+", unless it is plain.
	Assign struct {
		Target, Value Node
		Operator      string
	}

	// An If runs the first clause whose test holds. That of else is nil. The parts of a ternary's are expressions.
	If struct{ Clauses []Clause }

	// A Clause is a branch of an if or a switch.
	Clause struct {
		Test Node
		Body []Node
	}

	// A Switch runs every clause that matches. The test of default is nil.
	Switch struct {
		Subject Node
		Options []string // in lower case, as abbreviated
		Clauses []Clause
	}

	// A Loop is for, while or do.
	Loop struct {
		Init, Test, Step Node
		Body             []Node
		TestLast, Until  bool
	}

	// A ForEach is the statement, not the cmdlet.
	ForEach struct {
		Variable *Variable
		In       Node
		Body     []Node
	}

	// A Labelled is a loop or switch that break and continue can name.
	Labelled struct {
		Label string
		Loop  Node
	}

	// A Try also stands for trap, with an empty Body.
	Try struct {
		Body, Finally []Node
		Catches       [][]Node
	}

	// A Function is a definition.
	Function struct {
		Name string
		Body *Block
	}

	// A Class keeps only its methods.
	Class struct{ Methods []*Function }

	// A Jump is return, exit, throw, break or continue.
	Jump struct {
		Keyword, Label string
		Value          Node
	}
)

// Expressions. A *Block is one too.
type (
	// A Text is a string or a bare word. Its parts are Go strings and nodes to expand.
	Text struct{ Parts []Node }

	// A Number keeps its spelling, which a native program is given.
	Number struct {
		Value float64
		Text  string
	}

	// A Variable's name is as written, with any scope or drive.
	Variable struct {
		Name  string
		Splat bool
	}

	// A Group is ( ), $( ) or @( ), as Kind's first character says.
	Group struct {
		Kind byte
		Body []Node
	}

	// An Array is a list with commas.
	Array struct{ Items []Node }

	// A Hashtable has as many values as keys.
	Hashtable struct{ Keys, Values []Node }

	// A Type is a type literal, or with an Operand a cast. Its name is in lower case.
	Type struct {
		Name    string
		Operand Node
	}

	// A Unary's operator is in lower case, without a dash if it is a word.
	Unary struct {
		Operator string
		Operand  Node
		Postfix  bool
	}

	// A Binary's operator is in lower case, without a dash if it is a word.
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

	// An Index is target[index].
	Index struct{ Target, Index Node }
)
