package topology

import (
	"slices"
	"strings"
)

// inHelper reports whether a descendant of the runtime is a helper, or a part of one. line has it first, and the runtime's child last.
// What a spawner starts is told apart as if the runtime had started it.
func (t *Table) inHelper(line []*Process) bool {
	for _, p := range slices.Backward(line) {
		if !t.isSpawner(p) {
			return t.isHelper(p)
		}
	}
	return true
}

func (t *Table) isSpawner(p *Process) bool {
	return slices.ContainsFunc(t.kin.profile.Spawners, func(part string) bool {
		argv := p.Argv()
		return len(argv) > 1 && strings.Contains(strings.ReplaceAll(argv[1], `\`, "/"), part)
	})
}
