package makefile

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A step is a command as it goes to the shell.
type step struct {
	command
	prefixes string // "@" keeps it from being printed, "-" lets it fail, and "+" runs it even in a dry run
}

// maxFollowed is how many recipes are followed whatever they do.
const maxFollowed = 32

// isBusy reports whether recipes are now followed only if they may matter.
func (r *reading) isBusy() bool { return r.recipes > maxFollowed }

// A scannedLine is a line as it is written, among a target's variables. Thousands of recipes may share it.
type scannedLine struct {
	text  string
	scope *scope
}

// mayMatter scans a line as it expands for any target.
func (r *reading) mayMatter(line command) bool {
	if !strings.Contains(line.text, "$") {
		return r.MayMatter(line.text)
	}
	key := scannedLine{line.text, r.scope}
	if _, done := r.scanned[key]; !done {
		anyJob := job{name: engine.Unknown, stem: engine.Unknown, prerequisites: []string{engine.Unknown}}
		r.scope = &scope{outer: r.scope, job: anyJob}
		r.scanning = true
		r.scanned[key] = r.MayMatter(r.expand(line.text))
		r.scanning = false
		r.scope = key.scope
	}
	return r.scanned[key]
}

// runRecipe expands every line before it runs the first, as make does.
func (r *reading) runRecipe(j job, rule *rule) engine.Result {
	r.recipes++
	if r.recipes == maxFollowed+1 {
		r.GiveUp(model.GapBudget, "make has too many recipes, so those that look harmless are not followed", "")
	}
	if r.isBusy() && !slices.ContainsFunc(rule.recipe, r.mayMatter) {
		r.Work()
		return engine.Unmodelled()
	}
	if !j.phony && len(j.prerequisites) == 0 && !r.options.Has("B") && r.Stat(j.name).Exists == engine.Success {
		return engine.Result{} // it is up to date
	}
	outer := r.Context
	r.scope = &scope{outer: r.scope, job: j}
	defer func() {
		r.Context = outer
		r.scope = r.scope.outer
	}()
	r.Context = outer.Visit(rule).Enter("target "+j.name, rule.home)
	r.allowance = r.Allowance()
	var steps []step
	for _, line := range rule.recipe {
		r.Context = r.AtLine(line.line)
		steps = append(steps, r.stepsOf(line)...)
	}
	if len(steps) > 1 && r.rules[".ONESHELL"] != nil {
		var lines []string
		for _, s := range steps {
			lines = append(lines, s.text)
			steps[0].prefixes += strings.Trim(s.prefixes, "@-")
		}
		steps[0].text = strings.Join(lines, "\n")
		steps = steps[:1]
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

// stepsOf expands a line, which may become several, each with the prefixes of the whole and its own.
func (r *reading) stepsOf(line command) (steps []step) {
	shared, _ := cutPrefixes(line.text)
	if strings.Contains(line.text, "$(MAKE)") || strings.Contains(line.text, "${MAKE}") {
		shared += "+"
	}
	for p := (parser{unread: r.expand(line.text)}); p.unread != ""; {
		if own, text := cutPrefixes(p.logicalLine()); text != "" {
			steps = append(steps, step{command{text, line.line}, shared + own})
		}
	}
	return steps
}

func cutPrefixes(line string) (prefixes, text string) {
	text = strings.TrimLeft(line, "@-+ \t")
	return line[:len(line)-len(text)], text
}

func (r *reading) runStep(name string, s step) engine.Result {
	if r.options.Has("n", "q", "t") && !strings.Contains(s.prefixes, "+") {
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
	} else if !strings.Contains(s.prefixes, "@") && !r.options.Has("s") {
		result.Out = engine.Text(s.text + "\n").Concat(result.Out)
	}
	if strings.Contains(s.prefixes, "-") || r.options.Has("i") || r.rules[".IGNORE"] != nil {
		result.Status = engine.Success
	} else {
		r.StopOnFailure()
	}
	return result
}
