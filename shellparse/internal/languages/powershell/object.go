package powershell

import (
	"slices"
	"strings"
)

// The kinds of object that have behaviour of their own. Others are named for their .NET type.
const (
	hashtable    = "hashtable"
	customObject = "pscustomobject"
	collection   = "collection" // a list that can grow; it is in the field itemsField
)

// These names cannot be those of properties.
const (
	itemsField = "\x00items"
	addedField = "\x00added"
)

// An object holds the fields it was made with. Later changes are in the session's store, so that a branch can undo them.
type object struct {
	kind   string
	names  []string
	values []value
	text   value // what it becomes in a string, if that is known
	open   bool  // it has properties that are not modelled
}

// record makes an object of names and values in turn.
func record(fields ...value) *object {
	o := &object{kind: customObject}
	for pair := range slices.Chunk(fields, 2) {
		o.add(flat(pair[0]), pair[1])
	}
	return o
}

// openRecord is a record that has further properties, and that becomes text in a string if that is not nil.
func openRecord(text value, fields ...value) *object {
	o := record(fields...)
	o.text = text
	o.open = true
	return o
}

func newCollection(items list) *object {
	return &object{kind: collection, names: []string{itemsField}, values: []value{items}}
}

func (o *object) add(name string, v value) {
	o.names, o.values = append(o.names, name), append(o.values, v)
}

func (o *object) initial(name string) value {
	if at := slices.IndexFunc(o.names, func(n string) bool { return strings.EqualFold(n, name) }); at >= 0 {
		return o.values[at]
	}
	if o.open && name != addedField {
		return unknown
	}
	return nil
}

func (f frame) field(o *object, name string) value {
	f.c.Spend(len(o.names) / 64)
	v := f.present(slot{o, strings.ToLower(name)})
	if blurred, ok := f.store.Get(slot{o, unknown}); ok { // it was set under a name that is not known
		v = either(v, blurred)
	}
	return v
}

func (f frame) setField(o *object, name string, v value) {
	if isUnknown(name) {
		name, v = unknown, blur(v)
	}
	if !f.hasField(o, name) {
		f.store.Set(slot{o, addedField}, bounded(append(slices.Clip(f.items(f.present(slot{o, addedField}))), name)))
	}
	f.store.Set(slot{o, strings.ToLower(name)}, v)
}

func (f frame) fieldNames(o *object) []string {
	names := slices.Clip(o.names)
	for _, name := range leaves(f.items(f.present(slot{o, addedField}))) {
		names = append(names, flat(name))
	}
	f.c.Spend(len(names) / 64)
	return names
}

func (f frame) hasField(o *object, name string) bool {
	return slices.ContainsFunc(f.fieldNames(o), func(n string) bool { return strings.EqualFold(n, name) })
}

// enter counts one more container being looked into, and returns false if they seem to hold one another.
func (f *frame) enter() bool {
	f.containers++
	return f.containers <= 2*maxHeight && (f.containers <= maxHeight/4 || !f.c.Exhausted())
}

// items is what a value gives when it is sent down a pipeline.
func (f frame) items(v value) list {
	switch v := v.(type) {
	case nil:
		return nil
	case list:
		f.c.Spend(len(v) / 64)
		return v
	case *object:
		if v.kind == collection {
			if !f.enter() {
				return list{unknown}
			}
			return f.items(f.field(v, itemsField))
		}
	case oneOf:
		outputs := make([]list, len(v))
		for i, alternative := range v {
			outputs[i] = f.items(alternative)
		}
		return bounded(joinOutputs(outputs))
	}
	return list{v}
}

// singles lists everything that a value may give to a parameter that takes many.
func (f frame) singles(v value) list {
	return slices.DeleteFunc(leaves(f.items(v)), func(v value) bool { return v == nil })
}

func (f frame) strings(v value) []string {
	var texts []string
	for _, single := range f.singles(v) {
		texts = append(texts, flat(single))
	}
	return texts
}
