package shell

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// echo returns what echo prints. dash and zsh expand escapes unless told not to.
func echo(args []string, escapes bool) string {
	end := "\n"
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		for _, flag := range args[0][1:] {
			if flag == 'n' {
				end = ""
			} else {
				escapes = flag == 'e'
			}
		}
		args = args[1:]
	}
	text := strings.Join(args, " ")
	if escapes {
		text = unescapeArgument(text)
	}
	return text + end
}

// unescapeArgument is engine.Unescape where an octal escape may have a leading zero, as in \0101.
func unescapeArgument(text string) string {
	pieces := strings.Split(text, `\0`)
	for i := 1; i < len(pieces); i++ {
		if len(pieces[i]) < 3 || strings.Trim(pieces[i][:3], "01234567") != "" {
			pieces[i] = "0" + pieces[i]
		}
	}
	return engine.Unescape(strings.Join(pieces, `\`))
}

func (s *shell) printf(c engine.Context, args []string) {
	options := engine.ParseOptions(args, "+ v=")
	if options.Invalid != "" {
		options.Operands = args
	}
	text := printf(options.Operands)
	if c.SpendOn(text); options.Has("v") {
		s.set(options.Value("v"), text)
	} else {
		s.print(c, engine.Text(text))
	}
}

func printf(args []string) string {
	if len(args) == 0 {
		return ""
	}
	var out strings.Builder
	format, args := args[0], args[1:]
	for {
		left := len(args)
		for rest := format; rest != ""; {
			if out.Len() > engine.MaxValueBytes {
				return out.String() + engine.Unknown
			}
			plain, after, found := strings.Cut(rest, "%")
			out.WriteString(engine.Unescape(plain))
			end := len(after) - len(strings.TrimLeft(after, "-+ #0123456789.l"))
			if !found || end == len(after) {
				break
			}
			arg := ""
			if after[end] != '%' && len(args) > 0 {
				arg, args = args[0], args[1:]
			}
			out.WriteString(convert(strings.TrimRight(after[:end], "l"), after[end], arg))
			rest = after[end+1:]
		}
		if len(args) == 0 || len(args) == left {
			return out.String()
		}
	}
}

func convert(flags string, verb byte, arg string) string {
	const longestFlags = 4
	if !engine.Known(arg) && (flags != "" || verb != 's' && verb != 'q') || len(flags) > longestFlags {
		return engine.UnknownFrom(arg)
	}
	switch verb {
	case '%':
		return "%"
	case 's':
		return fmt.Sprintf("%"+flags+"s", arg)
	case 'b':
		return unescapeArgument(arg)
	case 'q':
		return engine.Quote(arg)
	case 'c':
		return arg[:min(1, len(arg))]
	case 'i', 'u':
		return convert(flags, 'd', arg)
	case 'd', 'x', 'X', 'o':
		n, err := strconv.ParseInt(strings.TrimSpace(arg), 0, 64)
		if err == nil || arg == "" {
			return fmt.Sprintf("%"+flags+string(verb), n)
		}
	}
	return engine.Unknown
}
