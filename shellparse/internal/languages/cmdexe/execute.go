package cmdexe

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
)

// execute returns whether the node succeeds, which && and || go by. That is not always the errorlevel.
func (f frame) execute(n node) (succeeds engine.Status) {
	f.c.Spend(1)
	if f.paths.Ended() {
		return engine.Undecided
	}
	switch n := n.(type) {
	case *command:
		f.c = f.c.AtLine(n.line).At(model.Cmd, f.run.script.source.Text, 0, 0).At(model.Cmd, n.source, n.start, n.end)
		f.redirected(n.redirects, func(f frame) {
			var results []engine.Status
			forAlternatives(f, func(p *picker) string { return p.late(n.text) }, func(text string) { results = append(results, f.command(text, false)) })
			succeeds = engine.JoinStatuses(results)
		})
	case *block:
		f.redirected(n.redirects, func(f frame) {
			for _, inner := range n.nodes {
				succeeds = f.execute(inner)
			}
		})
	case *chain:
		return f.chain(n)
	case *conditional:
		forAlternatives(f, func(p *picker) engine.Status { return f.test(n, p.late(n.left), p.late(n.right)) }, func(holds engine.Status) {
			f.when(holds, func() { f.execute(n.then) }, func() { f.execute(n.otherwise) })
		})
		return engine.Undecided
	case *loop:
		forAlternatives(f, func(p *picker) string { return p.late(n.set) }, func(set string) { f.loop(n, set) })
		return engine.Undecided
	}
	return succeeds
}

func (f frame) chain(c *chain) engine.Status {
	if c.operator == "|" {
		return f.pipeline(c.nodes)
	}
	succeeds := f.execute(c.nodes[0])
	for _, n := range c.nodes[1:] {
		goesOn, combine, next := succeeds, engine.Status.AllOf, engine.Undecided
		if c.operator == "||" {
			goesOn, combine = succeeds.Not(), engine.Status.AnyOf
		}
		f.when(goesOn, func() { next = f.execute(n) }, nothing)
		succeeds = combine(succeeds, next)
	}
	return succeeds
}

// pipeline runs each stage in a cmd of its own, where nothing that it sets lasts.
func (f frame) pipeline(stages []node) (succeeds engine.Status) {
	stage := f
	for i, n := range stages {
		if stage.out, stage.c.Unread = f.out, f.c.Unread; i < len(stages)-1 {
			stage.out, stage.c = &strings.Builder{}, stage.c.Captured()
		}
		stage.in(stage.c.Alongside()).apart(func(f frame) { succeeds = f.execute(n) })
		if i < len(stages)-1 {
			stage.c = stage.c.WithStdin(engine.Bounded(stage.out.String()))
		}
	}
	f.status = succeeds
	return succeeds
}

// apart runs something in another cmd process.
func (f frame) apart(run func(f frame)) {
	status := f.status
	f.exits = f.paths.Junction()
	outer := f.run
	f.run = &activation{script: outer.script, args: outer.args, line: outer.line, level: f.level()}
	f.run.ahead = stretch{start: f.exits, waiting: map[int]*junction{}}
	run(f)
	for _, j := range f.run.ahead.waiting {
		f.land(j)
	}
	f.land(f.exits)
	f.paths.Restart(f.exits)
	f.status = status
}

func (f frame) redirected(redirects []redirect, run func(f frame)) {
	if len(redirects) == 0 {
		run(f)
		return
	}
	c, p := f.context(), &picker{frame: f}
	var output *redirect
	for _, r := range redirects {
		switch r.target = slashed(p.late(r.target)); {
		case r.operator == "<":
			content, _ := c.ReadFile(r.target)
			f.c = f.c.WithStdin(strings.Join(content.Alternatives(), ""))
		case strings.HasSuffix(r.operator, "&"):
		case r.handle == '1':
			output, f.out, f.c.Unread = &r, &strings.Builder{}, strings.EqualFold(r.target, "nul")
		}
	}
	run(f)
	switch {
	case output == nil || strings.EqualFold(output.target, "nul"):
	case output.operator == ">>":
		c.AppendFile(output.target, engine.Text(f.out.String()))
	default:
		c.WriteFile(output.target, engine.Text(f.out.String()))
	}
}

func (f frame) test(c *conditional, left, right string) engine.Status {
	holds := engine.Undecided
	switch {
	case !engine.Known(left + right):
	case c.operator == "exist":
		holds = winsys.Exists(f.context(), slashed(right))
	case c.operator == "defined":
		holds = f.variable(right).Test(func(s string) engine.Status {
			if !engine.Known(s) {
				return engine.Undecided
			}
			return engine.StatusOf(s != "")
		})
	case c.operator == "errorlevel":
		if level, err := strconv.Atoi(right); err == nil && f.status != engine.Undecided {
			holds = engine.StatusOf(int(f.status) >= level)
		}
	case c.operator != "cmdextversion":
		holds = engine.StatusOf(compare(c, left, right))
	}
	if c.negated {
		return holds.Not()
	}
	return holds
}

func compare(c *conditional, left, right string) bool {
	if c.ignoreCase {
		left, right = strings.ToLower(left), strings.ToLower(right)
	}
	order := cmp.Compare(left, right)
	if a, err := strconv.ParseInt(left, 0, 64); err == nil && c.operator != "==" {
		if b, err := strconv.ParseInt(right, 0, 64); err == nil {
			order = cmp.Compare(a, b)
		}
	}
	return strings.Contains([]string{"neq lss leq", "== equ leq geq", "neq gtr geq"}[order+1], c.operator)
}

// external runs a batch file or a program.
func (f frame) external(text string, called bool) engine.Status {
	name, rest := cutWord(text, separators)
	if program, options, joined := strings.Cut(name, "/"); joined && program != "" && f.c.Model(f.c.ProgramName(program)) != nil && !strings.Contains(options, ".") {
		name, rest = program, " /"+options+rest
	}
	if file := f.findBatch(name); file != "" {
		f.runBatch(file, rest)
		status := f.status
		if !called && f.inBatch() && f.items == nil { // without call, control never comes back
			f.when(engine.Undecided, func() { f.goTo("eof") }, nothing)
		}
		return status
	}
	result := f.context().Run(f.argv(name, rest))
	f.print(strings.Join(result.Out.Alternatives(), ""))
	f.status = result.Status
	return result.Status
}

// argv splits a program's arguments. Another cmd is given what follows /c as it stands.
func (f frame) argv(name, rest string) []string {
	argv := []string{winsys.WithoutShim(f.c, slashed(name))}
	for f.c.ProgramName(argv[0]) == "cmd" && strings.HasPrefix(strings.TrimLeft(rest, " \t"), "/") {
		var option string
		option, rest = cutWord(strings.TrimLeft(rest, " \t"), " \t")
		if argv = append(argv, option); len(option) > 1 && strings.Contains("ckrCKR", option[1:2]) {
			return append(argv, rest)
		}
	}
	return append(argv, winsys.Split(rest)...)
}
