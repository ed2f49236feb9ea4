package cmdexe

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
)

const (
	// exactVisits is how often a label is reached before the variables that keep changing there widen.
	exactVisits = 32

	// stepsPerLine is what expanding and parsing a line costs, in statements.
	stepsPerLine = 4
)

type script struct {
	source engine.Source
	lines  []string
	labels map[string][]int
}

func newScript(source engine.Source) *script {
	s := &script{source: source, lines: winsys.Lines(source.Text), labels: map[string][]int{}}
	for i, line := range s.lines {
		if rest, isLabel := strings.CutPrefix(strings.TrimLeft(line, separators+"@"), ":"); isLabel {
			s.labels[labelName(rest)] = append(s.labels[labelName(rest)], i)
		}
	}
	return s
}

func labelName(text string) string {
	name, _ := cutWord(strings.TrimLeft(text, separators), separators+":+&")
	return strings.ToLower(name)
}

// An activation is one run of a script or of a subroutine in it.
type activation struct {
	script  *script
	args    []string
	line    int            // where the present statement starts
	waiting map[int]*state // the paths that have jumped to a line
}

func (a *activation) arrive(line int, s *state) {
	if s != nil {
		a.waiting[line] = joinStates(a.waiting[line], s)
	}
}

// runScript follows every path from a line to the end, the earliest line first so that paths meet again.
func (f frame) runScript(s *script, start int, args []string) {
	entry, end := *f.state, len(s.lines)
	f.run, f.items = &activation{script: s, args: args, waiting: map[int]*state{}}, nil
	f.shifted = 0
	f.run.arrive(start, f.state)
	seen, visits, allowance := map[int]*state{}, map[int]int{}, f.c.Allowance()
	for len(f.run.waiting) > 0 {
		line := slices.Min(slices.Collect(maps.Keys(f.run.waiting)))
		if line >= end {
			break
		}
		f.state, f.run.line = f.run.waiting[line], line
		delete(f.run.waiting, line)
		if strings.HasPrefix(strings.TrimLeft(s.lines[line], separators+"@"), ":") {
			if visits[line]++; seen[line] != nil && (visits[line] > exactVisits || allowance.Spent()) {
				f.state = seen[line].widened(f.state)
			}
			if seen[line] != nil && seen[line].equal(f.state) {
				continue
			}
			seen[line] = f.clone()
		}
		f.statement()
	}
	if f.state = f.run.waiting[end]; f.state != nil {
		for f.shifted = entry.shifted; f.saved != nil && f.saved != entry.saved; {
			f.endLocal()
		}
	}
}

// statement reads and runs what starts at the present line.
func (f frame) statement() {
	type parsed struct {
		node
		err  error
		next int
	}
	s := f.run.script
	forAlternatives(f, func(p *picker) (result parsed) {
		result.next = f.run.line
		result.node, result.err = parseStatement(func() (string, int, bool) {
			if f.c.Spend(stepsPerLine); result.next == len(s.lines) {
				return "", 0, false
			}
			result.next++
			return p.percents(s.lines[result.next-1]), result.next, true
		})
		return result
	}, func(result parsed) {
		if result.err == nil {
			f.execute(result.node)
		} else {
			// cmd would stop here. Going on costs nothing if it was this parser that was wrong.
			failed := engine.Source{Dialect: model.Cmd, Text: strings.Join(s.lines[f.run.line:result.next], "\n")}
			f.status = f.c.Unparsed(failed, fmt.Errorf("line %d: %w", f.run.line+1, result.err)).Status
		}
		f.run.arrive(result.next, f.state)
		f.state = nil
	})
}

// findLabel returns the lines that a label may mean: the next of its name, or else the first.
func (f frame) findLabel(text string) (lines []int) {
	s, name := f.run.script, labelName(strings.TrimPrefix(strings.TrimLeft(text, separators), ":"))
	if !engine.Known(name) {
		return slices.Concat(slices.Collect(maps.Values(s.labels))...)
	}
	lines = s.labels[name]
	if at, _ := slices.BinarySearch(lines, f.run.line+1); at < len(lines) {
		return lines[at : at+1]
	}
	return lines[:min(1, len(lines))]
}

func (f frame) goTo(label string) {
	lines := f.findLabel(label)
	if len(lines) == 0 { // :eof, or an error that ends the script
		lines = []int{len(f.run.script.lines)}
	}
	for _, line := range lines {
		f.c.Spend(1 + len(f.variables)/4)
		f.run.arrive(line, f.clone())
	}
	f.state = nil
}

func (f frame) callLabel(text string) {
	args, s := fields(text), f.run.script
	lines := f.findLabel(args[0])
	if f.c.NearNestingLimit() || f.c.Exhausted() {
		lines = slices.DeleteFunc(slices.Clone(lines), func(line int) bool { return f.called[&s.lines[line]] })
		for _, line := range lines {
			f.called[&s.lines[line]] = true
		}
	}
	inner, ok := f.c.Via("call " + args[0]).Nested()
	if len(lines) == 0 || !ok {
		f.status = engine.Undecided
		return
	}
	f.c, args[0] = inner, f.run.args[0]
	f.branch(len(lines), func(i int) { f.runScript(s, lines[i], args) })
}

// findBatch returns the batch file that a command's name means, or "".
func (f frame) findBatch(name string) string {
	c, file := f.context(), slashed(name)
	isBatch := func(file string) bool {
		return strings.HasSuffix(strings.ToLower(file), ".bat") || strings.HasSuffix(strings.ToLower(file), ".cmd")
	}
	for _, candidate := range []string{file, file + ".bat", file + ".cmd"} {
		if isBatch(candidate) && engine.Known(file) && c.Stat(candidate).Exists.MaySucceed() {
			return candidate
		}
	}
	if !strings.Contains(file, "/") && engine.Known(file) && c.Model(c.ProgramName(file)) == nil {
		if found := c.LookPath(file); isBatch(found) {
			return found
		}
	}
	return ""
}

func (f frame) runBatch(file, arguments string) {
	c, ok := f.context().Nested()
	if !ok {
		return
	}
	before := f.state
	var after *state
	source := engine.Source{Dialect: model.Cmd, Name: file, Args: fields(f.c.Own(arguments))}
	ran := false
	c.Include(source, file, func(inner engine.Context, source engine.Source) engine.Result {
		inner.Env = f.c.Env
		f.c, f.state, ran = inner, before.clone(), true
		f.runScript(newScript(source), 0, append([]string{source.Path}, source.Args...))
		after = joinStates(after, f.state)
		return engine.Result{}
	})
	if f.state = after; !ran {
		f.state, before.status = before, engine.Undecided
	}
}

func (f frame) endLocal() {
	if saved := f.saved; saved != nil {
		restored := saved.clone()
		restored.status, restored.shifted = f.status, f.shifted
		f.state = restored
	}
}
