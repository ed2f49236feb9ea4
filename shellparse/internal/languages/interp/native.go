package interp

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

const (
	maxEscapes   = 4 // of one function, each perhaps with its own variables
	escapedDepth = 3 // how far into containers unknown code is taken to look for functions
)

// A Native is a modelled module, function or object. Any field may be empty.
type Native struct {
	Call     func(c *Call) Value     // nil stands for None
	Get      func(name string) Value // nil for what is not modelled
	Set      func(name string, value Value)
	Index    func(key Value) Value
	Elements func() []Item

	// Inherit returns an attribute for an instance of a class that has this one as its base.
	Inherit func(instance Value, name string) Value

	Kind string // the library's own name for its sort
	Data Value  // what it stands for: it is printed and compared as that
}

// A Call is one call of a Native. No argument has alternatives, though what is inside one may.
type Call struct {
	*Machine
	Args
}

// Function returns a modelled function.
func Function(call func(c *Call) Value) *Native { return &Native{Call: call} }

// Modelled returns the first of the bodies that is not nil as a function. A missing model stays a nil Value.
func Modelled(bodies ...func(c *Call) Value) Value {
	for _, body := range bodies {
		if body != nil {
			return Function(body)
		}
	}
	return nil
}

// Action is the body of a function that returns nothing.
func Action(body func(c *Call)) func(*Call) Value {
	return func(c *Call) Value { body(c); return nil }
}

// Returning returns a function that only gives a value.
func Returning(value Value) *Native { return Function(func(*Call) Value { return value }) }

// Identity returns a function that gives its first argument.
func Identity() *Native { return Function(func(c *Call) Value { return c.Arg(0) }) }

// Partial returns a function whose first arguments are fixed.
func Partial(f Value, fixed Args) *Native {
	return Function(func(c *Call) Value {
		return c.Invoke(f, Args{List: slices.Concat(fixed.List, c.List), Named: slices.Concat(c.Named, fixed.Named), Open: c.Open})
	})
}

// Module returns a value with modelled attributes.
func Module(get func(name string) Value) *Native { return &Native{Get: get} }

// Is returns v if it is a Native of a kind, and otherwise nil.
func Is(v Value, kind string) *Native {
	if native, ok := v.(*Native); ok && native.Kind == kind {
		return native
	}
	return nil
}

// Callable reports whether v is certainly a function.
func Callable(v Value) bool {
	switch v := Alternatives(v)[0].(type) {
	case *Func, *Class:
		return true
	case *Native:
		return v.Call != nil
	}
	return false
}

// Arg returns an argument by its position, unless that is negative, or by a name. It is nil if it was not given.
func (a Args) Arg(position int, names ...string) Value {
	if position >= 0 && position < len(a.List) {
		return a.List[position]
	}
	for _, item := range a.Named {
		if name, ok := item.Key.(string); ok && slices.Contains(names, name) {
			return item.Value
		}
	}
	if a.Open && position >= 0 {
		return Unknown
	}
	return nil
}

// From returns the arguments from a position on.
func (a Args) From(position int) Args {
	a.List = a.List[min(position, len(a.List)):]
	return a
}

// Str returns an argument as text, which is empty if it is null or was not given.
func (c *Call) Str(position int, names ...string) string {
	if arg := c.Arg(position, names...); !IsNone(arg) {
		return c.Text(arg)
	}
	return ""
}

// Flag reports whether a named argument may be true.
func (c *Call) Flag(name string) bool { return c.Truth(c.Arg(-1, name)).MaySucceed() }

// callNative makes one call for each combination of the arguments' alternatives.
func (m *Machine) callNative(callee *Native, args Args) Value {
	call := func(args Args) Value { return m.charge(cmp.Or(callee.Call(&Call{m, args}), None)) }
	hasAlternatives := func(v Value) bool { return len(Alternatives(v)) > 1 }
	values := args.values()
	if !slices.ContainsFunc(values, hasAlternatives) {
		return call(args)
	}
	sets := make([][]Value, len(values))
	for i, v := range values {
		sets[i] = Alternatives(v)
	}
	combinations := engine.Combine(sets)
	return m.Paths(len(combinations), func(i int) Value { return call(args.with(combinations[i])) })
}

// charge counts the work of making a value, and bounds it.
func (m *Machine) charge(v Value) Value {
	switch v := v.(type) {
	case string:
		m.ctx.SpendOn(v)
		return m.ctx.Fit(v)
	case *Object:
		m.ctx.Spend(len(v.initial.items) / itemsPerStep)
	}
	return v
}

// Opaque is a call of code that is not modelled.
func (m *Machine) Opaque(args Args) Value {
	m.opaque = true
	m.Risk()
	for _, v := range args.List {
		m.Escape(v)
	}
	for _, item := range args.Named {
		m.Escape(item.Value)
	}
	return Blur(args.List...)
}

// Escape notes that unknown code has a value, and may call the functions in it with any arguments.
func (m *Machine) Escape(v Value) { m.escape(v, 0) }

func (m *Machine) escape(v Value, depth int) {
	switch v := v.(type) {
	case *alternatives:
		for _, one := range v.of {
			m.escape(one, depth)
		}
	case *Func:
		if m.firstEscapes(v.def) {
			m.AtEnd(v, Args{Open: true})
		}
	case *Native:
		if v.Call != nil && m.firstEscapes(v) {
			m.AtEnd(v, Args{Open: true})
		}
	case *Class:
		if v.hasUnknownBase() && m.firstEscapes(v) {
			m.AtEnd(Function(func(*Call) Value { m.callMethods(v); return nil }), Args{})
		}
	case *Object:
		if items := m.Items(v); depth < escapedDepth && v.class == nil {
			m.ctx.Spend(1 + len(items)/itemsPerStep)
			for _, item := range items {
				m.escape(item.Value, depth+1)
			}
		}
	}
}

func (m *Machine) firstEscapes(what any) bool {
	m.escaped[what]++
	return m.escaped[what] <= maxEscapes
}

// task is a call that will be made later, from the place that asked for it.
func (m *Machine) task(callee Value, args Args) func() {
	type taskOf struct{ site any }
	c, site := m.ctx.AtLine(m.line), taskOf{m.site}
	return func() { m.Within(c.Visit(site), func() { m.Invoke(callee, args) }) }
}

// AtEnd notes a call that may be made at some time. It is evaluated last, when all variables have their values.
func (m *Machine) AtEnd(callee Value, args Args) {
	if m.Continues() {
		m.last = append(m.last, m.task(callee, args))
	}
}

// Later queues a call for when the program next waits.
func (m *Machine) Later(callee Value, args Args) { m.schedule(callee, m.task(callee, args)) }

// Every queues a call that is made again and again, for an unknown time.
func (m *Machine) Every(callee Value, args Args) {
	tick := &tree.Call{Func: tree.Value(Function(func(*Call) Value { return m.Invoke(callee, args) }))}
	ticks := tree.Sequence(tick, &tree.While{Cond: tree.Value(Unknown), Body: tick})
	m.schedule(callee, m.task(Function(func(c *Call) Value { return m.eval(ticks, c.Scope()) }), Args{}))
}

// schedule queues a task. A timer that keeps setting itself becomes a recursion instead, which the engine bounds.
func (m *Machine) schedule(callee Value, task func()) {
	f, defined := callee.(*Func)
	switch {
	case !m.Continues():
	case defined && m.draining > 0 && !m.firstEscapes(f.def):
		m.Isolated(task)
	default:
		m.later = append(m.later, task)
	}
}

// Drain makes the calls that are queued.
func (m *Machine) Drain() {
	m.draining++
	for len(m.later) > 0 && m.Continues() {
		task := m.later[0]
		m.later = m.later[1:]
		m.Isolated(task)
	}
	m.draining--
}
