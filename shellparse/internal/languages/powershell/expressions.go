package powershell

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
)

func (f frame) eval(node syntax.Node) value {
	switch e := node.(type) {
	case string:
		return e
	case *syntax.Text:
		return f.expand(e)
	case *syntax.Number:
		return e.Value
	case *syntax.Variable:
		return f.variable(e.Name)
	case *syntax.Group:
		return f.group(e)
	case *syntax.Array:
		return bounded(f.evalAll(e.Items))
	case *syntax.Hashtable:
		table := &object{kind: hashtable}
		for i, key := range e.Keys {
			table.add(flat(f.eval(key)), f.valueOf(e.Values[i]))
		}
		return table
	case *syntax.Block:
		return closure{e, f.c.Home()}
	case *syntax.Type:
		if e.Operand == nil {
			return shortTypeName(e.Name)
		}
		if variable, ok := e.Operand.(*syntax.Variable); ok && e.Name == "ref" {
			return reference(f.slotOf(variable.Name))
		}
		return f.cast(e.Name, f.eval(e.Operand))
	case *syntax.Unary:
		return f.unary(e)
	case *syntax.Binary:
		return f.evalBinary(e)
	case *syntax.Member:
		return f.member(e)
	case *syntax.Index:
		target, index := f.eval(e.Target), f.eval(e.Index)
		return each(target, func(target value) value {
			return each(index, func(index value) value { return f.index(target, index) })
		})
	}
	return nil
}

func (f frame) evalAll(nodes []syntax.Node) list {
	values := make(list, len(nodes))
	for i, node := range nodes {
		values[i] = f.eval(node)
	}
	return values
}

func (f frame) expand(t *syntax.Text) value {
	var result engine.Value
	for _, part := range t.Parts {
		result = result.Concat(text(f.plain(f.eval(part))))
		result = result.Map(f.c.Fit)
		f.c.SpendOn(result.Alternatives()[0])
	}
	return fromText(result)
}

// plain turns a collection into the list that it holds now.
func (f frame) plain(v value) value {
	if o, ok := v.(*object); ok && o.kind == collection {
		return f.items(o)
	}
	return v
}

func (f frame) group(g *syntax.Group) value {
	if g.Kind == '(' {
		return f.valueOf(g.Body[0])
	}
	output := f.capture(func(f frame) { f.run(g.Body) })
	if g.Kind == '@' {
		return bounded(output)
	}
	return collapse(output)
}

func (f frame) unary(e *syntax.Unary) value {
	v := f.plain(f.eval(e.Operand))
	switch e.Operator {
	case "not":
		return boolean(truth(v).Not())
	case ",":
		return bounded(list{v})
	case "+", "-":
		return f.binary(e.Operator, 0.0, v)
	case "++", "--":
		next := f.binary(e.Operator[:1], v, 1.0)
		if f.assign(e.Operand, next); e.Postfix {
			return v
		}
		return next
	case "split":
		return f.flatMap(v, func(s value) value {
			return eachText(s, func(s string) value { return bounded(listOf(strings.Fields(s))) })
		})
	case "join":
		return f.binary("join", v, "")
	}
	return blur(v)
}

func (f frame) evalBinary(e *syntax.Binary) value {
	left, needsRight := f.eval(e.Left), engine.Success
	switch e.Operator {
	case "and":
		needsRight = truth(left)
	case "or":
		needsRight = truth(left).Not()
	case "??":
		needsRight = f.test("eq", false, nil, left)
	}
	// A branch would blur $Matches for the code that runs only if both sides did. Only $( ) needs one, since it may jump.
	if g, ok := e.Right.(*syntax.Group); needsRight == engine.Undecided && (!ok || g.Kind != '$') {
		needsRight = engine.Success
	}
	var right value
	f.when(needsRight, func(f frame) { right = f.eval(e.Right) }, nil)
	return f.binary(e.Operator, left, right)
}

// flatMap applies a function to each item, and joins the items of the results.
func (f frame) flatMap(v value, apply func(value) value) list {
	var result list
	for _, item := range f.items(v) {
		single, _ := unwrap(item)
		produced := f.items(apply(single))
		if is[maybe](item) {
			produced = uncertain(produced)
		}
		if f.c.Spend(1); len(result) > maxItems {
			break
		}
		result = append(result, produced...)
	}
	return bounded(result)
}

func (f frame) index(target, index value) value {
	if indexes, many := index.(list); many {
		return f.flatMap(indexes, func(index value) value {
			return each(index, func(index value) value { return f.index(target, index) })
		})
	}
	if o, ok := target.(*object); ok && (o.kind == hashtable || o.kind == "groups") {
		if isUnknown(index) {
			return blur(index)
		}
		return f.field(o, flat(index))
	}
	if s, ok := target.(string); ok && engine.Known(s) {
		target = f.cast("char[]", s)
	}
	items := f.items(target)
	if at, ok := integer(index); ok {
		return itemAt(items, at)
	}
	return either(anyOf(leaves(items)), nil)
}

// itemAt counts from the end for a negative index. Among uncertain items it may be any of several.
func itemAt(items list, at int) value {
	var candidates []value
	fromEnd, certainSeen := at < 0, 0
	if fromEnd {
		at = -at - 1
	}
	for i := 0; i < len(items) && certainSeen <= at; i++ {
		item := items[i]
		if fromEnd {
			item = items[len(items)-1-i]
		}
		v, certain := unwrap(item)
		if i >= at || !allCertain(list{item}) || len(candidates) > 0 {
			candidates = append(candidates, v)
		}
		if certain {
			certainSeen++
		}
	}
	if certainSeen <= at {
		candidates = append(candidates, nil)
	}
	return anyOf(candidates)
}

// skipItems drops the first items, as far as it is certain which they are.
func skipItems(items list, n int) list {
	n = max(0, min(n, len(items)))
	if allCertain(items[:n]) {
		return items[n:]
	}
	return uncertain(items)
}

// firstItems keeps the items that may be among the first n.
func firstItems(items list, n int) list {
	var kept list
	for _, item := range items {
		if n <= 0 {
			break
		}
		if allCertain(list{item}) {
			if n--; len(kept) > 0 && !allCertain(kept[len(kept)-1:]) {
				item = maybe{item}
			}
		}
		kept = append(kept, item)
	}
	return kept
}
