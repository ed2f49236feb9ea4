// Package syntax reads Perl, Ruby and PHP into the common tree, loosely.
//
// It knows the tokens of each, and the statements and expressions that short scripts use. From
// a statement that it cannot follow it keeps only the calls that kill or start processes.
package syntax

import (
	"errors"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// rereading is how many tokens may be read for each byte of source, in recovering from what is not understood.
const rereading = 4

// stuck is the panic that gives up a statement.
type stuck struct{}

type parser struct {
	*shared
	tokens []token
	at     int
	noDo   bool // Ruby's "do" belongs to the loop whose condition is being read
}

// shared is the state of one source, with the code inside its strings.
type shared struct {
	dialect   model.Dialect
	depth     tree.Depth
	steps     int
	functions map[string]bool // that the source defines
	hoisted   []tree.Node
	place
}

// place is where the present statement stands.
type place struct {
	class      string          // or Perl's package
	locals     map[string]bool // Ruby's, which look like calls, and the variables that a PHP function shares
	inFunction bool
}

// Parse reads a program. PHP's starts after its opening tag.
func Parse(dialect model.Dialect, source string) (program tree.Node, err error) {
	defer tree.Recover(&err)
	p := &parser{tokens: tokenize(dialect, source, 1)}
	p.shared = &shared{dialect: dialect, steps: rereading * (len(source) + tree.MaxDepth), functions: map[string]bool{}}
	p.locals = map[string]bool{}
	for i, t := range p.tokens {
		if t.is("sub", "def") && p.ahead(i+2).is(".") {
			p.functions[p.ahead(i+3).text] = true
		} else if t.is("sub", "def") {
			p.functions[p.ahead(i+1).text] = true
		}
	}
	body := p.statements()
	return tree.Sequence(append(p.hoisted, body)...), nil
}

func (p *parser) perl() bool { return p.dialect == model.Perl }
func (p *parser) ruby() bool { return p.dialect == model.Ruby }
func (p *parser) php() bool  { return p.dialect == model.PHP }

func (p *parser) peek() *token { return &p.tokens[p.at] }

func (p *parser) ahead(n int) *token { return &p.tokens[min(p.at+n, len(p.tokens)-1)] }

func (p *parser) next() *token {
	p.spend(1)
	if p.peek().kind == end {
		panic(stuck{})
	}
	p.at++
	return &p.tokens[p.at-1]
}

func (p *parser) spend(steps int) {
	p.steps -= steps
	if p.steps < 0 {
		panic(tree.Failure{Err: errors.New("too much of it is not understood")})
	}
}

func (p *parser) accept(spellings ...string) bool {
	return p.peek().is(spellings...) && p.next() != nil
}

func (p *parser) expect(spelling string) {
	if !p.accept(spelling) {
		panic(stuck{})
	}
}

// skipTo passes over what is of no interest, up to one of the spellings or the end of a Ruby line.
func (p *parser) skipTo(spellings ...string) {
	for p.continues() && !p.peek().is(spellings...) {
		p.next()
	}
}

// continues reports whether the next token is on the present statement's line, where that matters.
func (p *parser) continues() bool { return !p.ruby() || !p.peek().startsLine }

// attempt returns what parse does, or false if that got stuck.
func (p *parser) attempt(parse func() tree.Node) (node tree.Node, ok bool) {
	depth, place := p.depth, p.place
	defer func() {
		p.depth = depth
		if ok {
			return
		}
		p.place = place
		if cause := recover(); cause != (stuck{}) {
			panic(cause)
		}
	}()
	p.depth.Descend()
	return parse(), true
}

// statements reads up to one of the closing words, which it leaves.
func (p *parser) statements(closing ...string) tree.Node {
	block := &tree.Block{}
	defer func(outer bool) { p.noDo = outer }(p.noDo)
	for p.peek().kind != end && !p.peek().is(closing...) {
		if p.accept(";") {
			continue
		}
		start := p.at
		p.noDo = false
		node, ok := p.attempt(p.statement)
		if !ok {
			p.at = start
			node = p.salvage()
		}
		block.List = append(block.List, node)
	}
	return block
}

// salvage skips a statement. What it assigns to becomes unknown, its calls may happen, and the rest is a gap.
func (p *parser) salvage() tree.Node {
	var nodes []tree.Node
	var unread []string
	perhaps := func(parse func() tree.Node) {
		at := p.at
		if node, ok := p.attempt(parse); ok {
			nodes = append(nodes, &tree.If{Cond: unknown(), Then: node})
			return
		}
		p.at = at
		unread = append(unread, p.next().text)
	}
	first := p.peek()
	for depth := 0; p.peek().kind != end; {
		t := p.peek()
		if depth <= 0 && t != first && (t.is(";", "}") || p.ruby() && (t.startsLine || t.is("end")) || t.startsLine && p.tokens[p.at-1].is("}")) {
			break
		}
		switch {
		case t.is("{") && !p.ruby():
			perhaps(p.block)
		case t.kind == command || t.is("kill", "posix_kill", "Process", "system", "exec", "spawn", "shell_exec", "passthru", "popen"):
			perhaps(p.expression)
		case (t.kind == variable || t.kind == word) && p.ahead(1).is("="):
			nodes = append(nodes, tree.Store(p.variable(p.next().text), unknown()))
		case p.accept("(", "[", "{"), p.ruby() && (p.accept("do", "begin", "case") || (t == first || t.startsLine) && p.accept("if", "unless", "while", "until", "def")):
			depth++
		case p.accept(")", "]", "}"), p.ruby() && p.accept("end"):
			depth--
		default:
			unread = append(unread, p.next().text)
		}
	}
	return tree.Sequence(tree.Intrinsic("unread", first.line, tree.Value(strings.Join(unread, " "))), tree.Sequence(nodes...))
}

func unknown() tree.Node { return tree.Value(engine.Unknown) }

func text(n tree.Node) tree.Node { return &tree.Template{Parts: []tree.Node{n}} }

func (p *parser) variable(name string) tree.Node {
	switch {
	case name == "" || !engine.Known(name):
		return &tree.Name{ID: "%unknown"}
	case p.php() && name == "$this":
		return this()
	case p.ruby() && name[0] == '@' && p.class != "" && p.inFunction:
		return &tree.Attr{X: this(), Name: name}
	case p.ruby() && (name[0] == '@' && p.class == "" || name[0] == '$' || isConstant(name)):
		return &tree.Name{ID: name, Bind: tree.InModule}
	case p.perl() || p.locals[name]:
		return &tree.Name{ID: name, Bind: tree.Existing}
	}
	return &tree.Name{ID: name}
}

func this() tree.Node { return &tree.Name{ID: "this"} }

func isConstant(name string) bool { return name[0] >= 'A' && name[0] <= 'Z' }

// define makes a definition visible from the start of the source, and returns it for its own place too.
func (p *parser) define(name string, value tree.Node) tree.Node {
	definition := tree.Store(&tree.Name{ID: name, Bind: tree.InModule}, value)
	p.hoisted = append(p.hoisted, definition)
	return definition
}

// call returns a call of a function by name.
func call(name string, line int, args ...tree.Node) *tree.Call {
	return &tree.Call{Func: &tree.Name{ID: name}, Args: args, Line: line}
}

func calls(n tree.Node, name string) *tree.Call {
	if c, ok := n.(*tree.Call); ok {
		if callee, ok := c.Func.(*tree.Name); ok && callee.ID == name {
			return c
		}
	}
	return nil
}
