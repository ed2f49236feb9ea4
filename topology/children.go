package topology

// A childLister is a source that can name a process's children without reading every other process.
type childLister interface {
	children(p *Process) (pids []int, ok bool)
}

// Children lists the processes whose parent is p.
func (t *Table) Children(p *Process) []*Process {
	var children []*Process
	for _, child := range t.mayBeChildren(p) {
		if child.Parent() == p {
			children = append(children, child)
		}
	}
	return children
}

func (t *Table) mayBeChildren(p *Process) []*Process {
	lister, ok := t.source.(childLister)
	if !ok {
		return t.All()
	}
	pids, ok := lister.children(p)
	if !ok {
		return t.All()
	}
	var listed []*Process
	for _, pid := range pids {
		listed = append(listed, t.entry(pid))
	}
	return listed
}
