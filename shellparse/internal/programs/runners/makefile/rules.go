package makefile

import (
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// maxChain bounds the prerequisites that wait for one another, and so the stack.
const maxChain = 1 << 14

type rule struct {
	targets, prerequisites []string
	static                 string // the pattern of a static pattern rule
	double                 bool
	recipe                 []command
	home                   engine.Home
}

type command struct {
	text string
	line int
}

func (r *rule) addCommand(text string, line int) { r.recipe = append(r.recipe, command{text, line}) }

type target struct {
	rules       []*rule
	assignments []assignment
	phony       bool
	begun       bool
	status      engine.Status
}

func (r *reading) target(name string) *target {
	name = strings.TrimPrefix(name, "./")
	t := r.rules[name]
	if t == nil {
		t = &target{}
		r.rules[name] = t
	}
	return t
}

func (r *reading) addRule(added *rule) {
	r.Spend((len(added.targets) + len(added.prerequisites)) / 16)
	if slices.ContainsFunc(added.targets, func(name string) bool { return strings.Contains(name, "%") }) {
		r.patterns = append(r.patterns, added)
		return
	}
	for _, name := range added.targets {
		t := r.target(name)
		t.rules = append(t.rules, added)
		switch {
		case name == ".PHONY":
			for _, phony := range added.prerequisites {
				r.target(phony).phony = true
			}
		case name == ".EXPORT_ALL_VARIABLES":
			r.exportAll = true
		case (name[0] != '.' || strings.Contains(name, "/")) && r.value(".DEFAULT_GOAL") == "":
			r.define(".DEFAULT_GOAL", name)
		}
	}
}

// A job is how one target is made.
type job struct {
	*target
	name, stem    string
	prerequisites []string
	recipes       []*rule
}

func (j *job) add(r *rule, stem string) {
	prerequisites := r.prerequisites
	if stem != "" {
		j.stem, prerequisites = stem, withStem(prerequisites, stem)
	}
	switch {
	case len(r.recipe) == 0 || r.double:
		j.prerequisites = append(j.prerequisites, prerequisites...)
	default: // the last recipe wins, and its prerequisites come first
		j.prerequisites, j.recipes = slices.Concat(prerequisites, j.prerequisites), nil
	}
	if len(r.recipe) > 0 {
		j.recipes = append(j.recipes, r)
	}
}

func withStem(names []string, stem string) []string {
	names = slices.Clone(names)
	for i := range names {
		names[i] = strings.Replace(names[i], "%", stem, 1)
	}
	return names
}

func (r *reading) plan(name string, t *target) *job {
	j := &job{target: t, name: name}
	for _, rule := range t.rules {
		stem, matches := matchStem(rule.static, name)
		if !matches {
			stem = ""
		}
		j.add(rule, stem)
	}
	if len(j.recipes) > 0 || t.phony {
		return j
	}
	if rule, stem := r.patternFor(name, true); rule != nil {
		j.add(rule, stem)
	} else if fallback := r.rules[".DEFAULT"]; fallback != nil && len(t.rules) == 0 {
		j.recipes = fallback.rules
	}
	return j
}

// patternFor finds the pattern rule with the shortest stem whose prerequisites are at hand, or with chain, one more rule away.
func (r *reading) patternFor(name string, chain bool) (best *rule, bestStem string) {
	r.Spend(len(r.patterns) / 16)
	atHand := func(prerequisite string) bool {
		if t := r.rules[prerequisite]; t != nil && (t.phony || len(t.rules) > 0) || r.Stat(prerequisite).Exists.MaySucceed() {
			return true
		}
		if chain {
			rule, _ := r.patternFor(prerequisite, false)
			return rule != nil
		}
		return false
	}
	for _, rule := range r.patterns {
		for _, pattern := range rule.targets {
			stem, ok := matchStem(pattern, name)
			if ok && stem != "" && len(rule.recipe) > 0 && (best == nil || len(stem) < len(bestStem)) &&
				!slices.ContainsFunc(withStem(rule.prerequisites, stem), func(name string) bool { return !atHand(name) }) {
				best, bestStem = rule, stem
			}
		}
	}
	return best, bestStem
}

func (r *reading) makeAll(names []string) engine.Result {
	var all engine.Result
	for _, name := range names {
		if r.stopped {
			break
		}
		all = sequence(all, r.make(strings.TrimPrefix(name, "./")))
		if !all.Status.MaySucceed() && !r.options.Has("k", "j") {
			break
		}
	}
	if r.stopped {
		all.Status = engine.Failure
	}
	return all
}

// sequence joins two steps that must both succeed.
func sequence(first, second engine.Result) engine.Result {
	both := engine.Result{Out: first.Out, Status: second.Status}
	// Unknown text after unknown text adds nothing, and copying the output for each would be quadratic.
	if added, single := second.Out.Single(); !single || added != engine.Unknown || !strings.HasSuffix(first.Out.Flat(), engine.Unknown) {
		both.Out = first.Out.Concat(second.Out)
	}
	if first.Status > engine.Success || first.Status == engine.Undecided && second.Status == engine.Success {
		both.Status = first.Status
	}
	return both
}

func (r *reading) make(name string) engine.Result {
	t := r.target(name)
	if t.begun || slices.Contains(r.options.Values("o"), name) { // a cycle is dropped
		return engine.Exit(t.status)
	}
	if r.chain >= maxChain {
		r.giveUp("make's prerequisites are nested too deeply", r.allRecipes())
		return engine.Unmodelled()
	}
	t.begun = true
	r.Spend(1)
	outer := r.scope
	if len(t.assignments) > 0 {
		r.scope = &scope{outer: outer, variables: map[string]*variable{}}
	}
	for _, a := range t.assignments {
		r.assignIn(r.scope.variables, a, fromFile)
	}
	r.chain++
	result := r.carryOut(r.plan(name, t))
	r.chain--
	r.scope = outer
	t.status = result.Status
	return result
}

func (r *reading) allRecipes() string {
	var text strings.Builder
	for _, t := range r.rules {
		for _, rule := range t.rules {
			for _, line := range rule.recipe {
				text.WriteString(line.text + "\n")
			}
		}
	}
	r.SpendOn(text.String())
	return text.String()
}

func (r *reading) carryOut(j *job) engine.Result {
	result := r.makeAll(j.prerequisites)
	if len(j.recipes) == 0 && len(j.rules) == 0 && !j.phony && r.Stat(j.name).Exists.MayFail() {
		return sequence(result, engine.Unmodelled()) // a built-in rule, or an error
	}
	r.scope = &scope{outer: r.scope, job: j}
	for _, rule := range j.recipes {
		if result.Status.MaySucceed() {
			result = sequence(result, r.runRecipe(j, rule))
		}
	}
	r.scope = r.scope.outer
	return result
}

func (r *reading) isUpToDate(j *job) bool {
	return !j.phony && len(j.prerequisites) == 0 && !r.options.Has("B") && r.Stat(j.name).Exists == engine.Success
}

// automatic returns the value of a variable such as $@ or $(<D).
func (j *job) automatic(name string) (value string, ok bool) {
	switch {
	case len(name) == 2 && (name[1] == 'D' || name[1] == 'F'):
		value, ok = j.automatic(name[:1])
		if name[1] == 'D' {
			return path.Dir(value), ok
		}
		return path.Base(value), ok
	case name == "@":
		return j.name, true
	case name == "<":
		return wordRange(j.prerequisites, 1, 1), true
	case name == "^" || name == "+" || name == "?":
		return strings.Join(j.prerequisites, " "), true
	}
	return j.stem, name == "*"
}
