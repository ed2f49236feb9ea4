package decisionlog

import (
	"maps"
	"slices"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/text/secrets"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

// Limits on one record, in characters and entries.
const (
	maxText    = 16 << 10
	maxPhrase  = 1 << 10
	maxEntries = 64  // effects, denials, gaps, failures, steps or arguments
	maxTargets = 128 // over all effects
)

// A redactor makes a copy of a record that is fit to store: small, and without secrets.
type redactor struct {
	masker    secrets.Masker
	targets   int
	shortened bool
}

func redact(r Record) Record {
	var x redactor
	r.Request = x.request(r.Request)
	r.Effects = x.effects(r.Effects, &r.Denials, &r.PolicyWarnings)
	r.Gaps = x.gaps(r.Gaps)
	r.Failures = redactList(&x, r.Failures, func(f model.Failure) model.Failure {
		f.Message = x.phrase(f.Message)
		return f
	})
	if r.Process != nil {
		r.Process = new(x.target(*r.Process))
	}
	r.Details = maps.Clone(r.Details)
	for key, detail := range r.Details {
		switch detail := detail.(type) {
		case string:
			r.Details[key] = x.phrase(detail)
		case []string:
			r.Details[key] = x.argv(detail)
		}
	}
	r.Warnings = redactList(&x, r.Warnings, x.phrase)
	r.Retry = x.text(r.Retry, maxText)
	r.Reason = x.text(r.Reason, maxText)
	r.Message = x.text(r.Message, maxText)
	r.Shortened = x.shortened
	return r
}

func (x *redactor) request(r model.Request) model.Request {
	r.Env = nil
	if r.Kind == model.KindFileEdit {
		r.Text = "" // settings files hold keys
	}
	r.Text = x.text(r.Text, maxText)
	for _, field := range []*string{&r.Dir, &r.Path, &r.Signal, &r.Runtime, &r.Tool, &r.Session, (*string)(&r.Kind), (*string)(&r.Dialect)} {
		*field = x.cut(*field, maxPhrase)
	}
	return r
}

// effects keeps the effects that rules object to before any others. It replaces the lists of objections with copies, renumbered to match.
func (x *redactor) effects(effects []model.Effect, objections ...*[]model.Denial) []model.Effect {
	protected := map[int][]int{}
	for _, list := range objections {
		*list = redactList(x, *list, func(d model.Denial) model.Denial {
			if d.Effect != nil {
				protected[*d.Effect] = append(protected[*d.Effect], d.PIDs...)
			}
			return d
		})
	}

	kept := effects[:0:0]
	renumbered := map[int]*int{}
	spare := maxEntries - len(protected)
	for i, e := range effects {
		pids, denied := protected[i]
		if !denied {
			if spare--; spare < 0 {
				x.shortened = true
				continue
			}
		}
		renumbered[i] = new(len(kept))
		kept = append(kept, x.effect(e, pids))
	}

	for _, list := range objections {
		*list = changeEach(*list, func(d *model.Denial) {
			d.Message = x.phrase(d.Message)
			d.PIDs = d.PIDs[:min(len(d.PIDs), maxTargets)]
			if d.Effect != nil {
				d.Effect = renumbered[*d.Effect]
			}
		})
	}
	return kept
}

func (x *redactor) effect(e model.Effect, protected []int) model.Effect {
	e.Words = x.phrase(e.Words)
	e.Selector.Value = x.phrase(e.Selector.Value)
	e.Route = redactList(x, e.Route, x.step)

	const leastTargets = 4 // so that a late effect is still explained
	room := max(maxTargets-x.targets, leastTargets)
	e.Targets = slices.Clone(e.Targets)
	if len(e.Targets) > room {
		model.SortTargets(e.Targets, protected)
		e.Targets, x.shortened = e.Targets[:room], true
	}
	x.targets += len(e.Targets)
	for i, t := range e.Targets {
		e.Targets[i] = x.target(t)
	}
	return e
}

// gaps keeps those that name a kill before any others.
func (x *redactor) gaps(gaps []model.Gap) []model.Gap {
	if len(gaps) > maxEntries {
		naming := slices.DeleteFunc(slices.Clone(gaps), func(g model.Gap) bool { return !g.NamesKill })
		others := slices.DeleteFunc(slices.Clone(gaps), func(g model.Gap) bool { return g.NamesKill })
		gaps = append(naming, others...)
	}
	return redactList(x, gaps, func(g model.Gap) model.Gap {
		g.Message = x.phrase(g.Message)
		g.Route = redactList(x, g.Route, x.step)
		return g
	})
}

func (x *redactor) step(s model.Step) model.Step {
	s.Via = x.phrase(s.Via)
	return s
}

func (x *redactor) target(t model.Target) model.Target {
	t.Argv = x.argv(t.Argv)
	t.Name = x.phrase(t.Name)
	t.Why = x.phrase(t.Why)
	return t
}

func (x *redactor) argv(argv []string) []string {
	argv = x.masker.Argv(redactList(x, argv, func(arg string) string { return x.cut(arg, 2*maxPhrase) }))
	room := maxPhrase
	for i, arg := range argv {
		if room <= 0 {
			x.shortened = true
			return argv[:i]
		}
		argv[i] = x.cut(arg, room)
		room -= len(arg)
	}
	return argv
}

func (x *redactor) phrase(s string) string { return x.text(s, maxPhrase) }

// text masks more than it keeps, so that the cut does not leave half of a secret unrecognised.
func (x *redactor) text(s string, limit int) string {
	return x.cut(x.masker.Text(x.cut(s, limit+maxPhrase)), limit)
}

func (x *redactor) cut(s string, limit int) string {
	short := termtext.Cut(s, limit)
	x.shortened = x.shortened || short != s
	return short
}

func redactList[T any](x *redactor, list []T, each func(T) T) []T {
	if len(list) > maxEntries {
		list, x.shortened = list[:maxEntries], true
	}
	list = slices.Clone(list)
	for i, entry := range list {
		list[i] = each(entry)
	}
	return list
}
