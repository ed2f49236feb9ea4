package awk

import (
	"strconv"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// recordLabel names the block of all the rules, which next leaves.
const recordLabel = "record"

type program struct {
	functions, begin, rules, end []tree.Node

	variables      map[string]bool
	nextInFunction bool // there it is an exception, since a break cannot leave a function
}

type parser struct {
	lexer
	*program
	depth      tree.Depth
	inFunction bool
	inPrint    bool // ">" and "|" redirect
}

func parse(text string) (parsed *program, err error) {
	defer tree.Recover(&err)
	p := &parser{lexer: lexer{rest: text}, program: &program{variables: map[string]bool{}}}
	p.take()
	for p.skipEnds(); p.token != ""; p.skipEnds() {
		p.item()
	}
	return p.program, nil
}

func (p *parser) skipEnds() {
	for p.at(" \n ; ") {
		p.take()
	}
}

func (p *parser) atStatementEnd() bool { return p.at(" ; \n } ") || p.token == "" }

func (p *parser) name() string {
	p.require(isName(p.token))
	return p.take()
}

func (p *parser) variable(name string) tree.Node {
	p.variables[name] = true
	return &tree.Name{ID: name, Bind: tree.Existing}
}

func (p *parser) item() {
	switch {
	case p.accept("BEGIN"):
		p.begin = append(p.begin, p.block())
	case p.accept("END"):
		p.end = append(p.end, p.block())
	case p.accept("function") || p.accept("func"):
		p.functions = append(p.functions, p.function())
	case p.token == "{":
		p.rules = append(p.rules, p.block())
	default:
		p.rules = append(p.rules, &tree.If{Cond: p.selector(), Then: p.action()})
	}
}

func (p *parser) function() tree.Node {
	f := &tree.Func{Name: p.name(), Lexical: true}
	p.expect("(")
	for !p.accept(")") {
		f.Params = append(f.Params, tree.Param{Target: &tree.Name{ID: p.name()}, Default: hidden("unset")})
		p.accept(",")
	}
	p.inFunction = true
	f.Body = p.block()
	p.inFunction = false
	return &tree.Assign{Target: &tree.Name{ID: f.Name}, Value: f}
}

// selector reads a pattern or a range, for which a variable says whether it is open.
func (p *parser) selector() tree.Node {
	from := condition(p.expression())
	if !p.accept(",") {
		return from
	}
	open := p.variable("%range" + strconv.Itoa(len(p.rules)))
	update := assign(open, &tree.Not{X: condition(p.expression())})
	return &tree.If{Cond: &tree.Logical{Op: "or", X: condition(open), Y: from}, Then: binary(",", update, tree.Value(true))}
}

func (p *parser) action() tree.Node {
	if p.token == "{" {
		return p.block()
	}
	p.require(p.atStatementEnd())
	return intrinsic("print", tree.Value(""), nil, &tree.List{Items: []tree.Node{wholeRecord()}})
}

func (p *parser) block() tree.Node {
	var statements []tree.Node
	p.accept("\n")
	p.expect("{")
	for p.skipEnds(); !p.accept("}"); p.skipEnds() {
		statements = append(statements, p.statement())
	}
	return sequence(statements)
}

func (p *parser) statement() tree.Node {
	defer p.depth.Restore(p.depth.Descend())
	p.accept("\n")
	switch {
	case p.token == "{":
		return p.block()
	case p.accept(";"):
		return nil
	case p.accept("if"):
		n := &tree.If{Cond: p.test(), Then: p.statement()}
		p.skipEnds()
		if p.accept("else") {
			n.Else = p.statement()
		}
		return n
	case p.accept("while"):
		return &tree.While{Cond: p.test(), Body: p.loopBody()}
	case p.accept("do"):
		return p.doLoop()
	case p.accept("for"):
		return p.forLoop()
	}
	n := p.simpleStatement()
	p.require(p.atStatementEnd())
	return n
}

func (p *parser) test() tree.Node {
	p.expect("(")
	return condition(p.until(")"))
}

// until reads an expression, which may be missing, and the token that ends it.
func (p *parser) until(end string) (n tree.Node) {
	p.accept("\n")
	if p.token != end {
		n = p.expression()
	}
	p.expect(end)
	return n
}

// loopBody is always a block, so that no round is free of cost.
func (p *parser) loopBody() tree.Node { return tree.Sequence(p.statement()) }

func (p *parser) doLoop() tree.Node {
	body := p.loopBody()
	p.skipEnds()
	p.expect("while")
	return &tree.While{Body: body, Cond: p.test(), TestLast: true}
}

func (p *parser) forLoop() tree.Node {
	p.expect("(")
	var start tree.Node
	if p.token != ";" {
		start = p.expression()
	}
	if in, ok := start.(*tree.Binary); ok && in.Op == "is key" && p.accept(")") {
		return forEachKey(in.X, in.Y, p.loopBody())
	}
	p.expect(";")
	return tree.Sequence(start, &tree.While{Cond: condition(p.until(";")), Post: p.until(")"), Body: p.loopBody()})
}

func (p *parser) simpleStatement() tree.Node {
	switch {
	case p.at(" print printf "):
		return p.print(p.take() == "printf")
	case p.at(" break continue "):
		return &tree.Break{Continue: p.take() == "continue"}
	case p.accept("next"):
		return p.next()
	case p.accept("nextfile"):
		return tree.Sequence(intrinsic("nextfile"), p.next())
	case p.accept("exit"):
		return intrinsic("exit", p.operands()...)
	case p.accept("return"):
		return &tree.Return{X: sequence(p.operands())}
	case p.accept("delete"):
		array := p.variable(p.name())
		if p.accept("[") {
			return intrinsic("delete", array, subscript(p.list("]")))
		}
		return intrinsic("clear", array)
	}
	return p.expression()
}

func (p *parser) next() tree.Node {
	if p.inFunction {
		p.nextInFunction = true
		return &tree.Throw{}
	}
	return &tree.Break{Label: recordLabel}
}

// operands reads what follows a statement's keyword, which may also stand in parentheses.
func (p *parser) operands() (list []tree.Node) {
	for more := !p.atStatementEnd() && !p.at(" > >> | |& "); more; more = p.accept(",") {
		list = append(list, p.expression())
	}
	if len(list) == 1 {
		return ungrouped(list[0])
	}
	return list
}

func (p *parser) print(formatted bool) tree.Node {
	p.inPrint = true
	defer func() { p.inPrint = false }()
	operands := p.operands()
	if len(operands) == 0 {
		operands = append(operands, wholeRecord())
	}
	var printed tree.Node = &tree.List{Items: operands}
	if formatted {
		printed = intrinsic("sprintf", operands...)
	}
	if p.at(" > >> | |& ") {
		return intrinsic("print", tree.Value(p.take()), p.binary(concatLevel), printed)
	}
	return intrinsic("print", tree.Value(""), nil, printed)
}
