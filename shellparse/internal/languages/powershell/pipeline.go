package powershell

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func pipelineCmdlets() []cmdlet {
	return []cmdlet{
		{"where-object", "", whereObject},
		{"foreach-object", "process,membername,parallel* begin end argumentlist,args inputobject throttlelimit asjob!", forEachObject},
		{"select-object", "property@ expandproperty excludeproperty first last skip skiplast index unique! wait! inputobject", selectObject},
		{"sort-object", "property@ descending! unique! stable! first,top last,bottom inputobject", sortObject},
		{"get-unique", "asstring! inputobject", func(c cmdletCall) { c.emit(c.distinct(c.input, nil)) }},
		{"get-random", "inputobject,maximum@ minimum count", getRandom},
		{"measure-object", "", func(c cmdletCall) { c.put(openRecord("", nil, "Count", count(c.input))) }},
		{"write-output", "inputobject* noenumerate!", func(c cmdletCall) { c.emit(append(c.objects("inputobject"), interp.Words(c.unbound...)...)) }},
		{"write-host", "object* nonewline! separator foregroundcolor backgroundcolor", func(c cmdletCall) {
			c.show(c.items(c.join(c.objects("object"), " ")))
		}},
		{"out-null,start-sleep,wait-process,write-warning,write-error,write-verbose,write-debug,write-progress", "", func(cmdletCall) {}},
	}
}

func getRandom(c cmdletCall) {
	switch items := c.objects("inputobject"); {
	case !c.piped && len(items) < 2: // a number
		c.put(unknown)
	case c.has("count") || len(c.unbound) > 0:
		c.emit(uncertain(items))
	default:
		c.put(interp.AnyOf(items))
	}
}

// where keeps the items that may pass.
func (f frame) where(items list, test func(item value) engine.Status) list {
	return f.Items(f.Filter(items, func(item value) value { return interp.Bool(test(item)) }))
}

func whereObject(c cmdletCall) {
	operator := ""
	args := slices.DeleteFunc(slices.Clone(c.args), func(arg argument) bool {
		name := strings.ToLower(arg.name)
		comparison, _ := syntax.SplitComparison(name)
		if comparison == "" && name != "is" && name != "isnot" && name != "not" {
			return false
		}
		operator = name
		return true
	})
	b := bind(args, parseParameters("property,filterscript@ value@ inputobject"), parseParameters(commonParameters))
	kept := c.where(c.input, func(item value) engine.Status {
		switch v := c.compute(b.values["property"], item); operator {
		case "":
			return c.truth(v)
		case "not":
			return c.truth(v).Not()
		default:
			return c.truth(c.binary(operator, v, cmp.Or(b.values["value"], interp.None)))
		}
	})
	condition := strings.TrimSpace(strings.Join(c.strings(interp.NewList(inOrder(c.args)...)), " "))
	c.explain(kept, "it may pass the filter { "+condition+" }")
	c.emit(kept)
}

func forEachObject(c cmdletCall) {
	steps := valuesOf(slices.Concat(c.items(c.values["process"]), c.items(c.values["argumentlist"])))
	if len(steps) == 0 {
		return
	}
	if !c.piped {
		c.input = interp.Words(cmp.Or(c.values["inputobject"], interp.None))
	}
	begin, end := c.values["begin"], c.values["end"]
	if is[closure](steps[0]) && len(steps) > 1 {
		if begin, steps = steps[0], steps[1:]; len(steps) > 1 {
			end = steps[len(steps)-1]
		}
	}
	if block, ok := begin.(closure); ok {
		c.apply(block, interp.None)
	}
	c.forEachObject(c.input, steps[0], steps[1:])
	if block, ok := end.(closure); ok {
		c.apply(block, interp.None)
	}
}

// forEachObject runs a block, or reads or calls the member that is named, for each item.
func (f frame) forEachObject(items list, how value, args []value) {
	f.Loop("", items, func(item value) {
		f.ForEach(how, func(how value) value {
			if block, ok := how.(closure); ok {
				f.apply(block, item)
				return nil
			}
			m := methodCall{f, strings.ToLower(f.flat(how)), args, "ForEach-Object " + f.flat(how)}
			if len(args) > 0 || m.ends() || engine.IsListed(m.name, "closemainwindow,delete,trim,tostring,split,tolower,toupper") {
				f.put(m.on(item))
			} else {
				f.put(f.property(item, m.name))
			}
			return nil
		})
	})
}

func selectObject(c cmdletCall) {
	items, properties := c.slice(c.objects("inputobject")), c.leaves(c.items(c.values["property"]))
	if c.has("expandproperty") {
		items = c.flatMap(items, func(item value) value { return c.compute(c.values["expandproperty"], item) })
	} else if len(properties) > 0 && !slices.Contains(properties, "*") {
		items = mapItems(items, func(item value) value { return c.project(item, properties) })
	}
	if c.on("unique") {
		items = c.distinct(items, nil)
	}
	c.emit(items)
}

// slice applies Select-Object's parameters that go by position. One whose number is not known may keep any item.
func (c cmdletCall) slice(items list) list {
	if c.has("index") {
		return c.items(c.index(array(items), array(c.items(c.values["index"]))))
	}
	if c.has("first") && c.has("last") {
		return uncertain(items)
	}
	for _, name := range []string{"skip", "skiplast", "first", "last"} {
		n, known := c.integer(c.values[name])
		cut := firstItems
		if strings.HasPrefix(name, "skip") {
			cut = c.skipItems
		}
		switch {
		case !c.has(name):
		case !known:
			items = uncertain(items)
		case strings.HasSuffix(name, "last") || name == "skip" && c.has("last"):
			items = interp.Reversed(cut(interp.Reversed(items), n))
		default:
			items = cut(items, n)
		}
	}
	return items
}

func (f frame) project(source value, properties []value) value {
	if isUnknown(source) {
		return source
	}
	var fields list
	for _, property := range properties {
		name, how := f.flat(property), property
		if table := hashtable(property); table != nil { // @{Name = ...; Expression = ...}, whose keys may be cut short
			for _, entry := range f.Items(table) {
				if strings.HasPrefix("expression", strings.ToLower(f.Text(entry.Key))) {
					how = entry.Value
				} else {
					name = f.flat(entry.Value)
				}
			}
		}
		if strings.ContainsAny(name, "*?") {
			fields = slices.Insert(fields, 0, item{Key: unknown, Value: unknown, Many: true})
		}
		fields = append(fields, item{Key: name, Value: f.compute(how, source)})
	}
	return interp.NewObject(tree.Record, fields)
}

// sortObject orders by the items themselves or by one property. With more, any order is possible.
func sortObject(c cmdletCall) {
	properties := c.leaves(c.items(c.values["property"]))
	property := append(properties, nil)[0]
	items := c.Sorted(c.input, func(item value) value {
		switch key := c.keyOf(item, property).(type) {
		case float64:
			return key
		case time.Time:
			return float64(key.UnixMicro())
		case string, tree.Null:
			return strings.ToLower(c.Text(key))
		}
		return unknown
	})
	if len(properties) > 1 || len(c.unbound) > 0 {
		items = uncertain(items)
	}
	if c.on("descending") {
		items = interp.Reversed(items)
	}
	if c.on("unique") {
		items = c.distinct(items, property)
	}
	c.emit(c.slice(items))
}

// keyOf is an item's property or, if that is nil, the item itself.
func (f frame) keyOf(item, property value) value {
	if property == nil {
		return item
	}
	return f.compute(property, item)
}

// distinct drops an item whose key is that of an earlier one that is certainly there.
func (f frame) distinct(items list, property value) (kept list) {
	seen := map[string]bool{}
	for _, item := range items {
		key := f.keyOf(item.Value, property)
		identity := f.flat(key)
		if slices.ContainsFunc(f.leaves(f.items(key)), is[process]) {
			identity = unknown
		}
		if !seen[identity] {
			kept = append(kept, item)
			seen[identity] = engine.Known(identity) && item.Present() == engine.Success
		}
	}
	return kept
}
