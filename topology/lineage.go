package topology

import "slices"

// What a supervisor asks. It looks down from the process it launched, where a hook looks up from itself.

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

// Below lists the descendants of p, the nearest generations first.
func (t *Table) Below(p *Process) []*Process {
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
	for _, p := range append([]*Process{launched}, t.Below(launched)...) {
		if p.Session() != launched.Session() || t.ProfileOf(p) == nil {
			continue
		}
		if runtime == nil || t.ProfileOf(p) == t.ProfileOf(runtime) && slices.Contains(p.Ancestors(), runtime) {
			runtime = p
		}
	}
	return runtime
}

// IsSharedDaemon reports whether p is a process of a runtime that several front ends share.
func (t *Table) IsSharedDaemon(p *Process) bool {
	profile := t.ProfileOf(p)
	return profile != nil && profile.DaemonArg != "" && slices.Contains(p.Argv(), profile.DaemonArg)
}
