package shell

import (
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// builtin evaluates argv if it names a builtin, and reports whether it did.
func (s *shell) builtin(c engine.Context, argv []string, final bool) bool {
	name, args, before := argv[0], argv[1:], s.status
	if name == "eval" || name == "." || name == "source" || name == "return" || name == "exit" || name == "logout" {
		s.transfer(c, name, args)
		return true
	}
	s.status = engine.Success
	if s.dialect == model.Zsh && s.zshBuiltin(c, name, args, final) {
		return true
	}
	switch name {
	case ":", "true", "disown", "umask", "enable", "complete", "autoload", "zmodload", "bind", "history":
	case "wait", "fg", "bg", "ulimit", "times", "help", "compgen", "dirs", "caller":
		s.finish(c, engine.Unmodelled())
	case "echo":
		s.print(c, engine.Text(echo(args, s.dialect != model.Bash)))
	case "printf":
		s.printf(c, args)
	case "test", "[":
		s.finish(c, c.Builtin(testProgram, argv))
	case "kill":
		if c.OS() == topology.Windows { // Git Bash numbers processes its own way
			s.finish(c, c.Builtin(c.Model(name), append(argv[:1:1], s.withJobPIDs(args)...)))
			break
		}
		s.finish(c, c.Builtin(s.kill, argv))
	case "jobs":
		s.jobs(c, args)
	case "cd", "pushd", "popd":
		s.changeDirectory(c, name, args)
	case "false":
		s.status = engine.Failure
	case "pwd":
		s.print(c, engine.Text(c.Dir+"\n"))
	case "read":
		s.read(c, args)
	case "mapfile", "readarray":
		s.mapfile(c, args)
	case "getopts":
		s.getopts(c, args)
	case "set":
		s.setBuiltin(c, args)
	case "shopt", "setopt", "unsetopt":
		s.shopt(name, args)
	case "shift":
		s.shift(c, args)
	case "unset":
		s.unset(c, args)
	case "export", "local", "declare", "typeset", "readonly":
		s.expand(c, func(e *expander) { (&declaration{expander: e, command: name}).words(args) })
	case "let":
		s.decide(c, func(e *expander) engine.Status { return e.evaluateText(strings.Join(args, ",")).truth() })
	case "alias", "unalias":
		s.alias(c, name, args)
	case "hash":
		if options := engine.ParseOptions(args, "p="); options.Has("p") && len(options.Operands) > 0 {
			s.eval(c, options.Operands[0]+"() { "+engine.Quote(options.Value("p"))+` "$@"; }`)
		}
	case "trap":
		s.trap(c, args)
	case "break", "continue":
		s.leaveLoop(name, args)
	case "suspend":
		s.endShell(c, engine.ByExit, name)
	case "exec":
		s.exec(c, args)
	case "command", "builtin", "noglob", "nocorrect", "type":
		s.commandBuiltin(c, name, args, final)
	default:
		s.status = before
		return false
	}
	return true
}

// transfer evaluates the builtins that pass control elsewhere, and see the last status.
func (s *shell) transfer(c engine.Context, name string, args []string) {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	switch name {
	case "eval":
		s.eval(c.Via("eval"), strings.Join(args, " "))
		return
	case ".", "source":
		s.source(c, args)
		return
	}
	if len(args) > 0 {
		s.status = engine.Undecided
		if code, err := strconv.Atoi(args[0]); err == nil {
			s.status = engine.Status(code & 255)
		}
	}
	switch {
	case name == "return" && s.function == nil && s.dialect == model.Bash:
		s.status = engine.Failure
	case name == "return" && s.function != nil && s.function.exit == s.exit:
		s.jump(s.function.end)
	default:
		if name != "return" {
			s.endShell(c, engine.ByExit, engine.Join(append([]string{name}, args...)))
		}
		s.leave(c)
	}
}

func (s *shell) leaveLoop(name string, args []string) {
	count, _ := engine.Shift(args)
	levels, _ := strconv.Atoi(count)
	if len(s.loops) == 0 {
		return
	}
	if target := s.loops[len(s.loops)-min(max(levels, 1), len(s.loops))]; name == "break" {
		s.jump(target.end)
	} else {
		s.jump(target.next)
	}
}

func (s *shell) exec(c engine.Context, args []string) {
	if argv := engine.ParseOptions(args, "+ c l a=").Operands; len(argv) > 0 {
		s.endShell(c, engine.ByExec, "exec "+engine.Join(argv))
		s.finish(c, c.Exec().Run(argv))
		s.jump(s.exit)
	} else if len(s.outer) > 0 { // `exec > file` sends all later output there
		s.print(c, engine.Text(engine.Unknown))
	}
}

const commonBuiltins = ":,.,[,cd,command,echo,eval,exec,export,kill,local,printf,pwd,read,set,source,test,trap,true,type,wait"

func (s *shell) commandBuiltin(c engine.Context, name string, args []string, final bool) {
	options := engine.ParseOptions(args, "+ p v V P t a f")
	if name != "type" && !options.Has("v", "V") {
		if c, ok := c.Nested(); ok && len(options.Operands) > 0 {
			s.builtinOrProgram(c, options.Operands, final)
		}
		return
	}
	wantsPath := options.Has("P") || name == "type" && options.Has("p")
	for _, operand := range options.Operands {
		result := c.Which(operand)
		if !wantsPath && (s.get(functionsKey+operand).mayBeSet() || engine.IsListed(operand, commonBuiltins)) {
			result = engine.Output(operand + "\n")
		}
		if !wantsPath && !options.Has("v") {
			result.Out = engine.Text(engine.Unknown)
		}
		s.finish(c, result)
	}
}
