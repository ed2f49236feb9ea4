// Package syntax reads Perl, Ruby and PHP into the common tree, loosely.
//
// It knows the tokens of each, and the statements and expressions that short scripts use. From
// a statement that it cannot follow it keeps only the calls that kill or start processes.
package syntax

import (
	"errors"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// rereading is how many tokens may be read for each byte of source, in recovering from what is not understood.
const rereading = 4

var errNotUnderstood = errors.New("too much of it is not understood")

// stuck is the panic that gives up a statement, and fatal the one that gives up the text.
type (
	stuck struct{}
	fatal struct{ error }
)

type parser struct {
	*shared
	tokens []token
	at     int
	noDo   bool // Ruby's "do" belongs to the loop whose condition is being read
}

// shared is the state of one source, with the code inside its strings.
type shared struct {
	dialect      model.Dialect
	depth, steps int
	functions    map[string]bool // that the source defines
	locals       map[string]bool // Ruby's, which look like calls
	hoisted      []tree.Node
	inFunction   bool
}

// Parse reads a program. PHP's starts after its opening tag.
func Parse(dialect model.Dialect, source string) (program tree.Node, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			failed, ok := cause.(fatal)
			if !ok {
				panic(cause)
			}
			program, err = nil, failed.error
		}
	}()
	p := &parser{tokens: tokenize(dialect, source, 1)}
	p.shared = &shared{dialect: dialect, steps: rereading * (len(source) + tree.MaxDepth), functions: map[string]bool{}, locals: map[string]bool{}}
	for i, t := range p.tokens {
		if t.is("sub", "def", "function") {
			if p.at = i + 1; p.peek().is("self") {
				p.at = min(i+3, len(p.tokens)-1)
			}
			p.functions[p.peek().text] = p.peek().kind == word
		}
	}
	p.at = 0
	body := p.statements()
	return tree.Sequence(append(p.hoisted, body)...), nil
}

func (p *parser) perl() bool { return p.dialect == model.Perl }
func (p *parser) ruby() bool { return p.dialect == model.Ruby }
func (p *parser) php() bool  { return p.dialect == model.PHP }

func (p *parser) peek() *token { return &p.tokens[p.at] }

func (p *parser) ahead(n int) *token { return &p.tokens[min(p.at+n, len(p.tokens)-1)] }

func (p *parser) next() *token {
	if p.steps--; p.steps < 0 {
		panic(fatal{errNotUnderstood})
	}
	if p.peek().kind == end {
		panic(stuck{})
	}
	p.at++
	return &p.tokens[p.at-1]
}

func (p *parser) accept(spellings ...string) bool {
	return p.peek().is(spellings...) && p.next() != nil
}

func (p *parser) expect(spelling string) {
	if !p.accept(spelling) {
		panic(stuck{})
	}
}

// continues reports whether the next token is on the present statement's line, where that matters.
func (p *parser) continues() bool { return !p.ruby() || !p.peek().startsLine }

func (p *parser) descend() {
	if p.depth++; p.depth > tree.MaxDepth {
		panic(fatal{tree.ErrTooDeep})
	}
}

// attempt returns what parse does, or false if that got stuck.
func (p *parser) attempt(parse func() tree.Node) (node tree.Node, ok bool) {
	depth, inFunction, noDo := p.depth, p.inFunction, p.noDo
	defer func() {
		if p.depth, p.inFunction, p.noDo = depth, inFunction, noDo; ok {
			return
		}
		if cause := recover(); cause != (stuck{}) {
			panic(cause)
		}
	}()
	p.descend()
	return parse(), true
}

// statements reads up to one of the closing words, which it leaves.
func (p *parser) statements(closing ...string) tree.Node {
	block := &tree.Block{}
	for p.peek().kind != end && !p.peek().is(closing...) {
		if p.accept(";") {
			continue
		}
		start := p.at
		node, ok := p.attempt(p.statement)
		if !ok {
			p.at = start
			node = p.salvage()
		}
		block.List = append(block.List, node)
	}
	return block
}

// salvage skips a statement. What it assigns to becomes unknown, and its calls may happen.
func (p *parser) salvage() tree.Node {
	var nodes []tree.Node
	perhaps := func(parse func() tree.Node) {
		at := p.at
		if node, ok := p.attempt(parse); ok && p.at > at {
			nodes = append(nodes, &tree.If{Cond: unknown(), Then: node})
		} else {
			p.at = at
			p.next()
		}
	}
	for start, depth := p.at, 0; p.peek().kind != end; {
		t := p.peek()
		if depth <= 0 && p.at > start && (t.is(";", "}", "end") || !p.continues()) {
			break
		}
		switch {
		case t.is("{") && !p.ruby():
			perhaps(p.block)
			if p.peek().startsLine && depth <= 0 {
				return tree.Sequence(nodes...)
			}
		case t.kind == command || t.is("kill", "posix_kill", "Process", "system", "exec", "spawn", "shell_exec", "passthru", "popen"):
			perhaps(p.expression)
		case (t.kind == variable || t.kind == word) && p.ahead(1).is("="):
			nodes = append(nodes, assign(p.variable(p.next().text), unknown()))
		case p.accept("(", "[", "{", "do"):
			depth++
		case p.accept(")", "]", "}", "end"):
			depth--
		default:
			p.next()
		}
	}
	return tree.Sequence(nodes...)
}

func unknown() tree.Node { return tree.Value(engine.Unknown) }

func assign(target, value tree.Node) tree.Node { return &tree.Assign{Target: target, Value: value} }

func text(n tree.Node) tree.Node { return &tree.Template{Parts: []tree.Node{n}} }

func (p *parser) variable(name string) *tree.Name {
	if !engine.Known(name) {
		name = "%unknown"
	}
	if p.php() {
		return &tree.Name{ID: name}
	}
	if p.ruby() && (name[0] == '@' || name[0] == '$' || name[0] >= 'A' && name[0] <= 'Z') {
		return &tree.Name{ID: name, Bind: tree.InModule}
	}
	return &tree.Name{ID: name, Bind: tree.Existing}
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
