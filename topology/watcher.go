package topology

// IsWatcher reports whether p is guardctl's watcher. It belongs to no session, and is a companion of each.
func (p *Process) IsWatcher() bool {
	argv := p.Argv()
	return len(argv) == 2 && argv[1] == "watch" && programName(p) == "guardctl"
}
