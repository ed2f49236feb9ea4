package makefile

import (
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// maxFileUses is how many files one rule is followed for. A rule that compiles a thousand does the same to each.
const maxFileUses = 16

type rule struct {
	targets, prerequisites []string
	static                 string // the pattern of a static pattern rule
	double                 bool
	recipe                 []command
	home                   engine.Home
	uses                   int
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
}

func (r *reading) target(name string) *target {
	name = strings.TrimPrefix(name, "./")
	if r.rules[name] == nil {
		r.rules[name] = &target{}
	}
	return r.rules[name]
}

func (r *reading) addRule(added *rule) {
	r.Spend((len(added.targets) + len(added.prerequisites)) / 16)
	if slices.ContainsFunc(added.targets, func(name string) bool { return strings.Contains(name, "%") }) {
		r.patterns = append(r.patterns, added)
		return
	}
	for _, name := range added.targets {
		r.target(name).rules = append(r.target(name).rules, added)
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
	name, stem    string
	prerequisites []string
	recipes       []*rule
	phony         bool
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

func (r *reading) plan(name string) job {
	t := r.target(name)
	j := job{name: name, phony: t.phony}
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
		if all = sequence(all, r.make(strings.TrimPrefix(name, "./"))); !all.Status.MaySucceed() && !r.options.Has("k", "j") {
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
	both := first.Then(second)
	if first.Status > engine.Success || first.Status == engine.Undecided && second.Status == engine.Success {
		both.Status = first.Status
	}
	return both
}

func (r *reading) make(name string) (result engine.Result) {
	if status, done := r.made[name]; done || slices.Contains(r.options.Values("o"), name) {
		return engine.Exit(status)
	}
	if r.depth >= maxDepth {
		return engine.Unmodelled()
	}
	r.made[name] = engine.Success // a cycle is dropped
	r.depth++
	r.Spend(1)
	r.within(func() {
		for _, a := range r.target(name).assignments {
			r.assignIn(r.scope.variables, a, fromFile)
		}
		result = r.carryOut(r.plan(name))
	})
	r.depth--
	r.made[name] = result.Status
	return result
}

func (r *reading) carryOut(j job) engine.Result {
	result := r.makeAll(j.prerequisites)
	if len(j.recipes) == 0 && len(r.target(j.name).rules) == 0 && !j.phony && r.Stat(j.name).Exists.MayFail() {
		return engine.Unmodelled() // a built-in rule, or an error
	}
	if !j.phony && len(j.prerequisites) == 0 && !r.options.Has("B") && r.Stat(j.name).Exists == engine.Success {
		return result
	}
	all, first := strings.Join(j.prerequisites, " "), wordRange(j.prerequisites, 1, 1)
	r.within(func() {
		for _, rule := range j.recipes {
			if rule.uses++; rule.uses > maxFileUses && !j.phony && path.Ext(j.name) != "" {
				result = sequence(result, engine.Unmodelled())
			} else if result.Status.MaySucceed() {
				result = sequence(result, r.runRecipe(j.name, rule))
			}
		}
	}, "@", j.name, "<", first, "^", all, "+", all, "?", all, "*", j.stem,
		"@D", path.Dir(j.name), "@F", path.Base(j.name), "<D", path.Dir(first), "<F", path.Base(first))
	return result
}
