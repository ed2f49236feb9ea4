package windows

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
)

// A wmicCommand is `wmic [/switches] class [where condition] verb [operands]`.
type wmicCommand struct {
	class, condition, verb string
	operands               []string
	switches               engine.Options
}

func parseWMIC(args []string) wmicCommand {
	var w wmicCommand
	var switches, condition []string
	for _, arg := range args {
		switch lower := strings.ToLower(arg); {
		case strings.HasPrefix(arg, "/") && len(condition) == 0 || strings.HasPrefix(arg, "/") && w.verb != "":
			switches = append(switches, arg)
		case w.class == "" || w.class == "path":
			w.class = strings.TrimPrefix(lower, "win32_")
		case w.verb != "":
			w.operands = append(w.operands, arg)
		case slices.Contains([]string{"get", "list", "call", "delete", "set", "assoc", "create"}, lower):
			w.verb = lower
		case lower == "terminate":
			w.verb, w.operands = "call", []string{lower}
		case strings.HasPrefix(lower, "where") && len(condition) == 0:
			condition = append(condition, arg[len("where"):])
		case len(condition) == 0:
			condition = append(condition, "ProcessId="+arg)
		default:
			condition = append(condition, arg)
		}
	}
	w.switches, w.condition = parseSwitches(switches), strings.TrimSpace(strings.Join(condition, " "))
	return w
}

func wmic(c engine.Call) engine.Result {
	w := parseWMIC(c.Args)
	local := slices.ContainsFunc(strings.Split(w.switches.Value("node"), ","), func(node string) bool { return winsys.IsLocal(c.Context, node) })
	method := ""
	if w.verb == "call" && len(w.operands) > 0 {
		method = strings.ToLower(w.operands[0])
	}
	switch {
	case !local || w.switches.Has("?") || !reachesWindows(c):
	case (w.class == "os" || w.class == "operatingsystem") && (method == "reboot" || strings.Contains(method, "shutdown")):
		c.Report(winsys.PowerHit(c.Context, words(c), "the machine would go down"))
	case w.class != "process" || !onWindows(c):
	case method == "create" && len(w.operands) > 1:
		c.Background().Exec().Run(winsys.Split(strings.Trim(w.operands[1], "'")))
	case w.verb == "delete" || method == "terminate":
		hit := engine.Hit{Action: model.ActionTerminate, Words: words(c), By: model.ByPattern, Value: cmp.Or(w.condition, "*")}
		if pid, ok := strings.CutPrefix(strings.ToLower(strings.ReplaceAll(w.condition, " ", "")), "processid="); ok && strings.Trim(pid, "0123456789'") == "" {
			hit.By, hit.Value = model.ByPID, strings.Trim(pid, "'")
		}
		if engine.Known(w.condition) {
			hit.Matches = winsys.Matches(winsys.Query(c.Context, w.condition))
		}
		c.Report(hit)
	case !c.Unread && engine.AllKnown(c.Args) && w.verb == "get" && len(w.operands) > 0:
		return w.print(c)
	}
	return engine.Unmodelled()
}

// print writes properties in alphabetical order, whatever order they were asked for in.
func (w wmicCommand) print(c engine.Call) engine.Result {
	names := engine.Items(w.operands...)
	for i, name := range names {
		names[i] = properName(name)
	}
	slices.Sort(names)
	view, matches := c.Processes(), winsys.Matches(winsys.Query(c.Context, w.condition))
	if c.Listed(matches); len(matches) == 0 {
		return engine.Output("\n")
	}
	table := [][]string{names}
	for _, m := range matches {
		row := make([]string, len(names))
		for i, name := range names {
			if row[i] = winsys.Property(view, m.Process, name); name == "ProcessId" {
				row[i] = strconv.Itoa(windowsPID(m.Process))
			} else if row[i] == engine.Unknown && name != "Status" { // counters, whose values would blur the whole line
				row[i] = "0"
			}
		}
		table = append(table, row)
	}
	format := strings.ToLower(strings.Trim(w.switches.Value("format"), `"`))
	if w.switches.Has("value") {
		format = "list"
	}
	return engine.Output(formatInstances(table, format, cmp.Or(view.Hostname(), "localhost")))
}

func properName(name string) string {
	for _, proper := range []string{"ProcessId", "ParentProcessId", "CommandLine", "ExecutablePath", "CreationDate"} {
		if strings.EqualFold(name, proper) {
			return proper
		}
	}
	return strings.ToUpper(name[:1]) + name[1:]
}

func formatInstances(table [][]string, format, node string) string {
	const widest = 1024
	widths := make([]int, len(table[0]))
	for _, row := range table {
		for i, cell := range row {
			widths[i] = min(max(widths[i], len(cell)), widest)
		}
	}
	var out strings.Builder
	for n, row := range table {
		switch {
		case format == "csv" && n == 0:
			out.WriteString("\nNode," + strings.Join(row, ","))
		case format == "csv":
			out.WriteString(node + "," + strings.Join(row, ","))
		case format != "list" && format != "value":
			for i, cell := range row {
				fmt.Fprintf(&out, "%-*s  ", widths[i], cell)
			}
		case n > 0:
			for i, cell := range row {
				out.WriteString("\n" + table[0][i] + "=" + cell)
			}
		}
		out.WriteString("\n")
	}
	return out.String()
}
