package lookups

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// top models one round of batch mode. The real one orders by recent use of the CPU, for which lifetime use stands in.
func top(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "b,batch-mode n,iterations= c,cmdline-toggle p,pid= u,U,filter-only-euser= o,sort-override= w,width=? d,delay=")
	key := strings.ToLower(strings.TrimPrefix(cmp.Or(o.Value("o"), "%cpu"), "+"))
	if o.Invalid != "" || !o.Has("b") || o.Value("n") != "1" || c.Unread || key != "%cpu" && key != "%mem" && key != "res" {
		return engine.Unmodelled()
	}
	r := &psRun{c: c, view: c.Processes()}
	r.limits = r.view.Limits()
	pids := psList{"pid", engine.Items(o.Values("p")...)}
	matches := r.view.Where("`top` listed it", func(p *topology.Process) bool {
		return (len(pids.values) == 0 || pids.selects(p)) && (!o.Has("u") || p.OwnedBy(o.Value("u")))
	})
	r.sort(matches, []string{"-" + strings.Replace(key, "res", "rss", 1)})
	c.Listed(matches)
	width, _ := strconv.Atoi(cmp.Or(o.Value("w"), when(o.Has("w"), "512"), c.Getenv("COLUMNS"), "80"))
	return engine.Result{Out: report(c.Context, matches, processOf, func(matches []topology.Match) string { return r.renderTop(matches, o.Has("c"), width) })}
}

func (r *psRun) renderTop(matches []topology.Match, withArguments bool, width int) string {
	const layout = "%*s %-8s %3s %3s %7s %6s %6s %s %5s %5s %9s %s"
	var out strings.Builder
	fmt.Fprintf(&out, "top - %s up 1 min,  0 user,  load average: 0.00, 0.00, 0.00\nTasks: %3d total\n%%Cpu(s):\nMiB Mem :\nMiB Swap:\n\n",
		r.view.Now().Format(time.TimeOnly), len(matches))
	fmt.Fprintf(&out, layout+"\n", r.limits.PIDDigits, "PID", "USER", "PR", "NI", "VIRT", "RES", "SHR", "S", "%CPU", "%MEM", "TIME+", "COMMAND")
	for _, m := range matches {
		cell := func(name string) string { return r.cell(psColumn{name: name}, psRow{Process: m.Process}) }
		line := fmt.Sprintf(layout, r.limits.PIDDigits, cell("pid"), cell("user"), itoa(20+usageOf(m.Process).Nice), cell("ni"), cell("vsz"), cell("rss"), "0",
			cell("s"), cell("%cpu"), cell("%mem"), cell("bsdtime")+".00", cell(cmp.Or(when(withArguments, "args"), "comm")))
		if width > 0 && len(line) > width {
			line = line[:width-1] + "+"
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}

func pwdx(c engine.Call) engine.Result {
	if c.Unread || slices.ContainsFunc(c.Args, func(arg string) bool { return !engine.IsDigits(arg) }) {
		return engine.Unmodelled()
	}
	var out strings.Builder
	status := engine.StatusOf(len(c.Args) > 0)
	for _, arg := range c.Args {
		pid, _ := strconv.Atoi(arg)
		if p := c.Glance().Get(pid); p == nil {
			status = engine.Failure
		} else {
			out.WriteString(arg + ": " + cmp.Or(cwdOf(c.Context, p), engine.Unknown) + "\n")
		}
	}
	return engine.Result{Out: engine.Text(out.String()), Status: status}
}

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
