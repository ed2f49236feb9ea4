package interp

import (
	"errors"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// A Language is a front end's parser, library and rules.
type Language struct {
	Parse func(source engine.Source) (tree.Node, error)

	// Global returns a built-in name or an intrinsic, or nil.
	Global func(m *Machine, scope *Scope, name string) Value
	// Member returns a method or property of a built-in type, or nil.
	Member func(m *Machine, receiver Value, name string) Value
	// Binary evaluates the operators that are the language's own, and returns nil for the rest.
	Binary func(m *Machine, op string, a, b Value) Value

	// Own evaluates a node that is not the tree's.
	Own func(n tree.Node, scope *Scope) Value

	// EffectWords are parts of names, between spaces, without one of which a file cannot have an effect by itself.
	EffectWords string
	// Imports lists the local files that text seems to import.
	Imports func(m *Machine, text, file string) []string

	NoneText, TrueText, FalseText string
	Constructor                   string

	ExplicitSelf  bool // a method's receiver is its first parameter, and not the variable "this"
	Strict        bool // a missing element throws, and a default argument is evaluated once
	EmptyIsFalse  bool // and containers are compared by content
	LoopsOverKeys bool
	LooseText     bool // "0" is false, and arithmetic reads text as numbers
	AlwaysTrue    bool // zero and empty text are true
	JoinsTuples   bool // lists grow by being copied, so those of two paths become one list and not alternatives
}

// A Machine evaluates one process's program.
type Machine struct {
	Source engine.Source // of the main program

	lang *Language
	ctx  engine.Context
	line int

	heap    engine.Paths[slot, Value, Value]
	initial map[slot]Value // of a library's state
	flow
	calls
	process
	imports
	guesses

	later, last []func()
	memos       map[string]Value
}

// A slot is one changeable place: a variable, an object's content, or a library's own state.
type slot struct {
	owner any
	name  string
}

// Run evaluates a program in c.Self. Since fork(2) returns twice, main may be run again as the child.
func Run(c engine.Context, lang *Language, source engine.Source, main func(*Machine)) engine.Result {
	var result engine.Result
	for generation := 0; ; generation++ {
		m := &Machine{Source: source, lang: lang, ctx: c, initial: map[slot]Value{}, memos: map[string]Value{}}
		m.escaped = map[any]int{}
		m.scanned = map[string]scan{}
		m.generation = generation
		m.heap = engine.NewPaths(c, domain{m})
		if r := m.run(main); generation == 0 {
			result = r
		} else {
			result = result.Or(r)
		}
		if m.forks <= generation || generation == maxGenerations {
			return result
		}
	}
}

func (m *Machine) run(main func(*Machine)) engine.Result {
	m.end = m.heap.Junction()
	m.catcher, m.frame = m.end, &frame{returns: m.end}
	main(m)
	m.Drain()
	status := m.finish()
	m.end = m.heap.Junction()
	m.catcher = m.end
	m.Drain()
	for len(m.last) > 0 {
		task := m.last[0]
		m.last = m.last[1:]
		m.When(engine.Undecided, func() { m.Isolated(task); m.Drain() })
	}
	return m.result(status)
}

func (m *Machine) result(exit Value) engine.Result {
	result := engine.Result{Out: m.CoreText(m.State(m, "output", "")), Status: engine.Undecided}
	if status, ok := AsInt(exit); ok && m.risks == 0 {
		result.Status = engine.Status(status & 0xff)
	}
	if m.opaque && result.Out.Equal(engine.Value{}) {
		result.Out = engine.Text(Unknown)
	}
	return result
}

// Execute parses source and evaluates it in a scope.
func (m *Machine) Execute(source engine.Source, scope *Scope) Value {
	if source.Path != "" && !m.ctx.Typed() && !m.worthReading(source.Path, source.Text) {
		m.skipped = scope
		return m.Opaque(Args{})
	}
	program, err := engine.Parsed(m.ctx, source, func() (tree.Node, error) { return m.lang.Parse(source) })
	if errors.Is(err, tree.ErrTooDeep) && m.ctx.Typed() {
		m.ctx.TooDeep()
	}
	if err != nil {
		m.Context().Unparsed(source, err)
		m.skipped = scope
		return m.Opaque(Args{})
	}
	outer, line := m.frame, m.line
	m.frame = &frame{returns: m.heap.Junction()}
	value := m.heap.Land(m.frame.returns, m.eval(program, scope))
	m.frame, m.line = outer, line
	return value
}

// Eval evaluates text that the program computed, as eval does.
func (m *Machine) Eval(text string, scope *Scope) (value Value) {
	value = Blur(text)
	if IsUnknown(text) {
		m.Context().NeedsToRun(text)
		return m.Opaque(Args{List: []Value{text}})
	}
	m.Context().Via("eval").Inline(engine.Source{Dialect: m.Source.Dialect, Text: text}, func(c engine.Context, source engine.Source) engine.Result {
		m.Within(c.AtLine(0), func() { value = m.Execute(source, scope) })
		return engine.Result{}
	})
	return value
}

// Within evaluates f in another context.
func (m *Machine) Within(c engine.Context, f func()) {
	outer, line := m.ctx, m.line
	m.ctx, m.line = c, c.Line()
	f()
	m.ctx, m.line = outer, line
}

// Visit is Within for a statement of a language's own, which site identifies.
func (m *Machine) Visit(site any, c engine.Context, f func()) {
	outer := m.site
	m.site = site
	m.Within(c.Visit(site), f)
	m.site = outer
}

// State returns what a library stored under a name on the present path, or else initial.
func (m *Machine) State(owner any, name string, initial Value) Value {
	key := slot{owner, name}
	if value, ok := m.heap.Get(key); ok {
		return value
	}
	m.initial[key] = initial
	return initial
}

// SetState stores a value on the present path.
func (m *Machine) SetState(owner any, name string, value Value) {
	m.heap.Set(slot{owner, name}, value)
}

func (m *Machine) present(key slot) Value {
	if value, ok := m.heap.Get(key); ok {
		return value
	}
	if o, ok := key.owner.(*Object); ok && key.name == "" {
		return o.initial
	}
	return m.initial[key]
}

// Once returns the same value for a name on every path, making it the first time.
func (m *Machine) Once(name string, create func() Value) Value {
	value, ok := m.memos[name]
	if !ok {
		value = create()
		m.memos[name] = value
	}
	return value
}

// EvalTree evaluates one part of a program, for a language whose library decides when each part runs.
func (m *Machine) EvalTree(n tree.Node, scope *Scope) Value { return m.eval(n, scope) }

// Consumed notes that a library has taken something from its input, so that the loop around it is not idle.
func (m *Machine) Consumed() { m.consumed++ }
