package powershell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
	"github.com/guardctl/guardctl/topology"
)

// maxHeight bounds a walk over arrays that hold other arrays, perhaps themselves.
const maxHeight = 8

const unknown = interp.Unknown

type (
	// A value is one of interp's, a time.Time or one of the types below.
	// A string with an unknown part stands for any value at all.
	value = interp.Value
	item  = interp.Item
	list  = []interp.Item
	// An object is a fixed array (a Tuple), a list that can grow (an Array), a hashtable (a Dict) or else a Record.
	// The Tag of a Record is its .NET type, unless it is a custom object.
	object = interp.Object

	// A process is a System.Diagnostics.Process or, with cim, a Win32_Process.
	process struct {
		*topology.Process
		cim bool
	}
	closure struct {
		*syntax.Block
		home engine.Home
	}
	// A typeName is the last part of a .NET type's name, in lower case.
	typeName string
	// A flag is a -Parameter that ended up in $args, and is a parameter again when splatted.
	flag string
)

func is[T any](v value) bool {
	_, ok := v.(T)
	return ok
}

func isUnknown(v value) bool {
	s, ok := v.(string)
	return ok && !engine.Known(s)
}

// blur is the result of a computation that is not modelled. It keeps the origin of unknown inputs.
func (f frame) blur(inputs ...value) string { return interp.Blur(f.leaves(interp.Words(inputs...))...) }

func array(items list) *object { return interp.NewObject(tree.Tuple, items) }

func isArray(v value) bool {
	o, ok := v.(*object)
	return ok && !o.Kind.Keyed()
}

// hashtable returns v if it is one, and otherwise nil.
func hashtable(v value) *object {
	if o, ok := v.(*object); ok && o.Kind == tree.Dict {
		return o
	}
	return nil
}

// openRecord is a record of a type that has further properties, and that becomes text in a string if that is not nil.
func openRecord(kind string, text value, fields ...value) *object {
	entries := list{{Key: unknown, Value: unknown, Many: true}}
	for pair := range slices.Chunk(fields, 2) {
		entries = append(entries, item{Key: pair[0], Value: pair[1]})
	}
	o := interp.NewObject(tree.Record, entries)
	o.Tag = kind
	o.Data = text
	return o
}

// key returns a name as an object spells it, since case does not count.
func (f frame) key(o *object, name value) string {
	wanted := f.flat(name)
	for _, entry := range f.Items(o) {
		if key, _ := entry.Key.(string); strings.EqualFold(key, wanted) {
			return key
		}
	}
	return wanted
}

func (f frame) field(o *object, name value) value {
	v, found := f.Lookup(o, f.key(o, name))
	if found != engine.Success && !isUnknown(v) {
		return interp.Join(v, interp.None)
	}
	return v
}

func (f frame) setField(o *object, name, v value) { f.Put(o, f.key(o, name), cmp.Or(v, interp.None)) }

// items is what a value gives when it is sent down a pipeline. One that is unknown may be any number of items.
func (f frame) items(v value) list {
	isSingle := func(v value) bool { return !isArray(v) && !interp.IsNone(v) }
	if interp.Test(v, func(v value) engine.Status { return engine.StatusOf(isSingle(v)) }) == engine.Success {
		return list{{Value: v, Many: slices.ContainsFunc(interp.Alternatives(v), isUnknown)}}
	}
	return f.Elements(interp.Map(v, func(v value) value {
		if isSingle(v) {
			return array(f.items(v))
		}
		return v
	}))
}

// collapse is the value of a pipeline's output: null, its one item, or an array.
func collapse(output list) value {
	switch {
	case len(output) == 0:
		return interp.None
	case len(output) > 1:
		return array(output)
	case output[0].Maybe:
		return interp.Join(output[0].Value, interp.None)
	}
	return output[0].Value
}

// mapItems applies a function to each item, and keeps what is uncertain so.
func mapItems(items list, apply func(value) value) list {
	return interp.Transform(items, func(i *item) { i.Value = apply(i.Value) })
}

// flatMap applies a function to each item, and joins the items of the results.
func (f frame) flatMap(items list, apply func(value) value) (result list) {
	f.Context().Spend(len(items))
	for i := 0; i < len(items) && len(result) <= interp.MaxItems; i++ {
		result = append(result, sifted(f.items(apply(items[i].Value)), items[i].Present())...)
	}
	return f.Items(array(result))
}

// flatten puts the items of arrays in their place.
func (f frame) flatten(items list) list {
	nests := func(i item) bool { return slices.ContainsFunc(interp.Alternatives(i.Value), isArray) }
	for range maxHeight {
		if !slices.ContainsFunc(items, nests) {
			return items
		}
		items = f.flatMap(items, func(v value) value { return v })
	}
	return f.items(engine.Dropped)
}

// leaves lists every single value, other than null, that items may be or hold.
func (f frame) leaves(items list) (values []value) {
	for _, i := range f.flatten(items) {
		values = append(values, interp.Alternatives(i.Value)...)
	}
	return slices.DeleteFunc(values, interp.IsNone)
}

// strings lists every text that a value may give to a parameter that takes many.
func (f frame) strings(v value) (texts []string) {
	for _, single := range f.leaves(f.items(v)) {
		texts = append(texts, f.flat(single))
	}
	return texts
}

// sure is the truth of something that holds if ok does, and otherwise may.
func sure(ok bool) engine.Status { return engine.StatusOf(ok).AnyOf(engine.Undecided) }

// sifted returns items as a test leaves them: all, none, or each of them perhaps.
func sifted(items list, passes engine.Status) list {
	switch passes {
	case engine.Success:
		return items
	case engine.Undecided:
		return uncertain(items)
	}
	return nil
}

// uncertain returns items of which each may be absent, or somewhere else in the list.
func uncertain(items list) list { return interp.Transform(items, func(i *item) { i.Maybe = true }) }

// itemAt counts from the end for a negative index.
func (f frame) itemAt(items list, at int) value {
	v, found := f.At(items, at)
	if found != engine.Success {
		return interp.Join(v, interp.None)
	}
	return v
}

func (f frame) skipItems(items list, n int) list {
	return f.Elements(f.Slice(array(items), interp.Int(max(n, 0)), nil))
}

// firstItems keeps the items that may be among the first n.
func firstItems(items list, n int) (kept list) {
	for i := 0; i < len(items) && n > 0; i++ {
		kept = append(kept, sifted(items[i:i+1], sure(i == 0 || kept[i-1].Present() == engine.Success))...)
		if items[i].Present() == engine.Success {
			n--
		}
	}
	return kept
}

// count is the length of a list, with an alternative for each that it may have.
func count(items list) (length value) {
	least := 0
	for _, i := range items {
		if i.Many || isUnknown(i.Value) {
			return interp.Blur(i.Value)
		} else if !i.Maybe {
			least++
		}
	}
	for n := least; n <= min(len(items), least+engine.MaxAlternatives); n++ {
		length = interp.Join(length, interp.Int(n))
	}
	return length
}
