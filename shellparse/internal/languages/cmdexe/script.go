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
	for _, name := range gotoTargets(line) {
		switch {
		case len(s.labels[name]) > 0:
			s.addLoop(s.labels[name][0], at)
		case len(s.labels) > 0 && strings.ContainsAny(name, "%!"):
			s.addLoop(0, at)
		}
	}
}

func gotoTargets(text string) (names []string) {
	for _, target := range strings.Split(strings.ToLower(text), "goto")[1:] {
		names = append(names, strings.TrimRight(labelName(strings.TrimLeft(target, separators+":")), ")"))
	}
	return names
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
		f.in(c).runScript(s, lines[i], append([]string{f.run.args[0]}, given...))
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
		s := scripts[i]
		s.Env = f.c.Env
		f.in(s.Context).runScript(scriptOf(c, s.Source), 0, append([]string{s.Path}, s.Args...))
	})
}

// An activation is one run of a script or of a subroutine in it. Its lines are evaluated in
// order, so that paths meet again; a goto that leads back starts another round of a loop.
type activation struct {
	script *script
	args   []string
	line   int // where the present statement starts
	level  int // of setlocal, at the call

	ahead stretch
	loop  *stretch  // the round under way, if any
	again *junction // its end, for the paths that go back
}

// A stretch holds the paths that wait at lines still to come.
type stretch struct {
	span
	start   *junction
	waiting map[int]*junction
}

func (f frame) newStretch(lines span) stretch {
	return stretch{lines, f.paths.Junction(), map[int]*junction{}}
}

func (s *stretch) at(line int) *junction {
	if s.waiting[line] == nil {
		s.waiting[line] = s.start.Sibling()
	}
	return s.waiting[line]
}

// continueAt ends the present path, which goes on at a line.
func (f frame) continueAt(line int) {
	switch run := f.run; {
	case run.loop != nil && line > run.line && line <= run.loop.last:
		f.jump(run.loop.at(line))
	case run.loop != nil && line >= run.loop.first && line <= run.line:
		f.setCounter(resumeKey, line)
		f.jump(run.again)
	case line > run.line:
		f.jump(run.ahead.at(line))
	default:
		f.c.GiveUp(model.GapSyntax, "this goto is not followed", run.script.source.Text)
		f.jump(run.ahead.at(run.line + 1))
	}
}

// runScript follows every path from a line to the end.
func (f frame) runScript(s *script, start int, args []string) {
	end := len(s.lines)
	shifted := f.Present(slot{name: shiftedKey})
	f.setCounter(shiftedKey, 0)
	f.items = nil
	f.run = &activation{script: s, args: args, line: -1, level: f.level(), ahead: f.newStretch(span{0, end})}
	f.continueAt(start)
	for line, loops := 0, s.loops; line < end; line++ {
		if len(loops) > 0 && loops[0].first == line {
			f.repeat(loops[0])
			line = loops[0].last
			loops = loops[1:]
		} else {
			f.runLine(&f.run.ahead, line)
		}
	}
	f.land(f.run.ahead.at(end))
	if !f.paths.Ended() && s.source.Path != "" {
		f.endLocal(f.run.level)
		f.paths.Set(slot{name: shiftedKey}, shifted)
	}
}

func (f frame) runLine(s *stretch, line int) {
	if j := s.waiting[line]; j != nil {
		f.land(j)
	}
	if !f.paths.Ended() {
		f.run.line = line
		f.c = f.c.Visit(&f.run.script.lines[line])
		f.statement()
	}
}

// repeat evaluates a loop of gotos, for the paths that wait at any of its lines.
func (f frame) repeat(lines span) {
	run := f.run
	entered := run.ahead.start.Sibling()
	for line := lines.first; line <= lines.last; line++ {
		if j := run.ahead.waiting[line]; j != nil {
			f.land(j)
			f.setCounter(resumeKey, line)
			f.jump(entered)
		}
	}
	f.land(entered)
	round := func(c engine.Context) engine.Status {
		f.c = c
		pass := f.newStretch(lines)
		run.loop, run.again, run.line = &pass, pass.start.Sibling(), lines.first-1
		starts := f.counter(resumeKey)
		if slices.Min(starts) < 0 {
			starts = run.script.labelsIn(lines)
		}
		f.branch(len(starts), func(i int) { f.continueAt(starts[i]) })
		for line := lines.first; line <= lines.last; line++ {
			f.runLine(&pass, line)
		}
		f.land(run.again)
		return engine.Success
	}
	f.paths.Repeat(f.c, engine.Loop{Site: &run.script.lines[lines.last], Endless: true, Round: round})
	// A goto that is a statement of its own lets nothing through to the next line.
	jumpsBack := run.line == lines.last && labelName(strings.TrimLeft(run.script.lines[lines.last], separators+"@")) == "goto"
	run.loop, run.line = nil, lines.last
	exits := run.script.exits(lines, jumpsBack)
	f.branch(len(exits), func(i int) { f.continueAt(exits[i]) })
}

// exits lists where a loop that was cut short may go on: wherever a goto leads out of it, and at the next line.
func (s *script) exits(lines span, jumpsBack bool) []int {
	next := []int{lines.last + 1}
	if jumpsBack {
		next[0] = len(s.lines)
	}
	for _, name := range gotoTargets(strings.Join(s.lines[lines.first:lines.last+1], " ")) {
		next = append(next, s.labels[name]...)
	}
	return slices.DeleteFunc(next, func(line int) bool { return line <= lines.last })
}
