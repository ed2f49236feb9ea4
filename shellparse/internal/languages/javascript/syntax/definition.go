package syntax

import (
	"github.com/tdewolff/parse/v2/js"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func (l *lowerer) definition(expression js.IExpr) tree.Node {
	switch e := expression.(type) {
	case *js.ArrowFunc:
		f := l.function(e.Params, e.Body.List, e.Async)
		f.Lexical = true
		return f
	case *js.FuncDecl:
		f := l.function(e.Params, e.Body.List, e.Async)
		f.Generator = e.Generator
		if e.Name == nil {
			return f
		}
		f.Name = string(e.Name.Data)
		if e.Name.Decl == js.ExprDecl { // its name is visible inside it alone
			return &tree.Block{Scoped: true, List: []tree.Node{tree.Store(local(f.Name), f)}}
		}
		return f
	case *js.MethodDecl:
		f := l.function(e.Params, e.Body.List, e.Async)
		f.Name, f.Generator, f.Getter = l.elementName(e.Name), e.Generator, e.Get
		return f
	case *js.ClassDecl:
		return l.class(e)
	}
	return tree.Value(engine.Unknown)
}

// function lowers one whose call is evaluated to its end. What an async one throws is a rejection, which its caller survives.
func (l *lowerer) function(params js.Params, body []js.IStmt, async bool) *tree.Func {
	f := &tree.Func{}
	for _, param := range params.List {
		f.Params = append(f.Params, tree.Param{Target: l.binding(param.Binding, tree.InBlock), Default: l.expression(param.Default)})
	}
	if params.Rest != nil {
		f.Params = append(f.Params, tree.Param{Target: l.binding(params.Rest, tree.InBlock), Rest: true})
	}
	if f.Body = l.block(body, false); async {
		reason := local("%reason")
		f.Body = &tree.Try{Body: f.Body, Handlers: []tree.Handler{{Target: reason, Body: &tree.Return{X: tree.Intrinsic("rejected", 0, reason)}}}}
	}
	return f
}

func (l *lowerer) elementName(name js.ClassElementName) string {
	if name.Private != nil {
		return string(name.Private.Data)
	}
	return l.text(name.Literal.Data)
}

func (l *lowerer) class(e *js.ClassDecl) tree.Node {
	class := &tree.Class{}
	if e.Extends != nil {
		class.Bases = []tree.Node{l.expression(e.Extends)}
	}
	var members, fields []tree.Node
	for _, element := range e.List {
		switch {
		case element.StaticBlock != nil:
			members = append(members, l.optionalBlock(element.StaticBlock))
		case element.Method != nil:
			if !element.Method.Set {
				members = append(members, tree.Store(local(l.elementName(element.Method.Name)), l.expression(element.Method)))
			}
		case element.Static:
			members = append(members, tree.Store(local(l.elementName(element.Name)), l.expression(element.Init)))
		default:
			fields = append(fields, tree.Store(&tree.Attr{X: &tree.Name{ID: "this"}, Name: l.elementName(element.Name)}, l.expression(element.Init)))
		}
	}
	class.Body = tree.Sequence(append(members, tree.Store(local("%fields"), &tree.Func{Body: tree.Sequence(fields...)}))...)
	return class
}
