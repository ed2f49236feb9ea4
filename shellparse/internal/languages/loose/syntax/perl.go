package syntax

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// topic is $_.
func topic(bind tree.Binding) tree.Node { return &tree.Name{ID: "$_", Bind: bind} }

// list evaluates nodes in Perl's list context, and joins them into one array.
func list(nodes ...tree.Node) tree.Node {
	var items []tree.Node
	for _, n := range nodes {
		if read := calls(n, "%readLine"); read != nil {
			n = tree.Intrinsic("lines", 0, tree.Intrinsic("readAll", read.Line, read.Args...))
		} else if match := calls(n, "%match"); match != nil {
			n = tree.Intrinsic("captures", match.Line, match.Args...)
		} else if calls(n, "%command") != nil {
			n = tree.Intrinsic("lines", 0, n)
		}
		if n != nil {
			items = append(items, n)
		}
	}
	return tree.Intrinsic("list", 0, items...)
}

func sigil(n tree.Node) byte {
	if name, ok := n.(*tree.Name); ok {
		return name.ID[0]
	}
	return 0
}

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
		return assign(pattern, list(value))
	case sigil(target) == '@':
		return assign(target, list(value))
	case sigil(target) == '%':
		return assign(target, tree.Intrinsic("hash", 0, list(value)))
	}
	return assign(target, value)
}

func (p *parser) loopCondition(cond tree.Node) tree.Node {
	if calls(cond, "%readLine") != nil {
		return assign(topic(tree.Existing), cond)
	}
	return cond
}

func (p *parser) perlVariable(t *token) tree.Node {
	switch name := t.text[1:]; {
	case t.text[0] != '$':
	case p.peek().is("[") && !p.peek().spaced:
		return p.variable("@" + name)
	case p.peek().is("{") && !p.peek().spaced:
		return &tree.Index{X: p.variable("%" + name), Key: p.hashKey()}
	}
	return p.variable(t.text)
}

func (p *parser) hashKey() (key tree.Node) {
	if p.expect("{"); p.peek().kind == word && p.ahead(1).is("}") {
		key = tree.Value(p.next().text)
	} else {
		key = p.expression()
	}
	p.expect("}")
	return key
}

// dashedWord reads a file test, or a bare word such as -TERM.
func (p *parser) dashedWord() tree.Node {
	p.next()
	switch name := p.peek().text; {
	case len(name) == 1:
		return tree.Intrinsic("exists", p.next().line, p.binary(unary))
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
			return call(name, t.line, p.block(), &tree.Spread{X: tree.Intrinsic("rest", 0, list(p.items()...))})
		}
	case "my", "our", "local":
		return p.declaration()
	case "do", "eval":
		if !p.peek().is("{") {
			break
		} else if name == "do" {
			return p.block()
		}
		return &tree.Try{Body: p.block(), Handlers: []tree.Handler{{}}}
	case "map", "grep", "sort":
		return p.listOperator(name, t.line)
	case "getppid", "fork", "time", "wait":
		if !p.peek().is("(") {
			return call(name, t.line)
		}
	case "print", "printf", "say":
		if handle := p.peek(); (handle.kind == variable || handle.kind == word && handle.text == strings.ToUpper(handle.text)) && p.ahead(1).kind >= plain {
			return tree.Intrinsic("write", t.line, p.variable(p.next().text), call("join", 0, tree.Value(""), &tree.Spread{X: list(p.items()...)}))
		}
	}
	if !p.functions[name] && name == strings.ToUpper(name) && !p.peek().is("(") {
		return tree.Intrinsic("bare", 0, tree.Value(name))
	}
	return p.perlCall(name, t.line)
}

func (p *parser) declaration() tree.Node {
	declared := func(t *token) tree.Node { return &tree.Name{ID: t.text, Bind: tree.InBlock} }
	if p.peek().kind == variable && p.ahead(1).is("{") {
		return p.perlVariable(p.next())
	} else if p.peek().kind == variable && p.ahead(1).is(";") {
		return perlAssignment(declared(p.next()), nil)
	} else if p.peek().kind == variable {
		return declared(p.next())
	}
	var targets []tree.Node
	for p.expect("("); !p.accept(")"); {
		if t := p.next(); !t.is(",") && t.text != "" {
			targets = append(targets, declared(t))
		}
	}
	return list(targets...)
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
	return call(name, line, f, list(items...))
}

func (p *parser) perlCall(name string, line int) tree.Node {
	var args []tree.Node
	switch name {
	case "chomp", "shift", "pop", "defined", "int", "lc", "length", "scalar", "chdir", "keys", "values", "exists", "getpgrp", "close", "sleep":
		if p.peek().is("(") {
			args = p.arguments()
		} else if p.startsValue() {
			args = []tree.Node{p.binary(namedOperator)}
		}
		return p.unaryCall(name, line, args)
	}
	if args = p.arguments(); len(args) == 0 && (name == "print" || name == "say") {
		args = []tree.Node{topic(tree.Existing)}
	}
	switch {
	case name == "split":
		return call(name, line, splitArguments(args)...)
	case name == "push" && len(args) > 0:
		return tree.Intrinsic("push", line, args[0], &tree.Spread{X: list(args[1:]...)})
	case (name == "open" || name == "opendir") && len(args) > 1:
		return assign(p.handle(args[0]), call(name, line, &tree.Spread{X: list(args[1:]...)}))
	case name == "readdir" && len(args) == 1:
		return tree.Intrinsic("lines", line, tree.Intrinsic("readAll", line, p.handle(args[0])), tree.Value(false))
	}
	return call(name, line, &tree.Spread{X: list(args...)})
}

// handle reads a bare word as the variable that holds a file handle.
func (p *parser) handle(n tree.Node) tree.Node {
	if bare := calls(n, "%bare"); bare != nil {
		return p.variable(bare.Args[0].(*tree.Const).Value.(string))
	}
	return n
}

func (p *parser) unaryCall(name string, line int, args []tree.Node) tree.Node {
	if len(args) == 0 {
		switch {
		case name == "getpgrp":
		case name != "shift" && name != "pop":
			args = []tree.Node{topic(tree.Existing)}
		case p.inFunction:
			args = []tree.Node{p.variable("@_")}
		default:
			args = []tree.Node{p.variable("@ARGV")}
		}
	}
	if name != "chomp" {
		return call(name, line, args...)
	}
	if assigned, ok := args[0].(*tree.Assign); ok {
		return assign(assigned.Target, call(name, line, assigned.Value))
	}
	return assign(args[0], call(name, line, args[0]))
}

// splitArguments fills in the defaults, and takes the pattern as such instead of matching it.
func splitArguments(args []tree.Node) []tree.Node {
	args = append(args, []tree.Node{tree.Value(" "), topic(tree.Existing)}[min(len(args), 2):]...)
	if match := calls(args[0], "%match"); match != nil {
		args[0] = match.Args[1]
	}
	return args
}
