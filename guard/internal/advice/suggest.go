package advice

import (
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// maxSuggested is the most PIDs that a suggestion holds. With more, the kill was hardly aimed at them.
const maxSuggested = 64

// Suggest returns a command that does to the agent's own tasks what the refused kill would have done,
// or "" if it matched none. The dialect is the request's, or for code the usual one of the OS.
func Suggest(d model.Decision, os string) (string, model.Dialect) {
	b := findBystanders(d)
	if len(b.tasks) == 0 || len(b.tasks) > maxSuggested {
		return "", ""
	}
	pids := make([]string, len(b.tasks))
	for i, t := range b.tasks {
		pids[i] = strconv.Itoa(t.PID)
	}

	dialect := d.Request.Dialect
	switch {
	case d.Request.Kind == model.KindShell:
	case os == topology.Windows:
		dialect = model.Cmd
	default:
		dialect = model.Sh
	}

	switch {
	case dialect == model.PowerShell && (os == topology.Windows || b.kill.Action == model.ActionTerminate || b.kill.Signal == "KILL"):
		return "Stop-Process -Id " + strings.Join(pids, ","), dialect
	case dialect == model.PowerShell:
		return "/bin/kill " + signalOption(b.kill.Signal) + strings.Join(pids, " "), dialect
	case dialect == model.Cmd:
		return "taskkill /F /PID " + strings.Join(pids, " /PID "), dialect
	case os == topology.Windows:
		// Git Bash's own kill takes other PIDs, and a single slash would be rewritten as a path.
		return "taskkill //F //PID " + strings.Join(pids, " //PID "), dialect
	default:
		return "kill " + signalOption(b.kill.Signal) + strings.Join(pids, " "), dialect
	}
}

func signalOption(signal string) string {
	switch signal {
	case "", "TERM", model.UnknownSignal:
		return ""
	case "KILL":
		return "-9 "
	}
	return "-" + signal + " "
}
