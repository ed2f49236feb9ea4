package syntax

import (
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func (l *lowerer) expression(expression js.IExpr) tree.Node {
	switch e := expression.(type) {
	case nil:
		return nil
	case *js.Var:
		if strings.Contains(string(e.Data), unknownName) {
			return tree.Value(l.mark)
		}
		return &tree.Name{ID: string(e.Data), Bind: tree.Existing}
	case *js.LiteralExpr:
		return l.literal(*e)
	case *js.VarDecl:
		return l.declaration(e)
	case *js.GroupExpr:
		return l.expression(e.X)
	case *js.CommaExpr:
		block := &tree.Block{}
		for _, item := range e.List {
			block.List = append(block.List, l.expression(item))
		}
		return block
	case *js.ArrayExpr:
		return l.array(e, l.expression)
	case *js.ObjectExpr:
		return l.object(e, l.expression)
	case *js.TemplateExpr:
		return l.template(e)
	case *js.DotExpr:
		return &tree.Attr{X: l.expression(e.X), Name: l.memberName(e.Y)}
	case *js.IndexExpr:
		return &tree.Index{X: l.expression(e.X), Key: l.expression(e.Y)}
	case *js.CallExpr:
		return l.call(e.X, e.Args.List, e.Optional)
	case *js.NewExpr:
		var args []js.Arg
		if e.Args != nil {
			args = e.Args.List
		}
		call := l.call(e.X, args, false)
		call.Func = tree.Intrinsic("constructor", 0, call.Func)
		return call
	case *js.UnaryExpr:
		return l.unary(e)
	case *js.BinaryExpr:
		return l.binary(e)
	case *js.CondExpr:
		return &tree.If{Cond: l.expression(e.Cond), Then: l.expression(e.X), Else: l.expression(e.Y)}
	case *js.YieldExpr:
		if e.Generator {
			return &tree.Yield{X: &tree.Spread{X: l.expression(e.X)}}
		}
		return &tree.Yield{X: l.expression(e.X)}
	case *js.ImportMetaExpr:
		return &tree.Name{ID: "%meta"}
	}
	return l.definition(expression)
}

func (l *lowerer) memberName(name js.IExpr) string {
	switch name := name.(type) {
	case *js.Var:
		return string(name.Data)
	case js.LiteralExpr:
		l.locate(name.Data)
		return l.text(name.Data)
	}
	return engine.Unknown
}

func (l *lowerer) literal(e js.LiteralExpr) tree.Node {
	l.locate(e.Data)
	switch text := string(e.Data); {
	case e.TokenType == js.StringToken:
		return tree.Value(l.text(e.Data))
	case js.IsNumeric(e.TokenType):
		return tree.Number(strings.TrimSuffix(text, "n"))
	case e.TokenType == js.RegExpToken:
		end := strings.LastIndexByte(text, '/')
		return tree.Intrinsic("regexp", 0, tree.Value(l.restore(text[1:max(end, 1)])), tree.Value(text[end+1:]))
	case text == "true" || text == "false":
		return tree.Value(text == "true")
	case text == "null":
		return tree.None()
	case text == "import" || text == "super":
		return &tree.Name{ID: "%" + text}
	case text == "this":
		return &tree.Name{ID: text}
	}
	return tree.Value(engine.Unknown)
}

func (l *lowerer) restore(text string) string { return strings.ReplaceAll(text, unknownName, l.mark) }

// text is the value of a string literal, or a bare name.
func (l *lowerer) text(literal []byte) string {
	if len(literal) < 2 || literal[0] != '"' && literal[0] != '\'' {
		return string(literal)
	}
	return l.unescape(string(literal[1 : len(literal)-1]))
}

func (l *lowerer) unescape(body string) string {
	var out strings.Builder
	for {
		before, after, _ := strings.Cut(body, `\`)
		if out.WriteString(before); after == "" {
			return l.restore(out.String())
		}
		char, rest := strings.TrimPrefix(after[:1], "\n"), after[1:]
		if strings.HasPrefix(after, "u{") {
			char = engine.Unknown
		} else if strings.Contains("bfnrtvxu0", after[:1]) {
			char, rest = engine.CutEscape(after)
		}
		out.WriteString(char)
		body = rest
	}
}

func (l *lowerer) template(e *js.TemplateExpr) tree.Node {
	var texts, values, parts []tree.Node
	add := func(piece []byte, closing int) {
		l.locate(piece)
		text := tree.Value(l.unescape(string(piece[1:max(1, len(piece)-closing)])))
		texts, parts = append(texts, text), append(parts, text)
	}
	for _, part := range e.List {
		add(part.Value, len("${"))
		value := l.expression(part.Expr)
		values, parts = append(values, value), append(parts, value)
	}
	if add(e.Tail, len("`")); e.Tag == nil {
		return &tree.Template{Parts: parts}
	}
	return &tree.Call{Line: l.line, Func: l.expression(e.Tag), Args: append([]tree.Node{&tree.List{Kind: tree.Tuple, Items: texts}}, values...)}
}

func (l *lowerer) array(e *js.ArrayExpr, lower func(js.IExpr) tree.Node) tree.Node {
	list := &tree.List{}
	for _, element := range e.List {
		item := lower(element.Value)
		if element.Spread {
			item = &tree.Spread{X: item}
		}
		list.Items = append(list.Items, item)
	}
	return list
}

func (l *lowerer) object(e *js.ObjectExpr, lower func(js.IExpr) tree.Node) tree.Node {
	record := &tree.List{Kind: tree.Record}
	for _, property := range e.List {
		value, name := lower(property.Value), property.Name
		if method, ok := property.Value.(*js.MethodDecl); ok {
			name = &method.Name.PropertyName
		}
		if property.Init != nil {
			value = &tree.Default{Target: value, Value: l.expression(property.Init)}
		}
		if property.Spread {
			record.Items = append(record.Items, &tree.Spread{X: value, Keyed: true})
		} else {
			record.Items = append(record.Items, &tree.Pair{Key: l.key(name), Value: value})
		}
	}
	return record
}

func (l *lowerer) key(name *js.PropertyName) tree.Node {
	switch {
	case name == nil:
		return tree.Value(engine.Unknown)
	case name.Computed != nil:
		return l.expression(name.Computed)
	}
	return tree.Value(l.text(name.Literal.Data))
}

func (l *lowerer) call(callee js.IExpr, args []js.Arg, optional bool) *tree.Call {
	call := &tree.Call{Func: l.expression(callee), Optional: optional}
	_, located := callee.(*js.DotExpr)
	call.Line = l.line
	for i, arg := range args {
		value := l.expression(arg.Value)
		if arg.Rest {
			value = &tree.Spread{X: value}
		}
		if call.Args = append(call.Args, value); i == 0 && !located {
			call.Line = l.line
		}
	}
	return call
}

// target lowers the left side of an assignment.
func (l *lowerer) target(expression js.IExpr) tree.Node {
	switch e := expression.(type) {
	case *js.Var:
		l.assigned[string(e.Data)]++
	case *js.ArrayExpr:
		return l.array(e, l.target)
	case *js.ObjectExpr:
		return l.object(e, l.target)
	case *js.BinaryExpr:
		return &tree.Default{Target: l.target(e.X), Value: l.expression(e.Y)}
	}
	return l.expression(expression)
}

func (l *lowerer) unary(e *js.UnaryExpr) tree.Node {
	switch e.Op {
	case js.PreIncrToken, js.PreDecrToken, js.PostIncrToken, js.PostDecrToken:
		return tree.Step(l.target(e.X), e.Op.String(), e.Op == js.PostIncrToken || e.Op == js.PostDecrToken)
	}
	operand := l.expression(e.X)
	switch e.Op {
	case js.NotToken:
		return &tree.Not{X: operand}
	case js.NegToken:
		return &tree.Binary{Op: "-", X: tree.Value(0.0), Y: operand}
	case js.BitNotToken:
		return &tree.Binary{Op: "-", X: tree.Value(-1.0), Y: operand}
	case js.PosToken:
		return &tree.Binary{Op: "-", X: operand, Y: tree.Value(0.0)}
	case js.AwaitToken:
		return tree.Intrinsic("await", 0, operand)
	case js.TypeofToken:
		return tree.Intrinsic("typeof", 0, operand)
	case js.DeleteToken:
		if attr, ok := operand.(*tree.Attr); ok {
			return tree.Intrinsic("delete", 0, attr.X, tree.Value(attr.Name))
		} else if index, ok := operand.(*tree.Index); ok {
			return tree.Intrinsic("delete", 0, index.X, index.Key)
		}
	}
	return tree.Sequence(operand, tree.None())
}

func (l *lowerer) binary(e *js.BinaryExpr) tree.Node {
	op := string(e.Op.Bytes())
	switch applied, assigns := strings.CutSuffix(op, "="); {
	case op == "=":
		return tree.Store(l.target(e.X), l.expression(e.Y))
	case assigns && !engine.IsListed(op, "==,===,!=,!==,<=,>="):
		target := l.target(e.X)
		return tree.Store(target, tree.Operation(applied, target, l.expression(e.Y)))
	}
	return tree.Operation(op, l.expression(e.X), l.expression(e.Y))
}
