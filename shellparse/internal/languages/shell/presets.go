package shell

import (
	"strconv"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

const defaultIFS = " \t\n"

// preset returns a variable that the shell itself sets.
func (s *shell) preset(name string) ([]string, bool) {
	one := func(text string) ([]string, bool) { return []string{text}, true }
	switch name {
	case "PPID":
		return one(strconv.Itoa(s.process.PPID()))
	case "PWD":
		return one(s.get(dirKey).value().Flat())
	case "IFS":
		return one(defaultIFS)
	case "OPTIND":
		return one("1")
	case "UID", "EUID":
		if ids := s.process.IDs(); ids != nil {
			return one(strconv.Itoa(ids.UID))
		}
		return one(engine.Unknown)
	case "BASH_SOURCE":
		return []string{s.file}, s.file != ""
	case "FUNCNAME":
		if s.function != nil {
			return one(s.function.name)
		}
	case "BASH":
		return []string{"/bin/bash"}, s.dialect == model.Bash
	case "BASH_VERSION", "BASH_VERSINFO":
		return []string{"5" + engine.Unknown}, s.dialect == model.Bash
	case "ZSH_VERSION":
		return []string{"5" + engine.Unknown}, s.dialect == model.Zsh
	case "ZSH_SUBSHELL", "pipestatus", "commands", "jobstates", "jobtexts", "sysparams", "functions", "path", "match", "MATCH", "USERNAME", "HOST", "TTY":
		return []string{engine.Unknown}, s.dialect == model.Zsh
	case "RANDOM", "SRANDOM", "SECONDS", "LINENO", "EPOCHSECONDS", "EPOCHREALTIME", "PIPESTATUS", "BASH_COMMAND", "BASH_LINENO",
		"HOSTTYPE", "MACHTYPE", "GROUPS", "SHLVL", "SHELLOPTS", "_":
		return one(engine.Unknown)
	}
	return nil, false
}

// special returns a parameter that depends on where it is read.
func (e *expander) special(name string) (string, bool) {
	switch name {
	case "$":
		return strconv.Itoa(e.process.PID()), true
	case "BASHPID":
		return strconv.Itoa(e.c.Self.PID()), true
	case "0":
		return e.name, true
	case "-":
		if e.persistent != nil && e.persistent.Interactive {
			return "himBHs", true
		}
		return "hBc", true
	case "?", "status":
		if name != "?" && e.dialect != model.Zsh {
			break
		}
		if e.status == engine.Undecided || e.status == someFailure {
			return engine.Unknown, true
		}
		return strconv.Itoa(int(e.status)), true
	case "#":
		return e.count(e.binding(argsKey)), true
	case "HOSTNAME":
		return e.c.Glance().Hostname(), !e.get(name).mayBeSet()
	case "OSTYPE":
		return map[string]string{topology.Linux: "linux-gnu", topology.Darwin: "darwin24", topology.Windows: "msys"}[e.c.OS()], true
	}
	return "", false
}
