package retry

import (
	"fmt"
	"slices"

	"github.com/guardctl/guardctl/internal/model"
)

// maxLooks is how many matches are passed over, one analysis each, to see them all.
const maxLooks = 12

// An Analysis evaluates the request again, on the same table.
type Analysis func() ([]model.Effect, []model.Trail)

// LookFurther serves kills that take only the first match, as after `| head -1`, and found the wrong process.
// It adds to their targets, in a copy of Effects, the matches that they would have found next.
func (r *Refusal) LookFurther(again Analysis) {
	r.Effects = slices.Clone(r.Effects)
	r.unsettled = map[int]bool{}
	looked := map[string]bool{}
	for _, trail := range r.Trails {
		place := r.placeOf(trail)
		effect := &r.Effects[trail.Effect]
		if looked[place] || len(looked) == maxLooks || !IsKill(*effect) || !r.isRefused(trail.Effect) {
			continue
		}
		looked[place] = true
		found := r.targetsAt(place, r.Effects, r.Trails)
		if slices.ContainsFunc(found, IsOwn) || !slices.ContainsFunc(found, func(t model.Target) bool { return t.Swept }) {
			continue
		}
		next, complete := r.nextMatches(place, found, again)
		effect.Targets = slices.Concat(effect.Targets, next)
		own := slices.DeleteFunc(next, func(t model.Target) bool { return !IsOwn(t) || isClient(t) })
		r.unsettled[trail.Effect] = !complete || len(r.roots(own)) > 1
	}
}

// nextMatches hides what a kill finds, over and over, until it finds nothing new.
func (r *Refusal) nextMatches(place string, found []model.Target, again Analysis) (next []model.Target, complete bool) {
	view := r.view()
	hidden := map[int]bool{}
	view.Hide(hidden)
	for range maxLooks {
		for _, t := range found {
			hidden[t.PID] = true
		}
		effects, trails := again()
		found = slices.DeleteFunc(r.targetsAt(place, effects, trails), func(t model.Target) bool {
			return t.Planned || !t.Swept || hidden[t.PID]
		})
		if len(found) == 0 {
			break
		}
		next = append(next, found...)
	}
	view.Hide(nil)
	return next, len(found) == 0
}

// IsUnsettled reports whether one of the effects takes a single match, and several could be meant.
func (r *Refusal) IsUnsettled(effects []int) bool {
	return slices.ContainsFunc(effects, func(i int) bool { return r.unsettled[i] })
}

// placeOf names where a kill is written, in a way that does not depend on what it finds.
func (r *Refusal) placeOf(trail model.Trail) string {
	place := ""
	for _, site := range trail.Sites {
		if site.Text == r.Request.Text {
			place = fmt.Sprint(site.Line, site.Start)
		}
	}
	for _, step := range trail.Route {
		if step.File != "" {
			place += fmt.Sprint(" ", step)
		}
	}
	return place
}

func (r *Refusal) targetsAt(place string, effects []model.Effect, trails []model.Trail) []model.Target {
	var targets []model.Target
	taken := map[int]bool{}
	for _, trail := range trails {
		if !taken[trail.Effect] && r.placeOf(trail) == place {
			taken[trail.Effect] = true
			targets = append(targets, effects[trail.Effect].Targets...)
		}
	}
	return targets
}
