package syntax

import "github.com/guardctl/guardctl/shellparse/internal/languages/tree"

func (p *parser) rubyWord(t *token) tree.Node {
	switch t.text {
	case "if", "unless":
		return p.rubyConditional(t.text == "unless")
	case "while", "until":
		return &tree.While{Cond: negatedIf(t.text == "until", p.loopHead()), Body: p.body()}
	case "for":
		name := p.next().text
		p.locals[name] = true
		p.expect("in")
		return &tree.For{Target: &tree.Name{ID: name}, Over: p.loopHead(), Body: p.body()}
	case "case":
		return p.rubyCase()
	case "begin":
		return p.body()
	case "class", "module": // their methods are taken for functions
		for p.continues() && !p.peek().is(";") {
			p.next()
		}
		return p.body()
	case "def":
		return p.rubyDefinition()
	case "end", "else", "elsif", "when", "rescue", "ensure", "then", "do":
		panic(stuck{})
	}
	if p.peek().is("=", "||=") {
		p.locals[t.text] = true
	}
	if p.locals[t.text] || t.text[0] >= 'A' && t.text[0] <= 'Z' && !p.peek().is("(") || t.text == "__FILE__" {
		return p.variable(t.text)
	}
	return call(t.text, t.line, p.rubyArguments()...)
}

func (p *parser) loopHead() tree.Node {
	p.noDo = true
	head := p.expression()
	p.noDo = false
	p.accept("do")
	return head
}

// body reads up to and with "end".
func (p *parser) body() tree.Node {
	section := func() tree.Node { return p.statements("rescue", "else", "ensure", "end") }
	try := &tree.Try{Body: section()}
	for p.accept("rescue") {
		for p.continues() && !p.peek().is(";", "then") {
			p.next()
		}
		try.Handlers = append(try.Handlers, tree.Handler{Body: section()})
	}
	if p.accept("else") {
		try.Else = section()
	}
	if p.accept("ensure") {
		try.Finally = section()
	}
	p.expect("end")
	return try
}

func (p *parser) branch() tree.Node {
	p.accept("then")
	return p.statements("elsif", "when", "else", "end")
}

func (p *parser) finish(last *tree.If) {
	if p.accept("else") {
		last.Else = p.branch()
	}
	p.expect("end")
}

func (p *parser) rubyConditional(negated bool) tree.Node {
	first := &tree.If{Cond: negatedIf(negated, p.expression()), Then: p.branch()}
	last := first
	for p.accept("elsif") {
		next := &tree.If{Cond: p.expression(), Then: p.branch()}
		last.Else, last = next, next
	}
	p.finish(last)
	return first
}

func (p *parser) rubyCase() tree.Node {
	return tree.Let(p.expression(), func(subject tree.Node) tree.Node {
		first := &tree.If{Cond: tree.Value(false)}
		last := first
		for p.accept(";"); p.accept("when"); {
			next := &tree.If{Cond: tree.Intrinsic("when", 0, append([]tree.Node{subject}, p.items()...)...), Then: p.branch()}
			last.Else, last = next, next
		}
		p.finish(last)
		return first
	})
}

func (p *parser) rubyDefinition() tree.Node {
	f := &tree.Func{Name: p.next().text, Valued: true}
	if p.accept(".") {
		f.Name = p.next().text
	}
	if p.accept("(") {
		f.Params = p.parameters(")")
	} else {
		f.Params = p.parameters("")
	}
	f.Body = p.body()
	p.hoisted = append(p.hoisted, assign(&tree.Name{ID: f.Name}, f))
	return nil
}

// rubyArguments reads those of a call, with its block last.
func (p *parser) rubyArguments() []tree.Node {
	noDo := p.noDo
	p.noDo = true
	args := p.arguments()
	if p.noDo = noDo; p.continues() && (p.peek().is("{") || p.peek().is("do") && !noDo) {
		args = append(args, p.rubyBlock(nil))
	}
	return args
}

func (p *parser) rubyBlock(params []tree.Param) tree.Node {
	opening, noDo := p.next(), p.noDo
	f := &tree.Func{Params: params, Valued: true}
	if p.noDo = false; p.accept("|") {
		f.Params = p.parameters("|")
	} else if params == nil {
		p.locals["_1"], f.Params = true, []tree.Param{{Target: &tree.Name{ID: "_1"}}}
	}
	if len(f.Params) > 1 && params == nil { // a block takes its one argument apart
		pattern := &tree.List{}
		for _, param := range f.Params {
			pattern.Items = append(pattern.Items, param.Target)
		}
		f.Params = []tree.Param{{Target: pattern}}
	}
	if opening.is("do") {
		f.Body = p.body()
	} else {
		f.Body = p.statements("}")
		p.expect("}")
	}
	p.noDo = noDo
	return f
}

// symbolBlock is &:name.
func symbolBlock(method string) tree.Node {
	receiver := &tree.Name{ID: "receiver"}
	return &tree.Func{Params: []tree.Param{{Target: receiver}}, Body: &tree.Call{Func: &tree.Attr{X: receiver, Name: method}}, Valued: true}
}

func (p *parser) rubyMethod(receiver tree.Node) tree.Node {
	if p.peek().is("(") {
		return &tree.Call{Func: receiver, Args: p.arguments()}
	}
	name := p.next()
	args := p.rubyArguments()
	module, _ := receiver.(*tree.Name)
	switch builtIn := module != nil && (module.ID == "Process" || module.ID == "Kernel" || module.ID == "Thread"); {
	case !builtIn && name.text == "new" && p.functions["initialize"]:
		return tree.Sequence(call("initialize", name.line, args...), unknown())
	case !builtIn && p.functions[name.text]:
		return tree.Sequence(receiver, call(name.text, name.line, args...))
	}
	return &tree.Call{Func: &tree.Attr{X: receiver, Name: name.text}, Args: args, Line: name.line}
}
