package syntax

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// Block is the name of the argument that holds the block of a Ruby call.
const Block = "%block"

func (p *parser) rubyWord(t *token) tree.Node {
	switch t.text {
	case "if", "unless":
		return p.conditional(t.is("unless"), p.expression, p.branch)
	case "while", "until":
		return &tree.While{Cond: tree.NegatedIf(t.text == "until", p.loopHead()), Body: p.body()}
	case "for":
		name := p.next().text
		p.locals[name] = true
		p.expect("in")
		return &tree.For{Target: &tree.Name{ID: name}, Over: p.loopHead(), Body: p.body()}
	case "case":
		return p.rubyCase()
	case "begin":
		return p.body()
	case "class", "module":
		return p.rubyClass()
	case "self":
		return this()
	case "yield":
		return call(Block, t.line, p.arguments()...)
	case "block_given?":
		return &tree.Name{ID: Block}
	case "alias", "undef":
		p.skipTo(";")
		return nil
	case "def":
		return p.rubyDefinition()
	case "end", "else", "elsif", "when", "rescue", "ensure", "then", "do":
		panic(stuck{})
	}
	isCall := p.peek().is("(") && !p.peek().spaced
	if !isCall && (p.locals[t.text] || p.peek().is("=", "||=") || isConstant(t.text) || t.is("__FILE__")) {
		name := p.variable(t.text)
		p.locals[t.text] = true
		return name
	}
	args := p.rubyArguments()
	switch block := literalBlock(args); {
	case t.is("loop") && block != nil:
		return &tree.While{Body: block.Body}
	case p.class != "":
		return &tree.Call{Func: tree.Intrinsic("ownMethod", 0, tree.Value(t.text)), Args: args, Line: t.line}
	}
	return call(t.text, t.line, args...)
}

func (p *parser) startsMultipleAssignment() bool {
	n := 0
	for p.ahead(n).is("*") || (p.ahead(n).kind == word || p.ahead(n).kind == variable) && p.ahead(n+1).is(",") || p.ahead(n).is(",") {
		n++
	}
	return n > 0 && (p.ahead(n).is("=") || p.ahead(n+1).is("="))
}

// rubyClass reads a class or a module. One that is opened again derives from what it was.
func (p *parser) rubyClass() tree.Node {
	if p.accept("<<") {
		p.next()
		return p.body()
	}
	class := &tree.Class{Name: p.next().text}
	for p.accept("::") {
		class.Name = p.next().text
	}
	name := &tree.Name{ID: class.Name, Bind: tree.InModule}
	if p.functions["class "+name.ID] {
		class.Bases = []tree.Node{name}
	} else if p.accept("<") {
		class.Bases = []tree.Node{p.expression()}
	}
	p.skipTo(";")
	p.functions["class "+name.ID] = true
	outer := p.place
	p.place = place{class: name.ID, locals: map[string]bool{}}
	class.Body = p.body()
	p.place = outer
	return tree.Store(name, class)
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
		if p.continues() {
			p.accept("=>")
			p.items()
		}
		p.accept("then")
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

func (p *parser) rubyCase() tree.Node {
	value := tree.Value(true)
	if p.continues() {
		value = p.expression()
	}
	return tree.Let(value, func(subject tree.Node) tree.Node {
		p.accept(";")
		p.expect("when")
		test := func() tree.Node { return tree.Intrinsic("when", 0, append([]tree.Node{subject}, p.items()...)...) }
		return p.conditional(false, test, p.branch)
	})
}

// rubyDefinition reads a method. That of a module is also a function, for whatever includes it.
func (p *parser) rubyDefinition() tree.Node {
	f := &tree.Func{Name: p.next().text, Valued: true}
	for !p.peek().spaced && !p.peek().is("(", ";") {
		f.Name += p.next().text
	}
	outer := p.place
	p.inFunction = true
	p.locals = map[string]bool{}
	f.Params = []tree.Param{{Target: &tree.Name{ID: Block}, Keyword: true}}
	for _, param := range p.rubyParameters() {
		if table, ok := param.Default.(*tree.List); ok && table.Kind == tree.Dict { // it takes keywords too
			param.Default = &tree.Name{ID: "%options"}
			f.Params = append(f.Params, tree.Param{Target: param.Default, Rest: true, Keyword: true})
		}
		f.Params = append(f.Params, param)
	}
	if p.accept("=") {
		f.Body = p.expression()
	} else {
		f.Body = p.body()
	}
	p.place = outer
	if p.class == "" {
		return tree.Sequence(p.define(strings.TrimPrefix(f.Name, "self."), f), tree.Value(f.Name))
	}
	return tree.Sequence(p.define("%mixin "+f.Name, f), tree.Store(&tree.Name{ID: f.Name}, f), tree.Value(f.Name))
}

func (p *parser) rubyParameters() []tree.Param {
	if p.peek().is("=") {
		return nil
	}
	if p.continues() && p.accept("(") {
		return p.parameters(")")
	}
	return p.parameters("")
}

// rubyArguments reads those of a call, with its block.
func (p *parser) rubyArguments() []tree.Node {
	noDo := p.noDo
	p.noDo = true
	args := p.arguments()
	if p.noDo = noDo; p.continues() && (p.peek().is("{") || p.peek().is("do") && !noDo) {
		args = append(args, &tree.Pair{Key: tree.Value(Block), Value: p.rubyBlock(nil)})
	}
	return args
}

func (p *parser) rubyBlock(params []tree.Param) tree.Node {
	opening := p.next()
	f := &tree.Func{Params: params, Valued: true, Lexical: true}
	if p.accept("|") {
		f.Params = p.parameters("|")
	}
	if f.Params == nil {
		p.locals["_1"] = true
		f.Params = []tree.Param{{Target: &tree.Name{ID: "_1", Bind: tree.InBlock}}}
	}
	if opening.is("do") {
		f.Body = p.body()
	} else {
		f.Body = p.statements("}")
		p.expect("}")
	}
	if len(f.Params) > 1 { // it takes a single argument apart
		all := &tree.Name{ID: "%arguments", Bind: tree.InBlock}
		f.Body = tree.Sequence(tree.Store(unpacking(f.Params), tree.Intrinsic("spread", 0, all)), f.Body)
		f.Params = []tree.Param{{Target: all, Rest: true}}
	}
	return f
}

// passedBlock reads what follows & in a call.
func (p *parser) passedBlock() tree.Node {
	if p.peek().kind != plain {
		return p.binary(unary)
	}
	receiver := &tree.Name{ID: "%receiver"}
	return &tree.Func{Params: []tree.Param{{Target: receiver}}, Body: p.send(receiver, p.next(), nil), Valued: true, Lexical: true}
}

// literalBlock returns the block that is written out at the end of a call, or nil.
func literalBlock(args []tree.Node) (block *tree.Func) {
	if len(args) == 0 {
		return nil
	}
	if pair, ok := args[len(args)-1].(*tree.Pair); ok {
		block, _ = pair.Value.(*tree.Func)
	}
	return block
}

func (p *parser) rubyMethod(receiver tree.Node) tree.Node {
	if p.peek().is("(") {
		return &tree.Call{Func: receiver, Args: p.arguments()}
	}
	name := p.next()
	if name.kind == word && isConstant(name.text) && !p.peek().is("(") { // all constants share one scope
		return p.variable(name.text)
	}
	return p.send(receiver, name, p.rubyArguments())
}

func (p *parser) send(receiver tree.Node, name *token, args []tree.Node) tree.Node {
	method := &tree.Call{Func: &tree.Attr{X: receiver, Name: name.text}, Args: args, Line: name.line}
	iterates := strings.HasPrefix(name.text, "each") || name.is("times", "upto", "downto", "foreach", "glob", "scan", "reverse_each")
	switch block := literalBlock(args); {
	case p.functions[name.text]:
		method.Func = tree.Intrinsic("method", 0, receiver, tree.Value(name.text))
	case iterates && block != nil && !name.is("each_with_object"): // as a loop, which break and return can leave
		method.Args = args[:len(args)-1]
		item := &tree.Name{ID: "%item", Bind: tree.InBlock}
		bind := tree.Store(unpacking(block.Params), &tree.List{Items: []tree.Node{item}})
		return &tree.For{Target: item, Over: method, Body: tree.Sequence(bind, block.Body)}
	case strings.HasSuffix(name.text, "!") && assignable(receiver) != nil && sigil(receiver) > 'Z':
		method.Func = &tree.Attr{X: receiver, Name: strings.TrimSuffix(name.text, "!")}
		return tree.Store(receiver, method)
	}
	return method
}
