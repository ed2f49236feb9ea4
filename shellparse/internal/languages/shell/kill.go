package shell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// kill is the builtin. Only the first "-x" is a signal, so in `kill -9 -1` the second is a target.
func (s *shell) kill(c engine.Call) engine.Result {
	args, name, given := c.Args, "TERM", false
options:
	for len(args) > 0 {
		switch arg := args[0]; {
		case arg == "--":
			args = args[1:]
			break options
		case arg == "-q" && s.dialect == model.Zsh && len(args) > 1: // a value to queue with the signal
			args = args[2:]
			continue
		case given && s.dialect == model.Zsh: // it goes on past operands that are no PIDs
			break options
		case arg == "-l" || arg == "-L" || arg == "--help" && !given:
			return engine.Unmodelled()
		case (arg == "-s" || arg == "-n") && len(args) > 1:
			name, args = args[1], args[1:]
		case len(arg) > 1 && arg[0] == '-' && !given:
			if _, valid := c.ParseSignal(arg[1:]); !valid && (arg[1] == 's' || arg[1] == 'n') {
				arg = arg[1:]
			}
			name = arg[1:]
		default:
			break options
		}
		args, given = args[1:], true
	}
	signal, valid := c.ParseSignal(name)
	if !valid && slices.Contains([]string{"fish", "ksh", "csh", "tcsh"}, s.process.Name()) { // read as bash, but with other options
		return c.Model("kill")(c)
	}
	if s.dialect != model.Sh { // only dash passes over a CR after the number
		args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasSuffix(arg, "\r") && engine.Known(arg) })
	}
	if s.dialect == model.Zsh {
		args = parameter{values: args}.mapped(zshPID).values
	}
	if !valid || len(args) == 0 {
		return engine.Exit(engine.Failure)
	}
	return engine.Exit(c.ReportPIDs(engine.Hit{Signal: signal}, s.withJobPIDs(args)...))
}

func (s *shell) withJobPIDs(args []string) []string {
	operands := slices.Clone(args)
	for i, operand := range operands {
		if strings.HasPrefix(operand, "%") {
			operands[i] = s.jobPID(operand)
		}
	}
	return operands
}

func (s *shell) jobPIDs() (pids []string) {
	for _, b := range s.get(jobsKey).bindings {
		pids = append(pids, b.values...)
	}
	slices.Sort(pids)
	return slices.Compact(pids)
}

// jobPID resolves a job's name. Any job will do for one that is not a number: all are the command's own.
func (s *shell) jobPID(name string) string {
	pids := s.jobPIDs()
	if n, err := strconv.Atoi(name[1:]); err == nil && n >= 1 && n <= len(pids) {
		return pids[n-1]
	}
	if len(pids) == 0 {
		return "%"
	}
	return pids[len(pids)-1]
}

func (s *shell) jobs(c engine.Context, args []string) {
	options := engine.ParseOptions(args, "+ l n p r s x")
	for i, pid := range s.jobPIDs() {
		switch job := "[" + strconv.Itoa(i+1) + "]+ "; {
		case options.Has("p"):
			s.print(c, engine.Text(pid+"\n"))
		case options.Has("l"):
			s.print(c, engine.Text(job+pid+" Running job &\n"))
		default:
			s.print(c, engine.Text(job+" Running job &\n"))
		}
	}
}
