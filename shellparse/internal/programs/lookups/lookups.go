// Package lookups models the programs that list processes and sockets, and /proc.
//
// Each prints what the real program would print for the process table, so that
// any pipeline of filters after it resolves. Figures that the table lacks and
// that select nothing, such as queue lengths and device numbers, are fixed.
package lookups

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// Programs has one entry for them all, since the system decides which model runs.
var Programs = []engine.Entry{{Names: "ps,lsof,netstat,ss,pstree,top,pwdx", Run: lookUp}}

// lookUp limits the models to the systems whose programs they imitate, and to known arguments.
// BusyBox's namesakes print something else altogether.
func lookUp(c engine.Call) engine.Result {
	models := map[string]engine.Program{"ps": ps, "lsof": lsof, "netstat": netstat, "ss": ss, "pstree": pstree, "top": top, "pwdx": pwdx}
	switch {
	case c.OS() == topology.Darwin:
		models = map[string]engine.Program{"ps": ps, "lsof": lsof, "netstat": darwinNetstat}
	case c.OS() == topology.Windows:
		models = map[string]engine.Program{"netstat": windowsNetstat}
	case engine.IsListed(c.Name, "ps,lsof") && c.IsBusybox():
		models = map[string]engine.Program{"ps": busyboxPS, "lsof": busyboxLsof}
	}
	if models[c.Name] == nil || !engine.AllKnown(c.Args) {
		return engine.Skipped(engine.UnknownFrom(c.Args...))
	}
	return models[c.Name](c)
}

// unread is the result of a lookup that always succeeds, when nothing reads it. It spares the process table.
func unread() engine.Result { return engine.Output(engine.Unknown) }

// report renders rows twice if the command has signalled any of their processes: those may or may not be there still.
func report[Row any](c engine.Context, rows []Row, process func(Row) *topology.Process, render func([]Row) string) engine.Value {
	if c.Unread {
		return engine.Text(engine.Unknown)
	}
	c.Spend(len(rows) / 4)
	out := engine.Text(render(rows))
	survivors := slices.DeleteFunc(slices.Clone(rows), func(row Row) bool {
		p := process(row)
		return p != nil && !p.Planned() && c.MayBeGone(p)
	})
	if len(survivors) < len(rows) {
		out = out.Or(engine.Text(render(survivors)))
	}
	return out
}

func processOf(m topology.Match) *topology.Process { return m.Process }

// printable is a name or command line as a listing shows it: on one line, and with no part unknown.
// Only the command's own processes have unknown parts, and these would blur the whole line.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r == 0x7f {
			return '?'
		}
		return r
	}, engine.Display(text))
}

// terminalOf gives a planned process the runtime's terminal, unless it has left that session.
func terminalOf(p *topology.Process) string {
	for p.Planned() && p.Session() == p.Parent().Session() {
		p = p.Parent()
	}
	return p.TTY()
}

func cwdOf(c engine.Context, p *topology.Process) string {
	if p.Planned() {
		return engine.Display(c.Dir)
	}
	return p.Cwd()
}

// idsOf falls back on the first ordinary account.
func idsOf(p *topology.Process) topology.IDs {
	if ids := p.IDs(); ids != nil {
		return *ids
	}
	return topology.IDs{UID: 1000, RealUID: 1000, GID: 1000}
}

func usageOf(p *topology.Process) topology.Usage {
	usage, _ := p.Usage()
	return usage
}

func threadsOf(p *topology.Process) []int {
	if threads := p.Threads(); len(threads) > 0 {
		return threads
	}
	return []int{p.PID()}
}

func itoa[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

func clip(text string, width int) string { return text[:max(0, min(len(text), width))] }

// when returns text if a condition holds, and else nothing.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// aligned prints each row by a layout whose every verb takes a column's width and then its cell. The last cell follows as it is.
func aligned(layout string, rows [][]string) string {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], len(cell))
		}
	}
	var out strings.Builder
	for _, row := range rows {
		var args []any
		for i, cell := range row[:len(row)-1] {
			args = append(args, widths[i], cell)
		}
		fmt.Fprintf(&out, layout+"%s\n", append(args, row[len(row)-1])...)
	}
	return out.String()
}
