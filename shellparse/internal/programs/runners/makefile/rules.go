package makefile

import (
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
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

type target struct {
	rules        []*rule
	assignments  []assignment
	phony, begun bool
	status       engine.Status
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
		j.prerequisites = append(slices.Clip(prerequisites), j.prerequisites...)
		j.recipes = nil
	}
	if len(r.recipe) > 0 {
		j.recipes = append(j.recipes, r)
	}
}

func withStem(names []string, stem string) (filled []string) {
	for _, name := range names {
		filled = append(filled, strings.Replace(name, "%", stem, 1))
	}
	return filled
}

func (r *reading) plan(name string, t *target) job {
	j := job{target: t, name: name}
	for _, rule := range t.rules {
		stem, _ := matchStem(rule.static, name)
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
		if !chain {
			return false
		}
		rule, _ := r.patternFor(prerequisite, false)
		return rule != nil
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
		if !r.stopped && (all.Status.MaySucceed() || r.options.Has("k", "j")) {
			all = sequence(all, r.make(strings.TrimPrefix(name, "./")))
		}
	}
	if r.stopped {
		all.Status = engine.Failure
	}
	return all
}

// sequence joins two steps that must both succeed.
func sequence(first, second engine.Result) engine.Result {
	// Unknown text after unknown text adds nothing, and copying the output for each would be quadratic.
	added, single := second.Out.Single()
	if first.Out.Equal(engine.Value{}) {
		first.Out = second.Out
	} else if !single || added != "" && (added != engine.Unknown || !strings.HasSuffix(first.Out.Flat(), engine.Unknown)) {
		first.Out = first.Out.Concat(second.Out)
	}
	if first.Status == engine.Success || first.Status == engine.Undecided && second.Status != engine.Success {
		first.Status = second.Status
	}
	return first
}

func (r *reading) make(name string) engine.Result {
	t := r.target(name)
	if t.begun || slices.Contains(r.options.Values("o"), name) { // a cycle is dropped
		return engine.Exit(t.status)
	}
	if r.chain >= maxChain {
		return r.GiveUp(model.GapBudget, "make's prerequisites are nested too deeply", strings.Join(r.texts, "\n"))
	}
	t.begun = true
	r.Spend(1)
	outer := r.scope
	if len(t.assignments) > 0 {
		r.scope = &scope{outer: outer, variables: map[string]*variable{}}
	}
	for _, a := range t.assignments {
		r.assign(r.scope.variables, a, fromFile)
	}
	r.chain++
	result := r.carryOut(r.plan(name, t))
	r.chain--
	r.scope = outer
	t.status = result.Status
	return result
}

func (r *reading) carryOut(j job) engine.Result {
	if len(j.recipes) == 0 && len(j.rules) == 0 && !j.phony && (r.isBusy() || r.Stat(j.name).Exists.MayFail()) {
		return engine.Unmodelled() // a built-in rule, or an error
	}
	result := r.makeAll(j.prerequisites)
	for _, rule := range j.recipes {
		if result.Status.MaySucceed() {
			result = sequence(result, r.runRecipe(j, rule))
		}
	}
	return result
}

// automatic returns the value of a variable such as $@ or $(<D).
func (j *job) automatic(name string) string {
	value := j.stem
	switch name[0] {
	case '@':
		value = j.name
	case '<':
		value, _ = engine.Shift(j.prerequisites)
	case '^', '+', '?':
		value = strings.Join(j.prerequisites, " ")
	}
	switch name[1:] {
	case "D":
		return path.Dir(value)
	case "F":
		return path.Base(value)
	}
	return value
}
