package winsys

import (
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// Property returns a property of a process's Win32_Process instance as text: empty for null, and unknown for what the table lacks.
func Property(view topology.View, p *topology.Process, name string) string {
	switch strings.ToLower(name) {
	case "processid", "handle":
		return strconv.Itoa(p.PID())
	case "parentprocessid":
		return strconv.Itoa(p.PPID())
	case "name", "caption", "description", "processname":
		return p.ImageName()
	case "commandline":
		return Join(p.Argv())
	case "executablepath", "path":
		return ExecutablePath(view.Table, p)
	case "creationdate":
		return p.Started().UTC().Format("20060102150405.000000") + "+000"
	}
	return engine.Unknown
}

// ExecutablePath is the file that a process runs. Its directory is unknown if a snapshot did not record it.
func ExecutablePath(table *topology.Table, p *topology.Process) string {
	if exe := p.Exe(); exe != "" || !table.Recorded() && !p.Planned() {
		return exe
	}
	if argv := p.Argv(); len(argv) > 0 && (strings.Contains(argv[0], `:\`) || strings.HasPrefix(argv[0], "/")) {
		return argv[0]
	}
	if table.OS() != topology.Windows {
		return engine.Unknown + "/" + p.Name()
	}
	return engine.Unknown + `\` + p.ImageName()
}

// A Row is a process that a query may select.
type Row struct {
	topology.Match
	Certain bool
}

// Query selects the Win32_Process instances that may pass a WQL condition. An
// empty condition selects all, and so does one that cannot be read.
func Query(c engine.Context, condition string) []Row {
	view, test, why := c.Processes(), parseCondition(condition), "it passes the filter "+strings.TrimSpace(condition)
	if strings.TrimSpace(condition) == "" {
		why = "no filter narrows the selection"
	}
	var rows []Row
	for _, match := range view.Where(why, func(*topology.Process) bool { return true }) {
		c.SpendOn(condition)
		passes := test(func(name string) string { return Property(view, match.Process, name) })
		if passes.MaySucceed() {
			rows = append(rows, Row{match, passes == engine.Success})
		}
	}
	return rows
}

// Matches returns the processes of rows.
func Matches(rows []Row) []topology.Match {
	matches := make([]topology.Match, len(rows))
	for i, row := range rows {
		matches[i] = row.Match
	}
	return matches
}
