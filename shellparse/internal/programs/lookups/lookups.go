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

// Lookup returns the model of a lookup program, or nil.
func Lookup(name string) engine.Program {
	switch name {
	case "ps":
		return on(orApplet(ps, busyboxPS), topology.Linux, topology.Darwin)
	case "lsof":
		return on(orApplet(lsof, busyboxLsof), topology.Linux, topology.Darwin)
	case "netstat":
		return on(netstat, topology.Linux, topology.Darwin)
	case "ss":
		return on(ss, topology.Linux)
	case "pstree":
		return on(pstree, topology.Linux)
	case "top":
		return on(top, topology.Linux)
	case "pwdx":
		return on(pwdx, topology.Linux)
	}
	return nil
}

// on limits a model to the systems whose program it imitates, and to known arguments.
func on(program engine.Program, systems ...string) engine.Program {
	return func(c engine.Call) engine.Result {
		if !slices.Contains(systems, c.OS()) || !engine.AllKnown(c.Args) {
			return engine.Skipped(engine.UnknownFrom(c.Args...))
		}
		return program(c)
	}
}

// orApplet picks between a program and BusyBox's namesake, which prints something else altogether.
func orApplet(program, applet engine.Program) engine.Program {
	return func(c engine.Call) engine.Result {
		if c.IsBusybox() {
			return applet(c)
		}
		return program(c)
	}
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

// presence is the status of a lookup with these matches.
func presence(c engine.Context, matches []topology.Match) engine.Status {
	switch {
	case len(matches) == 0:
		return engine.Failure
	case slices.ContainsFunc(matches, func(m topology.Match) bool { return !c.MayBeGone(m.Process) }):
		return engine.Success
	}
	return engine.Undecided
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

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' || r == '\t' || r == '\n' })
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
