package syntax

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func perlAssignment(target, value tree.Node) tree.Node {
	switch targets := calls(target, "%list"); {
	case targets != nil:
		pattern := &tree.List{}
		for _, item := range targets.Args {
			if sigil(item) == '@' {
				item = &tree.Spread{X: item}
			}
			pattern.Items = append(pattern.Items, item)
		}
		return tree.Store(pattern, list(value))
	case sigil(target) == '$' && sigil(value) == '@':
		return tree.Store(target, call("scalar", 0, value))
	case sigil(target) == '@':
		return tree.Store(target, list(value))
	case sigil(target) == '%':
		return tree.Store(target, tree.Intrinsic("hash", 0, list(value)))
	}
	return tree.Store(target, value)
}

// dereference reads what follows a sigil that has no name.
func (p *parser) dereference(sign *token) (value tree.Node) {
	switch {
	case p.peek().is("{"):
		value = p.block()
	case p.peek().kind != word:
		value = p.variable(p.next().text)
	case sign.is("$#"):
		value = p.variable("@" + p.next().text)
	default:
		value = p.variable(p.next().text)
	}
	switch {
	case sign.is("@"):
		return tree.Intrinsic("referent", 0, value)
	case sign.is("$#"):
		return &tree.Binary{Op: "-", X: tree.Intrinsic("referent", 0, value), Y: tree.Value(1.0)}
	}
	return value
}

func loopCondition(cond tree.Node) tree.Node {
	if calls(cond, "readline") != nil {
		return tree.Store(topic(tree.Existing), cond)
	}
	if calls(cond, "fork") != nil { // the parent never leaves `fork while fork`
		return nil
	}
	return cond
}

func (p *parser) perlStatement() (tree.Node, bool) {
	switch first := p.peek(); {
	case first.is("sub") && p.ahead(1).kind == word:
		p.next()
		name := p.next().text
		definition := p.define(cmp.Or(p.class, "main")+"::"+name, p.function(name))
		if isBuiltIn(name) {
			return definition, true
		}
		return p.define(name, definition), true
	case p.accept("package"):
		outer := p.class
		p.class = p.next().text
		if p.peek().is("{") {
			defer func() { p.class = outer }()
			return p.block(), true
		}
		return nil, true
	case first.is("use") && p.ahead(1).is("constant"):
		p.at += 2
		return tree.Intrinsic("constants", first.line, p.commaList()), true
	case p.accept("use", "no"):
		p.next()
		if p.peek().is(".") { // a version
			p.skipTo(";")
		}
		return p.commaList(), true
	case p.accept("END"):
		p.hoisted = append(p.hoisted, tree.Intrinsic("atEnd", first.line, &tree.Func{Body: p.block()}))
		return nil, true
	case p.accept("BEGIN", "INIT"):
		p.hoisted = append(p.hoisted, p.block())
		return nil, true
	}
	return nil, false
}

// perlMember reads what follows an arrow.
func (p *parser) perlMember(receiver tree.Node) tree.Node {
	switch t := p.peek(); {
	case p.accept("@", "%"):
		p.expect("*")
		return tree.Intrinsic("referent", 0, receiver)
	case t.kind != word && t.kind != variable:
		return receiver
	}
	name := p.next()
	var args []tree.Node
	if p.peek().is("(") {
		args = p.arguments()
	}
	return tree.Intrinsic("method", name.line, tree.Value(name.text), receiver, &tree.Spread{X: list(args...)})
}

func (p *parser) perlVariable(t *token) tree.Node {
	switch name := t.text[1:]; {
	case p.peek().spaced:
	case p.peek().is("["):
		return p.variable("@" + name)
	case p.peek().is("{"):
		return &tree.Index{X: p.variable("%" + name), Key: p.hashKey()}
	}
	return p.variable(t.text)
}

func (p *parser) hashKey() (key tree.Node) {
	if p.expect("{"); p.peek().kind == word && p.ahead(1).is("}") {
		key = tree.Value(p.next().text)
	} else {
		key = p.commaList()
	}
	p.expect("}")
	return key
}

// dashedWord reads a file test, or a bare word such as -TERM.
func (p *parser) dashedWord() tree.Node {
	p.next()
	switch name := p.peek().text; {
	case len(name) == 1 && !p.ahead(1).is("=>"):
		return call("-"+name, p.next().line, p.operand(topic(tree.Existing)))
	case name == strings.ToUpper(name):
		return tree.Value("-" + p.next().text)
	}
	return &tree.Binary{Op: "-", X: tree.Value(0.0), Y: p.binary(unary)}
}

func (p *parser) perlWord(t *token) tree.Node {
	name := strings.TrimPrefix(t.text, "CORE::")
	if name != "POSIX::kill" { // which takes its arguments in C's order
		name = strings.TrimPrefix(name, "POSIX::")
	}
	switch name {
	case "system", "exec":
		if p.peek().is("{") { // the program, and then all its arguments with the name that it is to see
			return call(name, t.line, p.block(), &tree.Spread{X: tree.Intrinsic("drop", 0, list(p.items()...), tree.Value(1.0))})
		}
	case "my", "our", "local", "state":
		return p.declaration()
	case "do", "eval":
		if !p.peek().is("{") {
			break
		} else if name == "do" {
			return p.block()
		}
		return &tree.Try{Body: p.block(), Handlers: []tree.Handler{{}}}
	case "map", "grep", "sort", "first", "any", "all", "none":
		return p.listOperator(name, t.line)
	case "getppid", "fork", "time", "wait", "wantarray":
		if !p.peek().is("(") {
			return call(name, t.line)
		}
	case "print", "printf", "say":
		return p.print(name, t.line)
	case "__PACKAGE__":
		return tree.Value(cmp.Or(p.class, "main"))
	}
	switch {
	case p.functions[name] && !isBuiltIn(name):
		return tree.Intrinsic("sub", t.line, tree.Value(name), tree.Value(cmp.Or(p.class, "main")), &tree.Spread{X: list(p.arguments()...)})
	case isConstant(name) && (p.peek().is("->") || name == strings.ToUpper(name) && !p.peek().is("(")):
		return tree.Intrinsic("bare", 0, tree.Value(name))
	}
	return p.perlCall(name, t.line)
}

// isBuiltIn lists the names of methods that a plain call does not mean.
func isBuiltIn(name string) bool {
	return slices.Contains(strings.Fields("kill system exec open close shift push join split keys"), name)
}

func (p *parser) print(name string, line int) tree.Node {
	bracketed := p.accept("(")
	handle := p.variable("STDOUT")
	switch t := p.peek(); {
	case t.is("{"):
		handle = p.block()
	case t.is("STDOUT", "STDERR"), (t.kind == variable || t.kind == word && t.text == strings.ToUpper(t.text)) && p.followsHandle():
		handle = p.variable(p.next().text)
	}
	items := p.items()
	if len(items) == 0 {
		items = []tree.Node{topic(tree.Existing)}
	}
	if bracketed {
		p.expect(")")
	}
	return tree.Intrinsic(name, line, handle, &tree.Spread{X: list(items...)})
}

func (p *parser) followsHandle() bool {
	return p.ahead(1).kind != symbol && p.ahead(1).kind != end && !p.ahead(1).is("if", "unless", "for", "foreach", "while", "and", "or", "x", "eq", "ne")
}

func (p *parser) declaration() tree.Node {
	declared := func(t *token) tree.Node { return &tree.Name{ID: t.text, Bind: tree.InBlock} }
	var target tree.Node
	switch {
	case p.accept("("):
		var targets []tree.Node
		for !p.accept(")") {
			if t := p.next(); t.kind == variable || t.kind == word {
				targets = append(targets, declared(t))
			}
		}
		target = tree.Intrinsic("list", 0, targets...)
	case p.peek().kind == variable && !p.ahead(1).is("{", "->"):
		target = declared(p.next())
	default:
		return p.binary(unary)
	}
	if p.peek().is(";") {
		return perlAssignment(target, nil)
	}
	return target
}

func (p *parser) listOperator(name string, line int) tree.Node {
	bracketed := p.accept("(")
	f := &tree.Func{Params: []tree.Param{{Target: topic(tree.InBlock)}}, Valued: true}
	var items []tree.Node
	if p.peek().is("{") {
		f.Body = p.block()
		items = p.items()
	} else if items = p.items(); name != "sort" && len(items) > 0 {
		f.Body, items = items[0], items[1:]
	}
	if bracketed {
		p.expect(")")
	}
	if name == "map" {
		f.Body = endingInList(f.Body)
	}
	return tree.Intrinsic(name, line, list(items...), f)
}

// endingInList puts the last statement of a body in list context.
func endingInList(body tree.Node) tree.Node {
	block, isBlock := body.(*tree.Block)
	if !isBlock {
		return list(body)
	}
	if last := len(block.List) - 1; last >= 0 {
		block.List[last] = endingInList(block.List[last])
	}
	return block
}

// operand reads the one argument of a named operator, or else gives its default.
func (p *parser) operand(absent tree.Node) tree.Node {
	switch {
	case p.peek().is("("):
		return append(p.arguments(), absent)[0]
	case p.startsValue() && (!p.peek().is("-", "+", "*") || !p.ahead(1).spaced):
		return p.binary(namedOperator)
	}
	return absent
}

func (p *parser) perlCall(name string, line int) tree.Node {
	switch name {
	case "shift", "pop":
		if p.inFunction {
			return call(name, line, p.operand(p.variable("@_")))
		}
		return call(name, line, p.operand(p.variable("@ARGV")))
	case "chomp", "undef":
		return update(p.operand(topic(tree.Existing)), func(old tree.Node) tree.Node { return call(name, line, old) })
	case "defined", "int", "lc", "uc", "length", "scalar", "chdir", "keys", "values", "each", "exists", "ref", "close", "sleep", "readline", "readdir":
		return call(name, line, p.operand(topic(tree.Existing)))
	}
	switch args := p.arguments(); {
	case name == "split":
		args = append(args, []tree.Node{tree.Value(" "), topic(tree.Existing)}[min(len(args), 2):]...)
		if match := calls(args[0], "%match"); match != nil {
			args[0] = match.Args[1]
		}
		args[0], args[1] = args[1], args[0]
		return call(name, line, args...)
	case name == "reverse" || name == "uniq":
		return call(name, line, list(args...))
	case len(args) == 0:
		return call(name, line)
	case name == "join":
		return call(name, line, list(args[1:]...), args[0])
	case name == "push" || name == "unshift":
		if through := calls(args[0], "%referent"); through != nil {
			through.Args[0] = vivified(soleExpression(through.Args[0]), reference(list()))
		}
		return call(name, line, args[0], &tree.Spread{X: list(args[1:]...)})
	case name == "open" || name == "opendir":
		if bare := calls(args[0], "%bare"); bare != nil {
			args[0] = p.variable(bare.Args[0].(*tree.Const).Value.(string))
		}
		return tree.Store(args[0], call(name, line, &tree.Spread{X: list(args[1:]...)}))
	default:
		return call(name, line, &tree.Spread{X: list(args...)})
	}
}

// soleExpression takes the braces off `{ $table{key} }`.
func soleExpression(n tree.Node) tree.Node {
	if block, ok := n.(*tree.Block); ok && len(block.List) == 1 {
		return soleExpression(block.List[0])
	}
	return n
}
