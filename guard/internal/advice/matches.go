// Package advice writes a denial for the model that reads it: what would be hit, why it matched,
// and what to do instead.
package advice

import (
	"slices"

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

// bystanders are the real, unprotected processes that the first refused kill was also aimed at.
type bystanders struct {
	kill   model.Effect
	tasks  []model.Target
	others []model.Target
}

func findBystanders(d model.Decision) bystanders {
	var b bystanders
	all := objections(d)
	first := slices.IndexFunc(all, func(o objection) bool { return isKill(o.effect) })
	if first < 0 {
		return b
	}
	b.kill = all[first].effect

	// A loop or xargs makes one effect for each PID, so the allowed ones count too.
	skip := protectedPIDs(d.Denials)
	for _, effect := range d.Effects {
		if effect.Action != b.kill.Action || effect.Signal != b.kill.Signal {
			continue
		}
		for _, t := range effect.Targets {
			switch {
			case t.Planned || skip[t.PID]:
			case t.Role == model.RoleTask:
				b.tasks = append(b.tasks, t)
			case t.Role == model.RoleOther:
				b.others = append(b.others, t)
			}
			skip[t.PID] = true
		}
	}
	return b
}

func isKill(e model.Effect) bool {
	return e.Action == model.ActionSignal || e.Action == model.ActionTerminate
}

// AddPorts looks up the listening ports of just the targets that the reason will list.
func AddPorts(d model.Decision, lookup func(pid int) []int) {
	b := findBystanders(d)
	ports := map[int][]int{}
	for _, t := range slices.Concat(head(b.tasks, maxRows), head(b.others, maxRows)) {
		ports[t.PID] = lookup(t.PID)
	}
	for _, effect := range d.Effects {
		for i, t := range effect.Targets {
			effect.Targets[i].Ports = ports[t.PID]
		}
	}
}

func head[T any](list []T, n int) []T { return list[:min(len(list), n)] }
