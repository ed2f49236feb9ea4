package windows

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

func tasklist(c engine.Call) engine.Result {
	o := parseSwitches(c.Args, "fi", "fo", "s", "u", "p")
	filters, valid := parseFilters(o.Values("fi"))
	switch {
	case !onWindows(c) || c.Unread && !valid || o.Has("?") || !aimsHere(c, o, "s") || !engine.AllKnown(c.Args):
		return engine.Unmodelled()
	case !valid:
		return engine.Exit(engine.Failure)
	case c.Unread:
		return says(engine.Success)
	}
	why := "tasklist lists it"
	matches := narrow(c.Processes().Where(why, func(*topology.Process) bool { return true }), filters)
	if len(matches) == 0 {
		return engine.Output("INFO: No tasks are running which match the specified criteria.\n")
	}
	c.Listed(matches)
	// Sessions, memory and times are not in the table. They are given typical values, to keep the columns in place.
	table := [][]string{{"Image Name", "PID", "Session Name", "Session#", "Mem Usage"}}
	if o.Has("v") {
		table[0] = append(table[0], "Status", "User Name", "CPU Time", "Window Title")
	}
	for _, m := range matches {
		row := []string{m.ImageName(), strconv.Itoa(windowsPID(m.Process)), "Console", "1", "1,024 K", "Unknown", m.User(), "0:00:00", ""}
		if o.Has("v") {
			titles, _ := shownTitles(m.Process)
			row[len(row)-1] = titles[0]
		}
		table = append(table, row[:len(table[0])])
	}
	return engine.Output(formatTasks(table, strings.ToLower(o.Value("fo")), !o.Has("nh")))
}

func formatTasks(table [][]string, format string, header bool) string {
	var out strings.Builder
	if format != "csv" && format != "list" {
		out.WriteString("\n")
	}
	for i, row := range table {
		switch {
		case i == 0 && (!header || format == "list"):
		case format == "csv":
			out.WriteString(`"` + strings.Join(row, `","`) + "\"\n")
		case format == "list":
			out.WriteString("\n")
			for column, cell := range row {
				fmt.Fprintf(&out, "%-14s%s\n", table[0][column]+":", cell)
			}
		default:
			line := fmt.Sprintf("%-25.25s %8s %-16s %11s %12s", row[0], row[1], row[2], row[3], row[4])
			out.WriteString(strings.Join(append([]string{line}, row[5:]...), " ") + "\n")
			if i == 0 {
				out.WriteString("========================= ======== ================ =========== ============\n")
			}
		}
	}
	return out.String()
}
