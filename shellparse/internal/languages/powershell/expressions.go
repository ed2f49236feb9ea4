package powershell

import (
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func (f frame) expression(node syntax.Node) value {
	switch e := node.(type) {
	case *syntax.Variable:
		return f.variable(e.Name)
	case *syntax.Group:
		return f.group(e)
	case *syntax.Block:
		return closure{e, f.Context().Home()}
	case *syntax.Type:
		if e.Operand == nil {
			return shortTypeName(e.Name)
		}
		if variable, ok := e.Operand.(*syntax.Variable); ok && e.Name == "ref" {
			return f.slotOf(variable.Name)
		}
		return f.cast(e.Name, f.eval(e.Operand))
	case *syntax.Binary:
		return f.evalBinary(e)
	case *syntax.Member:
		return f.member(e)
	}
	return nil
}

// group is the output of statements, though between plain parentheses an assignment or an expression has its own value.
func (f frame) group(g *syntax.Group) (v value) {
	p, isPipeline := g.Body.(*syntax.Pipeline)
	switch {
	case is[*syntax.Assign](g.Body):
		return f.eval(g.Body)
	case isPipeline && len(p.Stages) == 1 && p.Stages[0].Value != nil && p.Stages[0].Redirects == nil:
		f.inPipeline(p, func() { v = f.eval(p.Stages[0].Value) })
		return v
	}
	output := f.capture(func() { f.eval(g.Body) })
	if g.Kind == '@' {
		return array(output)
	}
	return collapse(output)
}

func (f frame) evalBinary(e *syntax.Binary) value {
	left, needsRight := f.eval(e.Left), engine.Success
	switch e.Operator {
	case "and":
		needsRight = f.truth(left)
	case "or":
		needsRight = f.truth(left).Not()
	case "??":
		needsRight = f.Equal(left, interp.None)
	}
	// A branch would blur $Matches for the code that runs only if both sides did. Only $( ) needs one, since it may jump.
	if g, ok := e.Right.(*syntax.Group); needsRight == engine.Undecided && (!ok || g.Kind != '$') {
		needsRight = engine.Success
	}
	right := interp.None
	f.When(needsRight, func() { right = f.eval(e.Right) })
	return f.binary(e.Operator, left, right)
}

func (f frame) index(target, index value) value {
	if isArray(index) {
		return array(f.flatMap(f.flatten(f.items(index)), func(index value) value { return interp.MapBoth(target, index, f.index) }))
	}
	if o, ok := target.(*object); ok && (o.Kind == tree.Dict || o.Tag == "groups") {
		if isUnknown(index) {
			return interp.Blur(index)
		}
		return f.field(o, index)
	}
	items := f.items(target)
	if is[string](target) {
		items = f.Elements(target)
	}
	if at, ok := f.integer(index); ok {
		return f.itemAt(items, at)
	}
	return interp.Join(interp.AnyOf(items), interp.None)
}
