package topology

import (
	"slices"

	"github.com/guardctl/guardctl/internal/model"
)

// What a supervisor asks. It looks down from the process it launched, where a hook looks up from itself.

// ProfileOf returns the profile of the runtime that p runs, or nil.
func (t *Table) ProfileOf(p *Process) *model.Profile { return t.profileOf(p) }

// IsDeclared reports whether the user's configuration protects p.
func (t *Table) IsDeclared(p *Process) bool {
	return slices.ContainsFunc(t.options.Declared, func(d model.Declaration) bool { return declares(d, p) })
}

// HookCaller returns the process that called a hook, past its wrapper shells but no further up than top.
func HookCaller(hook, top *Process) *Process {
	caller := hook
	for _, caller = range hook.Ancestors() {
		if caller == top || !isHookWrapper(caller, hook) {
			break
		}
	}
	return caller
}

// Descendants lists the processes below p, the nearest generations first.
func (t *Table) Descendants(p *Process) []*Process {
	children := map[*Process][]*Process{}
	for _, child := range t.All() {
		if parent := child.Parent(); child != p {
			children[parent] = append(children[parent], child)
		}
	}
	below := children[p]
	for i := 0; i < len(below); i++ {
		below = append(below, children[below[i]]...)
	}
	return below
}

// RuntimeBehind returns the innermost process of the first known runtime at or below launched, or nil.
// Runtimes give their commands a new session, so an agent that a command started does not count.
func (t *Table) RuntimeBehind(launched *Process) *Process {
	var runtime *Process
	for _, p := range append([]*Process{launched}, t.Descendants(launched)...) {
		if p.Session() != launched.Session() || t.profileOf(p) == nil {
			continue
		}
		if runtime == nil || t.profileOf(p) == t.profileOf(runtime) && slices.Contains(p.Ancestors(), runtime) {
			runtime = p
		}
	}
	return runtime
}

// IsSharedDaemon reports whether p is a process of a runtime that several front ends share.
func (t *Table) IsSharedDaemon(p *Process) bool {
	profile := t.profileOf(p)
	return profile != nil && profile.DaemonArg != "" && slices.Contains(p.Argv(), profile.DaemonArg)
}
