// Package advice writes a denial for the model that reads it: what would be hit, why it matched,
// and what to do instead.
package advice

import (
	"slices"

	"github.com/guardctl/guardctl/guard/internal/retry"
	"github.com/guardctl/guardctl/internal/model"
)

// How much a reason lists.
const (
	maxObjections = 3
	maxRows       = 6
)

// An objection is all the denials of one effect.
type objection struct {
	effect  model.Effect
	denials []model.Denial
	hit     []model.Target // the targets that the denials protect, closest to the runtime first
}

// objections groups the denials by effect, leaving out repeats such as a loop makes.
func objections(d model.Decision) []objection {
	byEffect := make([][]model.Denial, len(d.Effects))
	for _, denial := range d.Denials {
		if denial.Effect != nil {
			byEffect[*denial.Effect] = append(byEffect[*denial.Effect], denial)
		}
	}
	var all []objection
	seen := map[string]bool{}
	for i, denials := range byEffect {
		effect := d.Effects[i]
		if len(denials) == 0 || seen[effect.Words] {
			continue
		}
		seen[effect.Words] = true
		protected := protectedPIDs(denials)
		hit := slices.DeleteFunc(slices.Clone(effect.Targets), func(t model.Target) bool { return !protected[t.PID] })
		model.SortTargets(hit, nil)
		all = append(all, objection{effect, denials, hit})
	}
	return all
}

func (o objection) has(rule string) bool {
	return slices.ContainsFunc(o.denials, func(d model.Denial) bool { return d.Rule == rule })
}

func protectedPIDs(denials []model.Denial) map[int]bool {
	protected := map[int]bool{}
	for _, denial := range denials {
		for _, pid := range denial.PIDs {
			protected[pid] = true
		}
	}
	return protected
}

// An Offer is what a reason holds beside the objections.
type Offer struct {
	Matches
	Retry retry.Command // the whole command
	Stop  retry.Command // just the kill, where there is no Retry

	// MadeUp recognises the PIDs of the command's own processes. It may be nil.
	MadeUp func(pid int) bool
}

// Matches are the real, unprotected processes that the first refused kill was also aimed at.
type Matches struct {
	Kill  model.Effect
	Kills []int // its index, and those of the effects like it

	own    []model.Target
	others []model.Target
}

// FindMatches sorts out the targets of the first refused kill.
func FindMatches(effects []model.Effect, denials []model.Denial) Matches {
	var m Matches
	all := objections(model.Decision{Effects: effects, Denials: denials})
	first := slices.IndexFunc(all, func(o objection) bool { return retry.IsKill(o.effect) })
	if first < 0 {
		return m
	}
	m.Kill = all[first].effect

	// A loop or xargs makes one effect for each PID, so the allowed ones count too.
	skip := protectedPIDs(denials)
	for i, effect := range effects {
		if effect.Action != m.Kill.Action || effect.Signal != m.Kill.Signal {
			continue
		}
		m.Kills = append(m.Kills, i)
		for _, t := range effect.Targets {
			switch {
			case t.Planned || skip[t.PID]:
			case retry.IsOwn(t):
				m.own = append(m.own, t)
			case t.Role == model.RoleOther || t.Role == model.RoleTask:
				m.others = append(m.others, t)
			}
			skip[t.PID] = true
		}
	}
	return m
}

// Tasks returns the matches that this session started.
func (m Matches) Tasks() []model.Target {
	return slices.DeleteFunc(slices.Clone(m.own), func(t model.Target) bool { return !retry.IsTask(t) })
}

// stopped returns what the offered command stops, or without one what the agent may stop.
func (o Offer) stopped() []model.Target {
	switch {
	case o.Retry.Text != "":
		return o.Retry.Stops
	case o.Stop.Text != "":
		return o.Stop.Stops
	}
	return o.own
}

// AddPorts looks up the listening ports of just the targets that the reason will list, and gives them to effects too.
func (o Offer) AddPorts(effects []model.Effect, lookup func(model.Target) []int) {
	ports := map[int][]int{}
	for _, listed := range [][]model.Target{head(o.stopped(), maxRows), head(o.others, maxRows)} {
		for i, t := range listed {
			listed[i].Ports = lookup(t)
			ports[t.PID] = listed[i].Ports
		}
	}
	for _, effect := range effects {
		for i, t := range effect.Targets {
			effect.Targets[i].Ports = ports[t.PID]
		}
	}
}

func head[T any](list []T, n int) []T { return list[:min(len(list), n)] }
