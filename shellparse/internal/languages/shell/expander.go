package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// Bounds on the runs of one expansion, within the budget and past it.
const (
	maxCombinations = 2 * engine.MaxAlternatives
	fewCombinations = 3
)

// An expander expands words to plain strings. Wherever it meets alternatives it
// chooses one, and expandAll runs it again until every combination was tried.
type expander struct {
	*shell
	c engine.Context

	choices   []choice
	used      int                                // how many of them this run has met
	blur      func(alternatives []string) string // gives unknown text in their place, once there were too many
	chosen    []namedBinding
	outputs   map[syntax.Node]engine.Result // each substitution is evaluated once
	lastExit  engine.Status                 // of the last substitution
	failed    bool                          // this run met ${unset:?}
	unmatched bool                          // and a glob without a match, which keeps zsh from running the command
	noGlob    bool
	depth     int // of words and tests
	sums      int // and of arithmetic, which widens where they refuse
}

type choice struct{ taken, count int }

type namedBinding struct {
	name string
	binding
}

// expandAll returns the result of expand for each combination of alternatives, and joins what it assigned.
func expandAll[T any](s *shell, c engine.Context, expand func(*expander) T) []T {
	e, end := &expander{shell: s, c: s.placed(c)}, s.newJunction()
	results := []T{expand(e)}
	for e.blur == nil && !s.vars.Ended() && e.advance() {
		c.Spend(1)
		s.jump(end)
		s.vars.Restart(end.Junction)
		switch {
		case len(results) >= maxCombinations:
			e.blur = func([]string) string { return engine.Unknown }
		case len(results) >= fewCombinations && c.Exhausted():
			e.blur = func(dropped []string) string { return c.Outran("an expansion", dropped...) }
		}
		results = append(results, expand(e))
	}
	s.land(end)
	return results
}

// expand is expandAll for what only assigns.
func (s *shell) expand(c engine.Context, assign func(*expander)) {
	expandAll(s, c, func(e *expander) bool {
		assign(e)
		return true
	})
}

// advance moves to the next combination, as an odometer does.
func (e *expander) advance() bool {
	e.used = 0
	e.chosen = e.chosen[:0]
	e.failed = false
	e.unmatched = false
	for last := len(e.choices) - 1; last >= 0; last-- {
		if e.choices[last].taken++; e.choices[last].taken < e.choices[last].count {
			e.choices = e.choices[:last+1]
			return true
		}
	}
	return false
}

// choose picks one of count alternatives.
func (e *expander) choose(count int) int {
	if count == 1 {
		return 0
	}
	if e.used == len(e.choices) {
		e.choices = append(e.choices, choice{count: count})
	}
	e.used++
	return min(e.choices[e.used-1].taken, count-1)
}

// assume picks an answer to a test, trying both if it is undecided.
func (e *expander) assume(test engine.Status) bool {
	return test == engine.Success || test == engine.Undecided && e.choose(2) == 0
}

func (e *expander) pick(v engine.Value) string {
	if text, single := v.Single(); single {
		return text
	}
	alternatives := v.Alternatives()
	if e.blur != nil {
		return engine.UnknownFrom(v.Flat(), e.blur(alternatives))
	}
	return alternatives[e.choose(len(alternatives))]
}

// binding picks a variable's value, the same one throughout a run.
func (e *expander) binding(name string) binding {
	name = e.dereference(name)
	v := e.get(name)
	switch at := slices.IndexFunc(e.chosen, func(b namedBinding) bool { return b.name == name }); {
	case len(v.bindings) == 1:
		return v.bindings[0]
	case e.blur != nil:
		return scalar(e.pick(v.value()))
	case at >= 0:
		return e.chosen[at].binding
	}
	b := v.bindings[e.choose(len(v.bindings))]
	e.chosen = append(e.chosen, namedBinding{name, b})
	return b
}

// once evaluates a substitution in the first run that meets it.
func (e *expander) once(node syntax.Node, via string, evaluate func(engine.Context) engine.Result) engine.Result {
	result, done := e.outputs[node]
	if !done {
		result = engine.Unmodelled()
		if c, ok := e.c.Nested(); ok {
			result = evaluate(c.Via(via).Captured())
		}
		if e.outputs == nil {
			e.outputs = map[syntax.Node]engine.Result{}
		}
		e.outputs[node] = result
	}
	return result
}

func (e *expander) substitute(node *syntax.CmdSubst) string {
	result := e.once(node, "$(...)", func(c engine.Context) engine.Result {
		if len(node.Stmts) == 1 && node.Stmts[0].Cmd == nil && len(node.Stmts[0].Redirs) == 1 && node.Stmts[0].Redirs[0].Op == syntax.RdrIn {
			content, exists := c.ReadProduct(e.literal(node.Stmts[0].Redirs[0].Word))
			return engine.Result{Out: content, Status: exists}
		}
		return e.subshell(c.ForkInGroup(), node.Stmts)
	})
	e.lastExit = result.Status
	return e.c.Own(strings.TrimRight(strings.ReplaceAll(e.pick(result.Out), "\x00", ""), "\n"))
}

func (e *expander) substituteProcess(node *syntax.ProcSubst) string {
	return e.once(node, "<(...)", func(c engine.Context) engine.Result {
		if node.Op != syntax.CmdOut {
			return engine.Output(c.Pipe(e.subshell(c.ForkInGroup(), node.Stmts).Out))
		}
		path := "/dev/shm/pipe." + c.UniqueName()
		e.readers = append(e.readers, reader{path, node.Stmts})
		return engine.Output(path)
	}).Out.Flat()
}
