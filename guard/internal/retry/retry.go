// Package retry rewrites a refused command so that it does its job: each refused kill becomes a kill, by PID,
// of just the agent's own matches, and all else stays. Where it cannot tell what was meant, it makes nothing.
//
// What it makes has not been judged. The caller must check it like any other command.
package retry

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// A Refusal is a denied request, with the evidence.
type Refusal struct {
	Request model.Request
	Effects []model.Effect
	Trails  []model.Trail
	Denials []model.Denial
	Table   *topology.Table

	unsettled map[int]bool // effects that take one match of several, where it is not plain which
}

// A Command stands in for the refused one.
type Command struct {
	Text    string
	Dialect model.Dialect
	Stops   []model.Target
	Changes []Change // how Text differs from the request's, if it was made from that
}

// A Change replaces one piece of a command.
type Change struct{ Old, New string }

// Rewrite returns the whole command with its refused kills replaced. Its Text is empty if there is none.
func (r *Refusal) Rewrite() Command {
	paths, traced := r.paths()
	if !traced || r.Request.Kind != model.KindShell {
		return Command{}
	}
	w := rewriter{Refusal: r, stopped: map[int][]model.Target{}}
	whole := source{text: r.Request.Text, dialect: r.Request.Dialect, outermost: true}
	edits, ok := w.rewrite(whole, paths)
	if !ok {
		return Command{}
	}
	command := Command{Text: apply(whole.text, edits), Dialect: whole.dialect, Stops: w.allStopped()}
	if len(command.Stops) == 0 && !w.endsJob && (r.hitsRealProcess() || onlyKills(whole.text, edits)) {
		return Command{} // to go on as if the kill had worked would be a guess
	}
	if strings.ContainsFunc(command.Text, isPlaceholder) {
		return Command{}
	}
	for _, e := range edits {
		command.Changes = append(command.Changes, Change{whole.text[e.start:e.end], e.text})
	}
	return command
}

// isPlaceholder recognises the characters that the analyser puts for text that it does not know.
func isPlaceholder(r rune) bool { return unicode.Is(unicode.Co, r) }

// Stop returns the kill that Rewrite would put in, by itself, for matches of the given effects.
func (r *Refusal) Stop(effects []int) Command {
	if len(effects) == 0 {
		return Command{}
	}
	s, ok := r.stopFor(effects)
	if !ok || len(s.targets) == 0 {
		return Command{}
	}
	return r.alone(s)
}

// Signal returns a command that does to just these processes what a kill would have done.
func (r *Refusal) Signal(kill model.Effect, targets []model.Target) Command {
	if len(targets) == 0 || len(targets) > maxStopped {
		return Command{}
	}
	s := r.newStop(kill)
	s.targets = targets
	return r.alone(s)
}

// alone writes a stop in the request's dialect, or for code in the usual one of the OS.
func (r *Refusal) alone(s stop) Command {
	dialect := r.Request.Dialect
	switch {
	case r.Request.Kind == model.KindShell:
	case r.Table.OS() == topology.Windows:
		dialect = model.Cmd
	default:
		dialect = model.Sh
	}
	return Command{Text: s.command(dialect, r.Table.OS()), Dialect: dialect, Stops: s.targets}
}

// Reaches reports whether a command's effects hit all that it is meant to stop.
func (c Command) Reaches(effects []model.Effect) bool {
	hit := map[int]bool{}
	for _, effect := range effects {
		for _, t := range effect.Targets {
			hit[t.PID] = true
		}
	}
	return !slices.ContainsFunc(c.Stops, func(t model.Target) bool { return !hit[t.PID] })
}

// paths returns the way to every kill, and false if something else was refused too.
func (r *Refusal) paths() ([]path, bool) {
	for _, denial := range r.Denials {
		if denial.Effect == nil || !IsKill(r.Effects[*denial.Effect]) {
			return nil, false
		}
	}
	var paths []path
	for i, trail := range r.Trails {
		if IsKill(r.Effects[trail.Effect]) {
			trail.Route = withRecipeFiles(trail.Route)
			paths = append(paths, path{Trail: trail, id: i, refused: r.isRefused(trail.Effect)})
		}
	}
	return paths, slices.ContainsFunc(paths, isRefused)
}

// withRecipeFiles names the file in each step into a package script or a make target. A route names it only when it changes.
func withRecipeFiles(route []model.Step) []model.Step {
	route = slices.Clone(route)
	file := ""
	for i, step := range route {
		file = cmp.Or(step.File, file)
		if isPackageScript(step) || isMakeTarget(step) {
			route[i].File = file
		}
	}
	return route
}

func isPackageScript(step model.Step) bool {
	return strings.HasPrefix(step.Via, "script ") && step.Via != "script block"
}

func isMakeTarget(step model.Step) bool { return strings.HasPrefix(step.Via, "target ") }

func (r *Refusal) isRefused(effect int) bool {
	return slices.ContainsFunc(r.Denials, func(d model.Denial) bool { return d.Effect != nil && *d.Effect == effect })
}

func (r *Refusal) hitsRealProcess() bool {
	for i, effect := range r.Effects {
		if r.isRefused(i) && slices.ContainsFunc(effect.Targets, isReal) {
			return true
		}
	}
	return false
}

func isReal(t model.Target) bool { return !t.Planned }

// IsKill tells a signal or a termination from the other effects.
func IsKill(e model.Effect) bool {
	return e.Action == model.ActionSignal || e.Action == model.ActionTerminate
}
