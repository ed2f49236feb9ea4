package sessions

import (
	"slices"

	"github.com/guardctl/guardctl/topology"
)

// findSpared says why each process of an ended session that must be left running must.
func (v *survey) findSpared() map[*topology.Process]string {
	spared := map[*topology.Process]string{}
	for p, claim := range v.claims {
		switch {
		case claim.Live:
		case v.table.IsDeclared(p) || slices.ContainsFunc(p.Ancestors(), v.isDeclaredLeftover):
			spared[p] = "the configuration protects it"
		case p.User() != v.self.User():
			spared[p] = "it runs as another user"
		case claim.Guessed:
			spared[p] = "it may be someone else's"
		}
	}
	// Ending a parent may end its children.
	for _, p := range append(slices.Clone(v.table.All()), v.self) {
		if v.isLeftover(p) && spared[p] == "" && p != v.self || !v.isLeftover(p.Parent()) || p.IsDead() {
			continue
		}
		for _, ancestor := range p.Ancestors() {
			if v.isLeftover(ancestor) && spared[ancestor] == "" {
				spared[ancestor] = "something that is in use runs under it"
			}
		}
	}
	return spared
}

func (v *survey) isLeftover(p *topology.Process) bool {
	claim, found := v.claims[p]
	return found && !claim.Live
}

func (v *survey) isDeclaredLeftover(p *topology.Process) bool {
	return v.isLeftover(p) && v.table.IsDeclared(p)
}
