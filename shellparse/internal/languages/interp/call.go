package interp

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// calls is the state of the call stack.
type calls struct {
	frame    *frame
	scope    *Scope // of the call under way
	site     any    // the call under way
	classes  []*Class
	escaped  map[any]int
	draining int
}

type frame struct {
	caller  *frame
	def     *tree.Func
	args    []Value
	returns *junction
	loops   []*loop
	yields  *Object
}

// A Func is a closure.
type Func struct {
	def      *tree.Func
	scope    *Scope
	home     engine.Home
	defaults []Value
	class    *Class
	receiver Value
	style    Style
}

// Name is the name that the function was defined with.
func (f *Func) Name() string { return f.def.Name }

// Args are the arguments of a call.
type Args struct {
	List  []Value
	Named []Item
	Open  bool // there may be more, of which nothing is known
}

func (m *Machine) closure(n *tree.Func, s *Scope) *Func {
	f := &Func{def: n, scope: s, home: m.ctx.Home()}
	if body := s.Function(); body.class != nil {
		f.scope, f.class = body.parent, body.class
	}
	if n.Getter {
		f.style = Getter
	}
	if m.lang.Strict {
		for _, param := range n.Params {
			f.defaults = append(f.defaults, m.eval(param.Default, s))
		}
	}
	return f
}

func (m *Machine) call(n *tree.Call, s *Scope) Value {
	callee := m.eval(n.Func, s)
	if callee == None && n.Optional {
		return None
	}
	var args Args
	for _, arg := range n.Args {
		spread, _ := arg.(*tree.Spread)
		switch pair, named := arg.(*tree.Pair); {
		case named:
			args.Named = append(args.Named, Item{Key: m.eval(pair.Key, s), Value: m.eval(pair.Value, s)})
		case spread != nil && spread.Keyed:
			args.Named = append(args.Named, m.Entries(m.eval(spread.X, s))...)
		case spread != nil:
			args.Spread(m.Elements(m.eval(spread.X, s)))
		default:
			args.List = append(args.List, m.eval(arg, s))
		}
	}
	if n.Line > 0 {
		m.line = n.Line
	}
	defer m.restore(m.ctx)
	site, scope := m.site, m.scope
	m.ctx = m.ctx.Visit(n)
	m.site, m.scope = n, s
	value := m.Invoke(callee, args)
	m.site, m.scope = site, scope
	return value
}

// values lists the positional arguments and then the named ones.
func (a Args) values() []Value {
	values := slices.Clip(a.List)
	for _, item := range a.Named {
		values = append(values, item.Value)
	}
	return values
}

// with is the opposite of values.
func (a Args) with(values []Value) Args {
	a.List = values[:len(values)-len(a.Named)]
	a.Named = slices.Clone(a.Named)
	for i := range a.Named {
		a.Named[i].Value = values[len(a.List)+i]
	}
	return a
}

// Spread adds items as positional arguments.
func (a *Args) Spread(items []Item) {
	for _, item := range items[:min(len(items), max(0, MaxItems-len(a.List)))] {
		a.List, a.Open = append(a.List, item.Value), a.Open || item.Many
	}
}

// Arguments lists those of the innermost function that has a receiver of its own.
func (m *Machine) Arguments() Value {
	for f := m.frame; f != nil && f.def != nil; f = f.caller {
		if !f.def.Lexical {
			return NewList(f.args...)
		}
	}
	return Unknown
}

// Scope is where the present call stands.
func (m *Machine) Scope() *Scope { return cmp.Or(m.scope, NewScope("")) }

// Call calls a value with positional arguments.
func (m *Machine) Call(callee Value, args ...Value) Value { return m.Invoke(callee, Args{List: args}) }

// Invoke calls a value.
func (m *Machine) Invoke(callee Value, args Args) Value {
	if m.heap.Ended() || m.tooDeep() {
		return Unknown
	}
	m.ctx.Spend(1)
	m.nesting++
	defer func() { m.nesting-- }()
	return m.ForEach(callee, func(callee Value) Value {
		switch callee := callee.(type) {
		case *Func:
			return m.enter(callee, args)
		case *Class:
			return m.instantiate(callee, args)
		case *Native:
			if callee.Call != nil {
				return m.callNative(callee, args)
			}
		case *Object:
			if method, ok := m.FindAttr(callee, "__call__").(*Func); ok {
				return m.Invoke(method, args)
			}
		case tree.Null:
			m.Risk()
			return None
		}
		return Blur(m.Opaque(args), callee)
	})
}

// Admit asks the engine how a call of a body is followed, and returns its context and its values, which may be widened.
// If the call is not followed at all, skipped is the unknown text that stands for its result.
func (m *Machine) Admit(body any, name string, values []Value, open bool) (_ engine.Context, widened []Value, skipped string) {
	callee := engine.Callee[Value]{Body: body, Name: name, Args: values, Same: engine.Equal[Value], State: &m.heap}
	callee.Text = func(v Value) string { return m.gist(v, 0) }
	callee.Vague = open || slices.ContainsFunc(values, isVague)
	return engine.Admit(m.ctx.AtLine(m.line), callee)
}

// gist is the text in a value, or in the first items of a list such as a command's words.
func (m *Machine) gist(v Value, depth int) (text string) {
	for _, one := range Alternatives(v) {
		switch one := one.(type) {
		case string:
			text += one + " "
		case *Object:
			items := m.Items(one)
			for i := 0; i < min(len(items), engine.MaxAlternatives) && depth == 0; i++ {
				text += m.gist(items[i].Value, depth+1)
			}
		}
	}
	return text
}

func isVague(v Value) bool {
	text, isText := v.(string)
	_, several := v.(*alternatives)
	return several || isText && !engine.Known(text)
}

func (m *Machine) enter(f *Func, args Args) Value {
	values := append([]Value{f.receiver}, args.values()...)
	c, widened, skipped := m.Admit(f.def, cmp.Or(f.def.Name, "a function"), values, args.Open)
	if skipped != "" {
		m.Risk()
		return Blur(skipped, Blur(args.List...))
	}
	if !slices.Equal(widened, values) {
		args = args.with(widened[1:])
		if f.receiver != nil {
			f = Bind(f, widened[0]).(*Func)
		}
	}
	if f.receiver != nil && m.lang.ExplicitSelf {
		args.List = append([]Value{f.receiver}, args.List...)
	}
	caller, ctx, line := m.frame, m.ctx, m.line
	m.frame = &frame{caller: caller, def: f.def, args: args.List, returns: m.heap.Junction()}
	m.ctx = c
	if f.def.Name != "" || f.home != ctx.Home() {
		m.ctx = c.Enter("function "+cmp.Or(f.def.Name, "without a name"), f.home)
	}
	value := m.body(f, m.parameters(f, args, ctx))
	m.frame, m.ctx, m.line = caller, ctx, line
	return value
}

func (m *Machine) body(f *Func, s *Scope) Value {
	frame := m.frame
	if f.def.Generator {
		frame.yields = Array(nil)
	}
	value := m.eval(f.def.Body, s)
	if !f.def.Valued {
		value = None
	}
	value = m.heap.Land(frame.returns, value)
	if f.def.Generator {
		return frame.yields
	}
	return value
}
