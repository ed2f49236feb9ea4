package cmdexe

import (
	"slices"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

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
	run.loop, run.line = nil, lines.last
	f.continueAt(lines.last + 1)
}
