package shell

import (
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/core"
	"github.com/guardctl/guardctl/topology"
)

// builtin evaluates argv if it names a builtin, and reports whether it did.
func (s *shell) builtin(c core.Context, argv []string, final bool) bool {
	name, args, before := argv[0], argv[1:], s.status
	if name == "eval" || name == "." || name == "source" || name == "return" || name == "exit" || name == "logout" {
		s.transfer(c, name, args)
		return true
	}
	s.status = core.Success
	switch name {
	case ":", "true", "disown", "hash", "umask", "enable", "complete", "autoload", "emulate", "zmodload", "bind", "history":
	case "false":
		s.status = core.Failure
	case "wait", "fg", "bg", "ulimit", "times", "help", "compgen", "dirs", "caller":
		s.finish(c, core.Opaque())
	case "echo":
		s.print(c, core.Text(echo(args, s.dialect != model.Bash)))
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
	case "pwd":
		s.print(c, core.Text(c.Dir+"\n"))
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
		expandAll(s, c, func(e *expander) bool {
			(&declaration{expander: e, command: name}).words(args)
			return true
		})
	case "let":
		s.decide(c, func(e *expander) core.Status { return e.evaluateText(strings.Join(args, ",")).truth() })
	case "alias", "unalias":
		s.alias(c, name, args)
	case "trap":
		s.trap(c, args)
	case "break", "continue":
		s.leaveLoop(c, name, args)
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
func (s *shell) transfer(c core.Context, name string, args []string) {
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
		s.status = core.Undecided
		if code, err := strconv.Atoi(args[0]); err == nil {
			s.status = core.Status(code & 255)
		}
	}
	switch {
	case name == "return" && s.function == nil && s.dialect == model.Bash:
		s.status = core.Failure
	case name == "return" && s.function != nil && s.function.exit == s.exit:
		s.jump(c, s.function.end)
	default:
		s.leave(c)
	}
}

func (s *shell) leaveLoop(c core.Context, name string, args []string) {
	levels := 1
	if len(args) > 0 {
		levels, _ = strconv.Atoi(args[0])
	}
	if len(s.loops) == 0 {
		return
	}
	if target := s.loops[len(s.loops)-min(max(levels, 1), len(s.loops))]; name == "break" {
		s.jump(c, target.end)
	} else {
		s.jump(c, target.next)
	}
}

func (s *shell) exec(c core.Context, args []string) {
	if argv := core.ParseOptions(args, "+ c l a=").Operands; len(argv) > 0 {
		s.finish(c, c.Exec().Run(argv))
		s.jump(c, s.exit)
	}
}

func (s *shell) commandBuiltin(c core.Context, name string, args []string, final bool) {
	options := core.ParseOptions(args, "+ p v V P t a f")
	if name != "type" && !options.Has("v", "V") {
		if c, ok := c.Nested(); ok && len(options.Operands) > 0 {
			s.builtinOrProgram(c, options.Operands, final)
		}
		return
	}
	wantsPath := options.Has("P") || name == "type" && options.Has("p")
	for _, operand := range options.Operands {
		result := c.Which(operand)
		if !wantsPath && (s.get(functionsKey+operand).mayBeSet() || isCommonBuiltin(operand)) {
			result = core.Output(operand + "\n")
		}
		if !wantsPath && !options.Has("v") {
			result.Out = core.Text(core.Unknown)
		}
		s.finish(c, result)
	}
}

func isCommonBuiltin(name string) bool {
	return strings.Contains(" : . [ cd command echo eval exec export kill local printf pwd read set source test trap true type wait ", " "+name+" ")
}

func (s *shell) changeDirectory(c core.Context, name string, args []string) {
	const stackKey = " directories"
	target, stack := s.get("HOME").value().Flat(), s.get(stackKey).bindings[0].values
	if operands := core.ParseOptions(args, "+ L P e").Operands; len(operands) > 0 {
		target = operands[0]
	}
	switch {
	case name == "popd" && len(stack) == 0:
		return
	case name == "popd":
		target = stack[len(stack)-1]
		s.setList(stackKey, stack[:len(stack)-1])
	case name == "pushd":
		s.setList(stackKey, append(stack[:len(stack):len(stack)], c.Dir))
	case target == "-":
		target = s.get("OLDPWD").value().Flat()
	}
	if target == "" {
		return
	}
	if s.status = c.Presence(target); s.status.MaySucceed() {
		s.set("OLDPWD", c.Dir)
		s.set(dirKey, c.Abs(target))
	}
}

func (s *shell) setBuiltin(c core.Context, args []string) {
	if len(args) == 0 {
		s.print(c, core.Text(core.Unknown))
	}
	if rest, ended := s.setFlags(args); ended || len(rest) > 0 {
		s.setList(argsKey, rest)
	}
}

// setFlags takes the options of `set`, and returns what follows and whether "--" came first.
func (s *shell) setFlags(args []string) (rest []string, ended bool) {
	for len(args) > 0 && len(args[0]) > 0 && (args[0][0] == '-' || args[0][0] == '+') {
		flags := args[0]
		if args = args[1:]; flags == "--" || flags == "-" {
			return args, flags == "--"
		}
		for _, flag := range flags[1:] {
			name := map[rune]string{'a': "allexport", 'e': "errexit", 'f': "noglob", 'm': "monitor", 'n': "noexec", 'c': "inline", 's': "stdin"}[flag]
			if (flag == 'o' || flag == 'O') && len(args) > 0 {
				name, args = args[0], args[1:]
			}
			if name != "" {
				s.setOption(name, flags[0] == '-')
			}
		}
	}
	return args, false
}

func (s *shell) shopt(name string, args []string) {
	options := core.ParseOptions(args, "s u q o p")
	if name == "shopt" && !options.Has("s", "u") {
		s.status = core.Undecided
		return
	}
	for _, option := range options.Operands {
		if name != "shopt" {
			option = strings.ToLower(strings.ReplaceAll(option, "_", ""))
		}
		s.setOption(option, name == "setopt" || options.Has("s"))
	}
}

func (s *shell) shift(c core.Context, args []string) {
	s.decide(c, func(e *expander) core.Status {
		count, b := number{value: 1}, e.binding(argsKey)
		if len(args) > 0 {
			count = e.evaluateText(args[0])
		}
		switch {
		case !count.known():
			s.set(argsKey, core.UnknownFrom(b.values...))
		case b.openEnded() && count.value >= int64(len(b.values)):
			s.setList(argsKey, b.values[len(b.values)-1:])
		case count.value < 0 || count.value > int64(len(b.values)):
			return core.Failure
		default:
			s.bind(argsKey, binding{values: b.values[count.value:]})
		}
		return core.Success
	})
}

func (s *shell) alias(c core.Context, name string, args []string) {
	for _, arg := range args {
		if alias, text, defines := strings.Cut(arg, "="); defines {
			s.setList(aliasesKey+alias, []string{text, s.lineID(c)})
		} else if name == "unalias" {
			s.vars.Set(aliasesKey+alias, unset)
		}
	}
}
