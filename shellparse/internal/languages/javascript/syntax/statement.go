package syntax

import (
	"cmp"
	"slices"

	"github.com/tdewolff/parse/v2/js"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func local(name string) *tree.Name { return &tree.Name{ID: name, Bind: tree.InBlock} }

// block puts function declarations and imports first, as JavaScript does.
func (l *lowerer) block(list []js.IStmt, scoped bool) tree.Node {
	var functions, imports, rest []tree.Node
	for _, statement := range list {
		node := l.statement(statement, "")
		var declared any = statement
		if export, ok := statement.(*js.ExportStmt); ok {
			declared = export.Decl
		}
		switch declared.(type) {
		case *js.FuncDecl:
			functions = append(functions, node)
		case *js.ImportStmt:
			imports = append(imports, node)
		default:
			rest = append(rest, node)
		}
	}
	return &tree.Block{List: slices.Concat(functions, imports, rest), Scoped: scoped}
}

func (l *lowerer) optionalBlock(block *js.BlockStmt) tree.Node {
	if block == nil {
		return nil
	}
	return l.block(block.List, true)
}

func (l *lowerer) statement(statement js.IStmt, label string) tree.Node {
	switch s := statement.(type) {
	case *js.BlockStmt:
		return l.block(s.List, true)
	case *js.ExprStmt:
		return l.expression(s.Value)
	case *js.VarDecl:
		return l.declaration(s)
	case *js.FuncDecl:
		return l.named(s.Name, l.expression(s))
	case *js.ClassDecl:
		return l.named(s.Name, l.class(s))
	case *js.IfStmt:
		return &tree.If{Cond: l.expression(s.Cond), Then: l.statement(s.Body, ""), Else: l.statement(s.Else, "")}
	case *js.WhileStmt:
		return &tree.While{Label: label, Cond: l.expression(s.Cond), Body: l.statement(s.Body, "")}
	case *js.DoWhileStmt:
		return &tree.While{Label: label, Body: l.statement(s.Body, ""), Cond: l.expression(s.Cond), TestLast: true}
	case *js.ForStmt:
		return l.countingLoop(s, label)
	case *js.ForOfStmt:
		return &tree.For{Label: label, Target: l.loopTarget(s.Init), Over: l.expression(s.Value), Body: l.optionalBlock(s.Body)}
	case *js.ForInStmt:
		keys := tree.Intrinsic("keys", 0, l.expression(s.Value))
		return &tree.For{Label: label, Target: l.loopTarget(s.Init), Over: keys, Body: l.optionalBlock(s.Body)}
	case *js.SwitchStmt:
		return l.selection(s)
	case *js.LabelledStmt:
		return &tree.Breakable{Label: string(s.Label), Body: l.statement(s.Value, string(s.Label))}
	case *js.BranchStmt:
		return &tree.Break{Label: string(s.Label), Continue: s.Type == js.ContinueToken}
	case *js.ReturnStmt:
		return &tree.Return{X: l.expression(s.Value)}
	case *js.ThrowStmt:
		return &tree.Throw{X: l.expression(s.Value)}
	case *js.TryStmt:
		try := &tree.Try{Body: l.optionalBlock(s.Body), Finally: l.optionalBlock(s.Finally)}
		if s.Catch != nil {
			thrown := local("%thrown")
			bind := tree.Store(l.binding(s.Binding, tree.InBlock), tree.Intrinsic("caught", 0, thrown))
			try.Handlers = []tree.Handler{{Target: thrown, Body: tree.Sequence(bind, l.optionalBlock(s.Catch))}}
		}
		return try
	case *js.WithStmt:
		return tree.Sequence(l.expression(s.Cond), l.statement(s.Body, ""))
	case *js.ImportStmt:
		return l.imports(s)
	case *js.ExportStmt:
		return l.exports(s)
	}
	return nil
}

func (l *lowerer) named(name *js.Var, value tree.Node) tree.Node {
	if name == nil {
		return value
	}
	return tree.Store(local(string(name.Data)), value)
}

func scopeOf(declaration *js.VarDecl) tree.Binding {
	if declaration.TokenType == js.VarToken {
		return tree.InFunction
	}
	return tree.InBlock
}

func (l *lowerer) declaration(d *js.VarDecl) tree.Node {
	var nodes []tree.Node
	for _, element := range d.List {
		nodes = append(nodes, tree.Store(l.binding(element.Binding, scopeOf(d)), l.expression(element.Default)))
	}
	return tree.Sequence(nodes...)
}

func (l *lowerer) binding(binding js.IBinding, bind tree.Binding) tree.Node {
	pattern := &tree.List{}
	var rest tree.Node
	switch b := binding.(type) {
	case nil:
		return nil
	case *js.Var:
		return &tree.Name{ID: string(b.Data), Bind: bind}
	case *js.BindingArray:
		for _, element := range b.List {
			pattern.Items = append(pattern.Items, l.element(element, bind))
		}
		rest = l.binding(b.Rest, bind)
	case *js.BindingObject:
		pattern.Kind = tree.Record
		for _, item := range b.List {
			pattern.Items = append(pattern.Items, &tree.Pair{Key: l.key(item.Key), Value: l.element(item.Value, bind)})
		}
		if b.Rest != nil {
			rest = l.binding(b.Rest, bind)
		}
	}
	if rest != nil {
		pattern.Items = append(pattern.Items, &tree.Spread{X: rest})
	}
	return pattern
}

func (l *lowerer) element(element js.BindingElement, bind tree.Binding) tree.Node {
	if element.Default == nil {
		return l.binding(element.Binding, bind)
	}
	return &tree.Default{Target: l.binding(element.Binding, bind), Value: l.expression(element.Default)}
}

func (l *lowerer) loopTarget(target js.IExpr) tree.Node {
	if d, ok := target.(*js.VarDecl); ok && len(d.List) > 0 {
		return l.binding(d.List[0].Binding, scopeOf(d))
	}
	return l.target(target)
}

// countingLoop gives each round a copy of the counter, for the closures made in it, unless the body changes the counter.
func (l *lowerer) countingLoop(s *js.ForStmt, label string) tree.Node {
	start := l.expression(s.Init)
	loop := &tree.While{Label: label, Cond: l.expression(s.Cond), Post: l.expression(s.Post)}
	counter := ""
	if d, ok := s.Init.(*js.VarDecl); ok && d.TokenType == js.LetToken && len(d.List) > 0 {
		if name, ok := d.List[0].Binding.(*js.Var); ok {
			counter = string(name.Data)
		}
	}
	before := l.assigned[counter]
	if loop.Body = l.optionalBlock(s.Body); counter != "" && l.assigned[counter] == before {
		loop.Body = &tree.Block{Scoped: true, List: []tree.Node{tree.Store(local(counter), local(counter)), loop.Body}}
	}
	return &tree.Block{Scoped: true, List: []tree.Node{start, loop}}
}

func (l *lowerer) selection(s *js.SwitchStmt) tree.Node {
	return tree.Let(l.expression(s.Init), func(subject tree.Node) tree.Node {
		bodies := make([]tree.Node, len(s.List)+1) // each falls through to the next
		var chain tree.Node
		for i, clause := range slices.Backward(s.List) {
			if bodies[i] = tree.Sequence(l.block(clause.List, false), bodies[i+1]); clause.Cond == nil {
				chain = bodies[i]
			}
		}
		for i, clause := range slices.Backward(s.List) {
			if clause.Cond != nil {
				chain = &tree.If{Cond: &tree.Binary{Op: "===", X: subject, Y: l.expression(clause.Cond)}, Then: bodies[i], Else: chain}
			}
		}
		return &tree.Breakable{Body: chain}
	})
}

func (l *lowerer) module(literal []byte) tree.Node {
	l.locate(literal)
	return tree.Intrinsic("import", l.line, tree.Value(l.text(literal)))
}

func (l *lowerer) imports(s *js.ImportStmt) tree.Node {
	module := l.module(s.Module)
	nodes := []tree.Node{module}
	bind := func(name []byte, member string) {
		nodes = append(nodes, tree.Store(local(string(name)), tree.Intrinsic("member", 0, module, tree.Value(member))))
	}
	if s.Default != nil {
		bind(s.Default, "default")
	}
	for _, alias := range s.List {
		if alias.Binding != nil {
			bind(alias.Binding, cmp.Or(string(alias.Name), string(alias.Binding)))
		}
	}
	return tree.Sequence(nodes...)
}

func (l *lowerer) exports(s *js.ExportStmt) tree.Node {
	var nodes []tree.Node
	export := func(name string, value tree.Node) {
		nodes = append(nodes, tree.Intrinsic("export", 0, tree.Value(name), value))
	}
	var declared []*js.Var
	switch d := s.Decl.(type) {
	case *js.VarDecl:
		nodes = append(nodes, l.declaration(d))
		for _, element := range d.List {
			if name, ok := element.Binding.(*js.Var); ok {
				declared = append(declared, name)
			}
		}
	case *js.FuncDecl:
		nodes, declared = append(nodes, l.statement(d, "")), []*js.Var{d.Name}
	case *js.ClassDecl:
		nodes, declared = append(nodes, l.statement(d, "")), []*js.Var{d.Name}
	case js.IExpr:
		nodes = append(nodes, l.expression(d))
	}
	if s.Default && len(nodes) > 0 {
		return tree.Intrinsic("export", 0, tree.Value("default"), nodes[0])
	}
	for _, name := range slices.DeleteFunc(declared, func(name *js.Var) bool { return name == nil }) {
		export(string(name.Data), local(string(name.Data)))
	}
	for _, alias := range s.List {
		source := cmp.Or(string(alias.Name), string(alias.Binding))
		if s.Module != nil {
			export(string(alias.Binding), tree.Intrinsic("member", 0, l.module(s.Module), tree.Value(source)))
		} else if source != "" {
			export(string(alias.Binding), local(source))
		}
	}
	return tree.Sequence(nodes...)
}
