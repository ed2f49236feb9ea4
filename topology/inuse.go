package topology

import "slices"

// MayBeInUse reports whether the user or another agent may have come to depend on a process that this session started.
func (t *Table) MayBeInUse(p *Process) bool {
	runtime := t.Runtime()
	// An editor that the agent opened on its own terminal would fight the next one for it.
	holdsTerminal := p.TTY() != "" && p.Session() == runtime.Session()
	isTakenOver := t.ProfileOf(p) == nil && t.isPersonal(p) && !holdsTerminal
	own := terminalDigests(runtime.Env())
	isFromOtherTerminal := slices.ContainsFunc(terminalDigests(p.Env()), func(digest string) bool { return !slices.Contains(own, digest) })
	return isTakenOver || isFromOtherTerminal || t.IsSharedDaemon(p) || t.IsDeclared(p)
}
