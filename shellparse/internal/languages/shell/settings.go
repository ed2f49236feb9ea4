package shell

import (
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

func (s *shell) changeDirectory(c engine.Context, name string, args []string) {
	const stackKey = " directories"
	target, stack := s.get("HOME").value().Flat(), s.get(stackKey).bindings[0].values
	if operands := engine.ParseOptions(args, "+ L P e").Operands; len(operands) > 0 {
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

func (s *shell) setBuiltin(c engine.Context, args []string) {
	if len(args) == 0 {
		s.print(c, engine.Text(engine.Unknown))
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
			switch {
			case name == "":
			case s.dialect != model.Zsh:
				s.setOption(name, flags[0] == '-')
			case flag != 'f': // which there skips the start-up files
				s.setZshOption(name, flags[0] == '-')
			}
		}
	}
	return args, false
}

func (s *shell) shopt(name string, args []string) {
	options := engine.ParseOptions(args, "s u q o p")
	if name == "shopt" && !options.Has("s", "u") {
		s.status = engine.Undecided
		return
	}
	for _, option := range options.Operands {
		if name != "shopt" {
			s.setZshOption(option, name == "setopt")
		} else {
			s.setOption(option, options.Has("s"))
		}
	}
}

func (s *shell) shift(c engine.Context, args []string) {
	s.decide(c, func(e *expander) engine.Status {
		count, b := number{value: 1}, e.binding(argsKey)
		if len(args) > 0 {
			count = e.evaluateText(args[0])
		}
		switch {
		case !count.known():
			s.set(argsKey, engine.UnknownFrom(b.values...))
		case b.openEnded() && count.value >= int64(len(b.values)):
			s.setList(argsKey, b.values[len(b.values)-1:])
		case count.value < 0 || count.value > int64(len(b.values)):
			return engine.Failure
		default:
			s.bind(argsKey, binding{values: b.values[count.value:]})
		}
		return engine.Success
	})
}

func (s *shell) alias(c engine.Context, name string, args []string) {
	for _, arg := range args {
		if alias, text, defines := strings.Cut(arg, "="); defines {
			s.setList(aliasesKey+alias, []string{text, s.lineID(c)})
		} else if name == "unalias" {
			s.vars.Set(aliasesKey+alias, unset)
		}
	}
}
