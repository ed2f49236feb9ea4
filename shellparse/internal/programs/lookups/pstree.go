package lookups

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// A treeNode is a process or a thread in pstree's drawing.
type treeNode struct {
	name    string
	pid     int
	process *topology.Process // nil for a thread
}

func (n treeNode) label(withArguments bool) string {
	if !withArguments {
		return n.name + "(" + itoa(n.pid) + ")"
	}
	label := n.name + "," + itoa(n.pid)
	if n.process != nil && len(n.process.Argv()) > 1 {
		label += " " + printable(strings.Join(n.process.Argv()[1:], " "))
	}
	return label
}

// pstree is modelled only with -p: without PIDs it feeds no kill.
func pstree(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "p,show-pids a,arguments s,show-parents T,hide-threads l,long n,numeric-sort A,ascii c,compact-not")
	pid, err := strconv.Atoi(cmp.Or(strings.Join(o.Operands, " "), "1"))
	if o.Invalid != "" || err != nil || !o.Has("p") || c.Unread {
		return engine.Unmodelled()
	}
	root := c.Glance().Get(pid)
	if root == nil {
		return engine.Exit(engine.Failure)
	}
	below := map[int][]treeNode{}
	for _, p := range c.Processes().All() {
		below[p.PPID()] = append(below[p.PPID()], treeNode{printable(p.Name()), p.PID(), p})
	}
	var out strings.Builder
	var matches []topology.Match
	stacked := o.Has("a") // each process has a line of its own
	indent := ""
	if o.Has("s") {
		for _, ancestor := range slices.Backward(root.Ancestors()) {
			matches = append(matches, topology.Match{Process: ancestor, Why: "it is an ancestor of PID " + itoa(pid)})
			label := treeNode{printable(ancestor.Name()), ancestor.PID(), ancestor}.label(stacked)
			out.WriteString(label + cmp.Or(when(stacked, "\n"+indent+"  `-"), "---"))
			indent += cmp.Or(when(stacked, "    "), strings.Repeat(" ", len(label+"---")))
		}
	}
	var draw func(n treeNode, margin string)
	draw = func(n treeNode, margin string) {
		label := n.label(stacked)
		children := below[n.pid]
		delete(below, n.pid)
		if n.process != nil {
			matches = append(matches, topology.Match{Process: n.process, Why: "`pstree` listed it in the tree of PID " + itoa(pid)})
			for _, thread := range n.process.Threads() {
				if thread != n.pid && !o.Has("T") {
					children = append(children, treeNode{name: "{" + n.name + "}", pid: thread})
				}
			}
		}
		if !o.Has("n") {
			slices.SortStableFunc(children, func(a, b treeNode) int { return strings.Compare(a.name, b.name) })
		}
		out.WriteString(label + cmp.Or(when(stacked || len(children) == 0, "\n"), when(len(children) == 1, "---"), "-+-"))
		margin += cmp.Or(when(stacked, " "), strings.Repeat(" ", len(label)))
		for i, child := range children { // unless stacked, the first is on its parent's line
			branch, trunk := " |-", " | "
			if i == len(children)-1 {
				branch, trunk = " `-", "   "
			}
			if out.Len() < engine.MaxValueBytes {
				out.WriteString(when(i > 0 || stacked, margin+branch))
				draw(child, margin+trunk)
			}
		}
	}
	draw(treeNode{printable(root.Name()), pid, root}, indent)
	c.Listed(matches)
	return engine.Output(out.String())
}
