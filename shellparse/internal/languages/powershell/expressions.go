package powershell

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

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

func (f frame) binary(operator string, left, right value) value {
	switch comparison, caseSensitive := syntax.SplitComparison(operator); {
	case comparison != "":
		return f.comparison(comparison, caseSensitive, left, right)
	case operator == "not":
		return boolean(f.truth(left).Not())
	case operator == "fields":
		return f.eachText(left, func(s string) value { return array(f.items(interp.Fields(s, -1))) })
	case operator == "and":
		return boolean(f.truth(left).AllOf(f.truth(right)))
	case operator == "or":
		return boolean(f.truth(left).AnyOf(f.truth(right)))
	case operator == "is" || operator == "isnot" || operator == "xor":
		return boolean(engine.Undecided)
	case operator == "join":
		return interp.Map(f.text(right), func(separator value) value { return f.join(f.items(left), f.Text(separator)) })
	case operator == "+" && isArray(left): // with one list for all that the right side may be
		return array(slices.Concat(f.items(left), f.items(right)))
	}
	return interp.MapBoth(left, right, func(left, right value) value { return f.operate(operator, left, right) })
}

func (f frame) operate(operator string, left, right value) value {
	end, isTime := left.(time.Time)
	start, fromTime := right.(time.Time)
	switch {
	case left == interp.None && (operator == "??" || operator == "+"):
		return right
	case operator == "??" && isUnknown(left):
		return interp.Join(left, right)
	case operator == "??":
		return left
	case operator == "[]":
		return f.index(left, right)
	case operator == "as":
		return f.cast(string(f.typeOf(right)), left)
	case operator == "f":
		return f.eachText(left, func(template string) value { return f.format(template, f.items(right)) })
	case operator == "+" && isArray(left):
		return f.binary(operator, left, right)
	case operator == "+" && is[string](left):
		return f.Concat(left, f.text(right))
	case operator == "-" && isTime && fromTime:
		d := end.Sub(start)
		return openRecord("", nil, "TotalSeconds", d.Seconds(), "TotalMinutes", d.Minutes(), "TotalHours", d.Hours(), "TotalDays", d.Hours()/24)
	}
	a, leftOK := f.number(left)
	b, rightOK := f.number(right)
	switch result, ok := interp.Arithmetic(strings.Replace(operator, "%", "rem", 1), a, b); {
	case !leftOK || !rightOK || is[string](left) && operator == "*":
	case operator == "..":
		step := math.Copysign(1, b-a)
		return interp.RangeOf(interp.MaxItems, a, b+step, step)
	case ok:
		return result
	}
	return f.blur(left, right)
}

func (f frame) typeOf(v value) typeName {
	if name, ok := v.(typeName); ok {
		return name
	}
	return shortTypeName(f.flat(v))
}

// format is the -f operator. An item with a width or a format of its own is unknown.
func (f frame) format(template string, args list) value {
	return f.FormatFields(template, func(field string) value {
		if at, err := strconv.Atoi(field); err == nil {
			return f.text(f.itemAt(args, at))
		}
		return f.blur(array(args))
	})
}
