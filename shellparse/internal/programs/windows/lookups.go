package windows

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

const maxSocketReasons = 4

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

func netstat(c engine.Call) engine.Result {
	flags, protocol := "", ""
	for _, arg := range c.Args {
		if isSwitch(arg) {
			flags += strings.ToLower(strings.TrimLeft(arg, "/-"))
		} else {
			protocol = strings.ToLower(arg)
		}
	}
	if !onWindows(c) || c.Unread || !engine.AllKnown(c.Args) || strings.Trim(flags, "abfnopqt") != "" {
		return engine.Unmodelled()
	}
	wanted := func(s topology.Socket) bool {
		return (strings.ContainsAny(flags, "aq") || !s.Listening()) && (!strings.Contains(flags, "p") || strings.HasPrefix(protocol, s.Proto))
	}
	withPID := strings.Contains(flags, "o")
	var out strings.Builder
	out.WriteString("\nActive Connections\n\n")
	writeConnection(&out, withPID, "Proto", "Local Address", "Foreign Address", "State", "PID")
	holders := c.Processes().BySocket(wanted)
	for i, holder := range holders {
		var reasons []string
		for _, s := range holder.Sockets() {
			if !wanted(s) {
				continue
			}
			local, remote := endpoints(s)
			state := strings.Replace(strings.ToUpper(s.State), "LISTEN", "LISTENING", 1)
			writeConnection(&out, withPID, strings.ToUpper(s.Proto), local, remote, state, strconv.Itoa(holder.PID()))
			if strings.Contains(flags, "b") {
				out.WriteString(" [" + holder.ImageName() + "]\n")
			}
			if reason := holder.DescribeSocket(s); len(reasons) < maxSocketReasons && !slices.Contains(reasons, reason) {
				reasons = append(reasons, reason)
			}
		}
		holders[i].Why = "netstat lists it: " + strings.Join(reasons, ", and ")
	}
	c.Listed(holders)
	return engine.Output(out.String())
}

func writeConnection(out *strings.Builder, withPID bool, protocol, local, remote, state, pid string) {
	line := fmt.Sprintf("  %-6s %-22s %-22s %-15s", protocol, local, remote, state)
	if withPID {
		line += " " + pid
	}
	out.WriteString(strings.TrimRight(line, " ") + "\n")
}

func endpoints(s topology.Socket) (local, remote string) {
	address := "127.0.0.1"
	if s.Listening() {
		address = "0.0.0.0"
	}
	local = endpoint(cmp.Or(s.LocalAddr, address), s.LocalPort)
	if s.Proto == "udp" {
		return local, "*:*"
	}
	return local, endpoint(cmp.Or(s.RemoteAddr, address), s.RemotePort)
}

// endpoint is net.JoinHostPort, whose package would slow every start of the hook.
func endpoint(host string, port int) string {
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	return host + ":" + strconv.Itoa(port)
}
