package powershell

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
)

func pipelineCmdlet(name string) cmdlet {
	switch name {
	case "where-object":
		return cmdlet{"", whereObject}
	case "foreach-object":
		return cmdlet{"process,membername,parallel* begin end argumentlist,args inputobject throttlelimit asjob!", forEachObject}
	case "select-object":
		return cmdlet{"property@ expandproperty excludeproperty first last skip skiplast index unique! wait! inputobject", selectObject}
	case "sort-object":
		return cmdlet{"property@ descending! unique! stable! first,top last,bottom inputobject", sortObject}
	case "get-unique":
		return cmdlet{"asstring! inputobject", func(c cmdletCall) { c.emit(distinct(c.input, c.input)...) }}
	case "get-random":
		return cmdlet{"inputobject,maximum@ minimum count", getRandom}
	case "measure-object":
		return cmdlet{"", func(c cmdletCall) { c.emit(openRecord(nil, "Count", count(c.input))) }}
	case "write-output":
		return cmdlet{"inputobject* noenumerate!", func(c cmdletCall) { c.emit(slices.Concat(c.objects("inputobject"), c.unbound)...) }}
	case "write-host":
		return cmdlet{"object* nonewline! separator foregroundcolor backgroundcolor", func(c cmdletCall) {
			c.out = c.console
			c.emit(fromText(join(c.objects("object"), " ")))
		}}
	case "out-null", "start-sleep", "wait-process", "write-warning", "write-error", "write-verbose", "write-debug", "write-progress":
		return cmdlet{"", func(cmdletCall) {}}
	}
	return cmdlet{}
}

func getRandom(c cmdletCall) {
	switch items := c.objects("inputobject"); {
	case !c.piped && len(items) < 2: // a number
		c.emit(unknown)
	case c.has("count") || len(c.unbound) > 0:
		c.emit(uncertain(items)...)
	case len(items) > 0:
		c.emit(anyOf(leaves(items)))
	}
}

// where keeps the items that may pass.
func (f frame) where(items list, test func(f frame, item value) engine.Status) list {
	kept := list{}
	f.store.Each(f.c, f.site, len(items), func(c engine.Context, i int, unknown string) {
		f.c = c
		if unknown != "" {
			kept = slices.Concat(kept, uncertain(items[i:]))
			return
		}
		item, _ := unwrap(items[i])
		kept = keep(kept, items[i], test(f, item))
	})
	return kept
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
	kept := c.where(c.input, func(f frame, item value) engine.Status {
		switch v := f.compute(b.values["property"], item); operator {
		case "":
			return truth(v)
		case "not":
			return truth(v).Not()
		default:
			return truth(f.binary(operator, v, b.values["value"]))
		}
	})
	condition := strings.TrimSpace(strings.Join(c.strings(inOrder(c.args)), " "))
	c.explain(kept, "it may pass the filter { "+condition+" }")
	c.emit(kept...)
}

func forEachObject(c cmdletCall) {
	steps, input := slices.Concat(c.items(c.values["process"]), c.items(c.values["argumentlist"])), c.input
	if len(steps) == 0 {
		return
	}
	if !c.piped {
		input = list{c.values["inputobject"]}
	}
	begin, end := c.values["begin"], c.values["end"]
	if _, isBlock := steps[0].(closure); isBlock && len(steps) > 1 {
		if begin, steps = steps[0], steps[1:]; len(steps) > 1 {
			end = steps[len(steps)-1]
		}
	}
	if begin != nil {
		c.forEachObject(list{nil}, begin, nil)
	}
	c.forEachObject(input, steps[0], steps[1:])
	if end != nil {
		c.forEachObject(list{nil}, end, nil)
	}
}

// forEachObject runs a block, or reads or calls the member that is named, for each item.
func (f frame) forEachObject(items list, how value, args list) {
	how, _ = unwrap(how)
	f.forItems(items, func(f frame, item value) {
		f.choose(how, func(f frame, how value) value {
			m := methodCall{f, strings.ToLower(flat(how)), args, "ForEach-Object " + flat(how)}
			if block, ok := how.(closure); ok {
				f.apply(block, item)
			} else if len(args) > 0 || m.ends() || slices.Contains(strings.Fields("closemainwindow delete trim tostring split tolower toupper"), m.name) {
				f.emit(f.items(m.on(item))...)
			} else {
				f.emit(f.items(f.property(item, m.name))...)
			}
			return nil
		})
	})
}

func selectObject(c cmdletCall) {
	items := c.slice(c.objects("inputobject"))
	if c.has("expandproperty") {
		items = c.flatMap(items, func(item value) value { return c.compute(c.values["expandproperty"], item) })
	} else if properties := c.singles(c.values["property"]); len(properties) > 0 && !slices.Contains(c.strings(properties), "*") {
		items = mapItems(items, func(item value) value { return c.project(item, properties) })
	}
	if c.on("unique") {
		items = distinct(items, items)
	}
	c.emit(items...)
}

// slice applies Select-Object's parameters that go by position. One whose number is not known may keep any item.
func (c cmdletCall) slice(items list) list {
	if c.has("index") {
		return c.items(c.index(items, c.items(c.values["index"])))
	}
	if c.has("first") && c.has("last") {
		return uncertain(items)
	}
	for _, name := range []string{"skip", "skiplast", "first", "last"} {
		n, known := integer(c.values[name])
		cut := firstItems
		if strings.HasPrefix(name, "skip") {
			cut = skipItems
		}
		switch {
		case !c.has(name):
		case !known:
			items = uncertain(items)
		case strings.HasSuffix(name, "last") || name == "skip" && c.has("last"):
			items = reversed(cut(reversed(items), n))
		default:
			items = cut(items, n)
		}
	}
	return items
}

func reversed(items list) list {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}

func (f frame) project(item value, properties list) value {
	if isUnknown(item) {
		return item
	}
	projected := record()
	for _, property := range properties {
		name, how := flat(property), property
		if table, ok := property.(*object); ok { // @{Name = ...; Expression = ...}, whose keys may be cut short
			for _, key := range f.fieldNames(table) {
				if strings.HasPrefix("expression", strings.ToLower(key)) {
					how = f.field(table, key)
				} else {
					name = flat(f.field(table, key))
				}
			}
		}
		projected.add(name, f.compute(how, item))
		projected.open = projected.open || strings.ContainsAny(name, "*?")
	}
	return projected
}

// sortObject orders by the items themselves or by one property. With more, any order is possible.
func sortObject(c cmdletCall) {
	type entry struct{ item, key value }
	properties := c.singles(c.values["property"])
	ordered := len(properties) <= 1 && len(c.unbound) == 0
	var entries []entry
	for _, item := range c.input {
		key, _ := unwrap(item)
		if len(properties) > 0 {
			key = c.compute(properties[0], key)
		}
		entries = append(entries, entry{item, key})
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		sign, known := order(a.key, b.key, false)
		ordered = ordered && known
		if c.on("descending") {
			return -sign
		}
		return sign
	})
	var items, keys list
	for _, e := range entries {
		items = append(items, e.item)
		keys = append(keys, e.key)
	}
	if !ordered {
		items = uncertain(items)
	}
	if c.on("unique") {
		items = distinct(items, keys)
	}
	c.emit(c.slice(items)...)
}

// distinct drops an item whose key is that of an earlier one that is certainly there.
func distinct(items, keys list) (kept list) {
	seen := map[string]bool{}
	for i, item := range items {
		key, _ := unwrap(keys[i])
		identity := flat(key)
		if slices.ContainsFunc(leaves(key), is[process]) {
			identity = unknown
		}
		if !seen[identity] {
			kept = append(kept, item)
			seen[identity] = engine.Known(identity) && allCertain(list{item})
		}
	}
	return kept
}
