package interp

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

const (
	maxCallDepth = 96

	maxRecursion         = 24 // of one function, while every branch is decided
	maxDoubtfulRecursion = 2

	// tiredCalls is how often a function is still called once the budget is gone. The last call stands for all others.
	tiredCalls = 3

	// inertWork is how many calls and rounds are followed in a program on disk that can at most write files.
	inertWork = 512
)

// calls is the state of the call stack.
type calls struct {
	frame           *frame
	callDepth       int
	allowance       engine.Allowance  // of a program on disk
	tiredUses       map[tree.Node]int // of functions and loops
	work            int               // calls and rounds of loops, in a program on disk
	inert           bool              // that program has run long, and cannot reach an effect
	classes         []*Class
	escaped         map[any]int
	tasks, draining int
}

type frame struct {
	caller  *frame
	def     *tree.Func
	args    []Value
	returns *target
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
	if body := s.function(); body.class != nil {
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
	return m.Invoke(callee, args)
}

// Spread adds items as positional arguments.
func (a *Args) Spread(items []Item) {
	for _, item := range items[:min(len(items), max(0, maxItems-len(a.List)))] {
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

// Call calls a value with positional arguments.
func (m *Machine) Call(callee Value, args ...Value) Value { return m.Invoke(callee, Args{List: args}) }

// Invoke calls a value.
func (m *Machine) Invoke(callee Value, args Args) Value {
	if m.dead || m.nesting >= maxNesting {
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
			if method := m.FindAttr(callee, "__call__"); method != nil {
				return m.Invoke(method, args)
			}
		case tree.Null:
			m.Risk()
			return None
		}
		return Blur(m.Opaque(args), callee)
	})
}

// tired reports whether it is time to widen calls. One program on disk may not use the whole request's budget.
func (m *Machine) tired() bool {
	if m.Source.Path == "" || !m.ctx.Unread {
		return m.ctx.Exhausted()
	}
	if m.work++; m.work == inertWork {
		m.inert = !m.reachesEffect(m.Source.Path)
	}
	return m.inert || m.allowance.Spent()
}

func (m *Machine) spent(loop engine.Allowance) bool { return loop.Spent() || m.tired() }

func (m *Machine) count(n tree.Node) {
	if m.tiredUses == nil {
		m.tiredUses = map[tree.Node]int{}
	}
	m.tiredUses[n]++
}

// admit decides whether a call is followed, and if so whether with its own arguments.
func (m *Machine) admit(f *Func, args Args) (follow, exactly bool) {
	if m.callDepth >= maxCallDepth {
		return false, false
	}
	if m.tired() {
		if m.count(f.def); m.tiredUses[f.def] >= tiredCalls {
			return m.tiredUses[f.def] == tiredCalls, false
		}
	}
	active, limit := 0, maxRecursion
	for outer := m.frame; outer != nil; outer = outer.caller {
		if outer.def == f.def {
			if active++; outer.returns.openForks < m.openForks && slices.ContainsFunc(args.List, isVague) {
				limit = maxDoubtfulRecursion
			}
			if len(args.Named) == 0 && active >= maxDoubtfulRecursion && slices.Equal(outer.args, args.List) {
				return false, false
			}
		}
	}
	return active <= limit, active < limit
}

func isVague(v Value) bool {
	text, isText := v.(string)
	_, several := v.(*alternatives)
	return several || isText && !engine.Known(text)
}

func (m *Machine) enter(f *Func, args Args) (value Value) {
	if f.receiver != nil && m.lang.ExplicitSelf {
		args.List = append([]Value{f.receiver}, args.List...)
	}
	follow, exactly := m.admit(f, args)
	if !follow {
		m.Risk()
		return Blur(args.List...)
	}
	if !exactly {
		args = Args{Open: true}
		if f.receiver != nil && m.lang.ExplicitSelf {
			args.List = []Value{f.receiver}
		}
	}
	caller, ctx, line := m.frame, m.ctx, m.line
	m.frame = &frame{caller: caller, def: f.def, args: args.List, returns: m.newTarget()}
	if f.def.Name != "" || f.home != ctx.Home() {
		m.ctx = ctx.AtLine(line).Enter("function "+cmp.Or(f.def.Name, "without a name"), f.home)
	}
	m.callDepth++
	value = m.body(f, m.parameters(f, args, ctx))
	m.callDepth--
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
	m.jump(frame.returns, value)
	if value = m.land(frame.returns); f.def.Generator {
		return frame.yields
	}
	return value
}
