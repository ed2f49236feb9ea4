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
	name, arguments string
	pid             int
	children        []*treeNode
}

type treeDrawing struct {
	engine.Options
	below   map[int][]*topology.Process
	matches []topology.Match
	out     strings.Builder
}

// pstree is modelled only with -p: without PIDs it feeds no kill.
func pstree(c engine.Call) engine.Result {
	d := treeDrawing{Options: engine.ParseOptions(c.Args, "p,show-pids a,arguments s,show-parents T,hide-threads n,numeric-sort l,long A,ascii c,compact-not")}
	pid, err := strconv.Atoi(cmp.Or(strings.Join(d.Operands, " "), "1"))
	if d.Invalid != "" || err != nil || !d.Has("p") || c.Unread {
		return engine.Unmodelled()
	}
	view := c.Processes()
	root := view.Get(pid)
	if root == nil {
		return engine.Exit(engine.Failure)
	}
	d.below = map[int][]*topology.Process{}
	for _, p := range view.All() {
		d.below[p.PPID()] = append(d.below[p.PPID()], p)
	}
	tree := d.grow(root, "`pstree` listed it in the tree of PID "+itoa(pid))
	if d.Has("s") {
		for _, ancestor := range root.Ancestors() {
			parent := d.node(ancestor, "it is an ancestor of PID "+itoa(pid))
			parent.children, tree = []*treeNode{tree}, parent
		}
	}
	c.Listed(d.matches)
	if d.Has("a") {
		d.drawStacked(tree, "", "  ")
	} else {
		d.drawAcross(tree, "")
	}
	return engine.Output(d.out.String())
}

func (d *treeDrawing) node(p *topology.Process, why string) *treeNode {
	d.matches = append(d.matches, topology.Match{Process: p, Why: why})
	n := &treeNode{name: printable(p.Name()), pid: p.PID()}
	if d.Has("a") && len(p.Argv()) > 1 {
		n.arguments = " " + printable(strings.Join(p.Argv()[1:], " "))
	}
	return n
}

func (d *treeDrawing) grow(p *topology.Process, why string) *treeNode {
	n, children := d.node(p, why), d.below[p.PID()]
	delete(d.below, p.PID())
	for _, child := range children {
		n.children = append(n.children, d.grow(child, why))
	}
	if !d.Has("T") && usageOf(p).Threads > 1 {
		for _, thread := range p.Threads() {
			if thread != p.PID() {
				n.children = append(n.children, &treeNode{name: "{" + n.name + "}", pid: thread})
			}
		}
	}
	slices.SortStableFunc(n.children, func(a, b *treeNode) int {
		if d.Has("n") {
			return a.pid - b.pid
		}
		return strings.Compare(a.name, b.name)
	})
	return n
}

// drawAcross puts a process's first child on its own line.
func (d *treeDrawing) drawAcross(n *treeNode, margin string) {
	label := n.name + "(" + itoa(n.pid) + ")"
	d.out.WriteString(label)
	if len(n.children) == 0 || d.out.Len() > engine.MaxValueBytes {
		d.out.WriteString("\n")
		return
	}
	margin += strings.Repeat(" ", len(label))
	for i, child := range n.children {
		branch, trunk := margin+" |-", " | "
		if i == len(n.children)-1 {
			branch, trunk = margin+" `-", "   "
		}
		if i == 0 {
			branch = cmp.Or(whyIf(len(n.children) == 1, "---"), "-+-")
		}
		d.out.WriteString(branch)
		d.drawAcross(child, margin+trunk)
	}
}

func (d *treeDrawing) drawStacked(n *treeNode, branch, margin string) {
	d.out.WriteString(branch + n.name + "," + itoa(n.pid) + n.arguments + "\n")
	for i, child := range n.children {
		if i == len(n.children)-1 {
			d.drawStacked(child, margin+"`-", margin+"    ")
		} else {
			d.drawStacked(child, margin+"|-", margin+"|   ")
		}
	}
}
