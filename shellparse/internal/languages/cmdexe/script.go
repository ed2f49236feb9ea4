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

// stepsPerLine is what expanding and parsing a line costs, in statements.
const stepsPerLine = 4

type script struct {
	source engine.Source
	lines  []string
	labels map[string][]int
	loops  []span // apart from each other, and in order
}

// A span is the lines from a label to the last goto that may lead back to it.
type span struct{ first, last int }

func scriptOf(c engine.Context, source engine.Source) *script {
	s, _ := engine.Parsed(c, source, func() (*script, error) {
		s := &script{source: source, lines: winsys.Lines(source.Text), labels: map[string][]int{}}
		for i, line := range s.lines {
			s.noteJumps(i, line)
		}
		return s, nil
	})
	return s
}

func (s *script) noteJumps(at int, line string) {
	if rest, isLabel := strings.CutPrefix(strings.TrimLeft(line, separators+"@"), ":"); isLabel {
		s.labels[labelName(rest)] = append(s.labels[labelName(rest)], at)
		return
	}
	for _, target := range strings.Split(strings.ToLower(line), "goto")[1:] {
		name := strings.TrimRight(labelName(strings.TrimLeft(target, separators+":")), ")")
		switch {
		case len(s.labels[name]) > 0:
			s.addLoop(s.labels[name][0], at)
		case len(s.labels) > 0 && strings.ContainsAny(name, "%!"):
			s.addLoop(0, at)
		}
	}
}

func (s *script) addLoop(first, last int) {
	for len(s.loops) > 0 && s.loops[len(s.loops)-1].last >= first {
		first = min(first, s.loops[len(s.loops)-1].first)
		s.loops = s.loops[:len(s.loops)-1]
	}
	s.loops = append(s.loops, span{first, last})
}

func labelName(text string) string {
	name, _ := cutWord(strings.TrimLeft(text, separators), separators+":+&")
	return strings.ToLower(name)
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
		f.continueAt(result.next)
	})
}

func (s *script) labelsIn(lines span) []int {
	all := slices.Concat(slices.Collect(maps.Values(s.labels))...)
	slices.Sort(all)
	return slices.DeleteFunc(all, func(line int) bool { return line < lines.first || line > lines.last })
}

// findLabel returns the lines that a label may mean: the next of its name, or else the first.
func (f frame) findLabel(text string) (lines []int) {
	s, name := f.run.script, labelName(strings.TrimPrefix(strings.TrimLeft(text, separators), ":"))
	if !engine.Known(name) {
		return s.labelsIn(span{0, len(s.lines)})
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
	f.branch(len(lines), func(i int) { f.continueAt(lines[i]) })
}

func (f frame) callLabel(text string) {
	args, s := fields(text), f.run.script
	lines := f.findLabel(args[0])
	if len(lines) == 0 {
		f.status = engine.Undecided
		return
	}
	f.branch(len(lines), func(i int) {
		callee := engine.Callee[string]{Body: &s.lines[lines[i]], Name: args[0], Args: args[1:], Same: engine.Equal[string], State: &f.paths}
		callee.Vague = !engine.AllKnown(args)
		c, given, skipped := engine.Admit(f.c.Via("call "+args[0]), callee)
		c, ok := c.Nested()
		if skipped != "" || !ok {
			f.status = engine.Undecided
			return
		}
		inner := f
		inner.c = c
		inner.runScript(s, lines[i], append([]string{f.run.args[0]}, given...))
	})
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
	source := engine.Source{Dialect: model.Cmd, Name: file, Args: fields(f.c.Own(arguments))}
	scripts, _ := engine.Gather(func(keep engine.Language) engine.Result { return c.Include(source, file, keep) })
	if len(scripts) == 0 {
		f.status = engine.Undecided
		return
	}
	f.branch(len(scripts), func(i int) {
		inner, s := f, scripts[i]
		inner.c = s.Context
		inner.c.Env = f.c.Env
		inner.runScript(scriptOf(c, s.Source), 0, append([]string{s.Path}, s.Args...))
	})
}
