package shell

import (
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

func optionName(text string) string { return strings.ToLower(strings.ReplaceAll(text, "_", "")) }

// setZshOption takes a name in any of its spellings. Options are kept under the name that is off by default.
func (s *shell) setZshOption(name string, on bool) {
	switch name = optionName(name); {
	case name == "nomatch" || name == "glob":
		s.setOption("no"+name, !on)
	case strings.HasPrefix(name, "no") && !engine.IsListed(name, "nonomatch,noglob,noexec"):
		s.setOption(name[len("no"):], !on)
	default:
		s.setOption(name, on)
	}
}

// zshBuiltin evaluates argv if it names a builtin that only zsh has, or that differs there.
func (s *shell) zshBuiltin(c engine.Context, name string, args []string, final bool) bool {
	switch name {
	case "print":
		s.zshPrint(c, args)
	case "emulate":
		if options := engine.ParseOptions(args, "L R l c= o="); options.Has("c") {
			s.finish(c, c.Run([]string{"sh", "-c", options.Value("c")}))
		} else if len(options.Operands) > 0 {
			for _, option := range []string{"shwordsplit", "ksharrays", "nonomatch"} {
				s.setOption(option, options.Operands[0] != "zsh")
			}
		}
	case "noglob", "nocorrect", "-":
		if c, ok := c.Nested(); ok && len(args) > 0 {
			s.invokeUnaliased(c, args, final)
		}
	case "coproc":
		if child := c.Background(); len(args) > 0 {
			s.asProcess(child, func() { s.invokeUnaliased(child, args, true) })
			s.addJob(strconv.Itoa(child.Self.PID()))
		}
	case "set":
		if len(args) < 2 || args[0] != "-A" {
			return false
		}
		s.setList(args[1], args[2:])
	case "whence", "which", "where":
		s.commandBuiltin(c, "command", append([]string{"-v"}, args...), final)
	case "integer":
		s.builtin(c, append([]string{"typeset", "-i"}, args...), final)
	case "bye":
		s.transfer(c, "exit", args)
	default:
		return false
	}
	return true
}

func (s *shell) zshPrint(c engine.Context, args []string) {
	options := engine.ParseOptions(args, "+ r R n l N P u= f= v=")
	text, end := strings.Join(options.Operands, " "), "\n"
	switch {
	case options.Invalid != "" || options.Has("P"):
		text = engine.UnknownFrom(args...)
	case options.Has("f"):
		s.printf(c, append([]string{options.Value("f")}, options.Operands...))
		return
	case options.Has("N"):
		end = "\x00"
		fallthrough
	case options.Has("l"):
		text = strings.Join(options.Operands, end)
	}
	if !options.Has("r", "R") {
		text = engine.Unescape(text)
	}
	switch {
	case options.Has("v"):
		s.set(options.Value("v"), text)
	case options.Has("u") && options.Value("u") != "1":
	case options.Has("n"):
		s.print(c, engine.Text(text))
	default:
		s.print(c, engine.Text(text+end))
	}
}

// zshPID reads an operand of zsh's kill, which takes any run of digits and dashes. An empty one is 0, its own group.
func zshPID(operand string) string {
	if strings.Trim(operand, "-0123456789") != "" {
		return operand
	}
	unsigned := strings.TrimPrefix(operand, "-")
	digits, _, _ := strings.Cut(unsigned, "-")
	pid, _ := strconv.Atoi(operand[:len(operand)-len(unsigned)] + digits)
	return strconv.Itoa(pid)
}
