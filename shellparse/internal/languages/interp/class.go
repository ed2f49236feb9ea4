package interp

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// maxAncestry bounds how many classes one inherits from.
const maxAncestry = 32

// A Class is one that the program defines.
type Class struct {
	Name     string
	fields   []string
	members  *Scope
	ancestry []Value // itself and its bases, in the order they are searched
}

// A Style is how a function in a class takes its receiver.
type Style uint8

// The styles.
const (
	Method Style = iota
	Static
	OfClass
	Getter
)

// WithStyle returns a copy of a function that binds differently.
func WithStyle(v Value, style Style) Value {
	if f, ok := v.(*Func); ok {
		styled := *f
		styled.style = style
		return &styled
	}
	return v
}

// Bind returns a function with its receiver fixed.
func Bind(v, receiver Value) Value {
	if f, ok := v.(*Func); ok {
		bound := *f
		bound.receiver = receiver
		return &bound
	}
	return v
}

func (m *Machine) class(n *tree.Class, s *Scope) Value {
	class := &Class{Name: n.Name, fields: n.Fields}
	class.members, class.ancestry = &Scope{parent: s, class: class}, []Value{class}
	for _, base := range n.Bases {
		switch base := m.eval(base, s).(type) {
		case *Class:
			class.ancestry, class.fields = append(class.ancestry, base.ancestry...), slices.Concat(base.fields, class.fields)
		default:
			class.ancestry = append(class.ancestry, base)
		}
		class.ancestry = class.ancestry[:min(len(class.ancestry), maxAncestry)]
		class.fields = class.fields[:min(len(class.fields), maxRange)]
	}
	m.eval(n.Body, class.members)
	m.classes = append(m.classes, class)
	return class
}

// Classes lists those that were defined so far.
func (m *Machine) Classes() []*Class { return m.classes }

func (c *Class) hasUnknownBase() bool { return c != nil && slices.ContainsFunc(c.ancestry, IsUnknown) }

// InstanceOf reports whether v is an instance of a class that the program defines.
func InstanceOf(v Value, class *Class) bool {
	o, ok := v.(*Object)
	return ok && o.class != nil && slices.Contains(o.class.ancestry, Value(class))
}

func (m *Machine) inherited(class *Class, name string, receiver Value) Value {
	return m.searchClasses(class.ancestry, name, receiver)
}

func (m *Machine) searchClasses(ancestry []Value, name string, receiver Value) Value {
	for _, ancestor := range ancestry {
		switch ancestor := ancestor.(type) {
		case *Class:
			if member := m.own(ancestor.members, name); member != nil {
				return m.ForEach(member, func(v Value) Value { return m.bind(v, receiver) })
			}
		case *Native:
			if ancestor.Inherit != nil {
				if member := ancestor.Inherit(receiver, name); member != nil {
					return member
				}
			}
		}
	}
	return nil
}

func (m *Machine) bind(member, receiver Value) Value {
	f, ok := member.(*Func)
	instance, _ := receiver.(*Object)
	switch {
	case !ok || f.style == Static || f.receiver != nil:
		return member
	case f.style == OfClass && instance != nil:
		return Bind(f, instance.class)
	case f.style != OfClass && instance == nil && m.lang.ExplicitSelf:
		return member
	case f.style == Getter:
		return m.Call(Bind(f, receiver))
	}
	return Bind(f, receiver)
}

// Super returns what `super` means in a method. Calling it runs the base's constructor.
func (m *Machine) Super(s *Scope) Value {
	class, ok := m.Variable(s, "%class").(*Class)
	if !ok {
		return Unknown
	}
	receiver := m.Variable(s, "this")
	get := func(name string) Value { return m.searchClasses(class.ancestry[1:], name, receiver) }
	return &Native{Get: get, Call: func(c *Call) Value { return m.Invoke(get(m.lang.Constructor), c.Args) }}
}

func (m *Machine) newInstance(class *Class) *Object {
	instance := NewRecord()
	instance.class = class
	for _, ancestor := range slices.Backward(class.ancestry) {
		if ancestor, ok := ancestor.(*Class); ok {
			if initialize := m.own(ancestor.members, "%fields"); initialize != nil {
				m.Call(Bind(initialize, instance))
			}
		}
	}
	return instance
}

func (m *Machine) instantiate(class *Class, args Args) Value {
	instance := m.newInstance(class)
	if destructor := m.inherited(class, "__del__", instance); destructor != nil {
		m.AtEnd(destructor, Args{})
	}
	if constructor := m.inherited(class, m.lang.Constructor, instance); constructor != nil {
		m.Invoke(constructor, args)
		return instance
	}
	for i, name := range class.fields {
		if value := args.Arg(i, name); value != nil {
			m.Put(instance, name, value)
		}
	}
	return instance
}

// callMethods stands for a framework that was given a class derived from one of its own.
func (m *Machine) callMethods(class *Class) {
	instance := m.newInstance(class)
	isSetUp := func(name string) bool { return name == m.lang.Constructor || strings.HasPrefix(name, "setUp") }
	for _, first := range []bool{true, false} {
		for _, name := range class.members.names {
			if _, ok := m.own(class.members, name).(*Func); ok && isSetUp(name) == first {
				m.Isolated(func() { m.Invoke(m.inherited(class, name, instance), Args{Open: true}) })
			}
		}
	}
}

// DeclaredFields lists the fields that the class of an instance declares.
func DeclaredFields(instance Value) []string {
	if o, ok := instance.(*Object); ok && o.class != nil {
		return o.class.fields
	}
	return nil
}
