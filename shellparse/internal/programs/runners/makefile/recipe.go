package makefile

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A step is a command as it goes to the shell.
type step struct {
	command
	quiet, mayFail, always bool
}

// runRecipe expands every line before it runs the first, as make does.
func (r *reading) runRecipe(j *job, rule *rule) engine.Result {
	if slices.ContainsFunc(rule.recipe, callsFunction) && r.isUpToDate(j) { // expanding it may run something
		return engine.Result{}
	}
	outer := r.Context
	defer func() { r.Context = outer }()
	r.Context = outer.Enter("target "+j.name, rule.home)
	r.allowance = r.Allowance()
	var steps []step
	for _, line := range rule.recipe {
		r.Context = r.AtLine(line.line)
		steps = append(steps, r.stepsOf(line)...)
	}
	if r.isRepetitive(j.name, steps) {
		r.giveUp("only the first of many recipes that are alike were followed", "")
		return engine.Unmodelled()
	}
	if r.isUpToDate(j) { // asked last, since it goes to the disk
		return engine.Result{}
	}
	if len(steps) > 1 && r.rules[".ONESHELL"] != nil {
		var lines []string
		for _, s := range steps {
			lines, steps[0].always = append(lines, s.text), steps[0].always || s.always
		}
		steps[0].text, steps = strings.Join(lines, "\n"), steps[:1]
	}
	var result engine.Result
	for _, s := range steps {
		if r.stopped || !result.Status.MaySucceed() {
			break
		}
		result = sequence(result, r.runStep(j.name, s))
	}
	return result
}

func callsFunction(line command) bool {
	return strings.Contains(line.text, "shell ") || strings.Contains(line.text, "call ") || strings.Contains(line.text, "error ")
}

// stepsOf expands a line, which may become several, each with the prefixes of the whole and its own.
func (r *reading) stepsOf(line command) []step {
	recursive := strings.Contains(line.text, "$(MAKE)") || strings.Contains(line.text, "${MAKE}")
	whole := step{always: recursive}.withPrefixes(line.text)
	var steps []step
	p := parser{lines: strings.Split(r.expand(line.text), "\n")}
	for p.next < len(p.lines) {
		s := whole.withPrefixes(p.logicalLine())
		if s.line = line.line; s.text != "" {
			steps = append(steps, s)
		}
	}
	return steps
}

func (s step) withPrefixes(text string) step {
	s.text = strings.TrimLeft(text, "@-+ \t")
	prefixes := text[:len(text)-len(s.text)]
	s.quiet = s.quiet || strings.Contains(prefixes, "@")
	s.mayFail = s.mayFail || strings.Contains(prefixes, "-")
	s.always = s.always || strings.Contains(prefixes, "+")
	return s
}

func (r *reading) runStep(name string, s step) engine.Result {
	if r.options.Has("n", "q", "t") && !s.always {
		return engine.Output(s.text + "\n")
	}
	key := name + "\x00" + s.text
	result, done := r.results[key]
	if !done || r.guess == guesses[0] {
		c := r.AtLine(s.line)
		c.Env = recipeEnv{c.Env, r}
		result = r.shell(c, s.text)
		r.results[key] = result
	}
	if r.Unread {
		result.Out = engine.Value{}
	} else if !s.quiet && !r.options.Has("s") {
		result.Out = engine.Text(s.text + "\n").Concat(result.Out)
	}
	if s.mayFail || r.options.Has("i") || r.rules[".IGNORE"] != nil {
		result.Status = engine.Success
	} else {
		r.StopOnFailure()
	}
	return result
}
