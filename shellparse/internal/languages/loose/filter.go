package loose

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// Switches is a command line of perl or ruby, which are alike.
type Switches struct {
	Code     []string // given with -e
	Letters  string   // the other switches
	Required []string // given with -r
	Fields   string   // given with -F
	Operands []string
}

// ParseSwitches reads a command line. A letter in inline or valued takes the rest of its word, or else the next word; one in inline gives code.
func ParseSwitches(args []string, inline, valued string) (s Switches) {
	valued += inline
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		cluster := args[0][1:]
		if args = args[1:]; cluster == "-" {
			break
		} else if cluster == "-version" || cluster == "-help" {
			cluster = "h"
		} else if cluster[0] == '-' {
			continue
		}
		at := strings.IndexAny(cluster, valued+"iFMmxdDV")
		if at < 0 {
			s.Letters += cluster
			continue
		}
		letter, operand := cluster[at], cluster[at+1:]
		if s.Letters += cluster[:at+1]; operand == "" && len(args) > 0 && strings.IndexByte(valued, letter) >= 0 {
			operand, args = args[0], args[1:]
		}
		if strings.IndexByte(inline, letter) >= 0 {
			s.Code = append(s.Code, operand)
		} else if letter == 'r' {
			s.Required = append(s.Required, operand)
		} else if letter == 'F' {
			s.Fields = strings.Trim(operand, "/")
		}
	}
	s.Operands = args
	return s
}

// Has reports whether any of the letters was given.
func (s Switches) Has(letters string) bool { return strings.ContainsAny(s.Letters, letters) }

// Run evaluates the program that the command line names. With -n, -p or -a its operands are its input, and with -i its output too.
func (s Switches) Run(c engine.Context, source engine.Source, evaluate engine.Language) engine.Result {
	source.Text, source.Name, source.Args = strings.Join(s.Code, "\n"), "-e", s.Operands
	run := func(c engine.Context) engine.Result { return c.Inline(source, evaluate) }
	switch {
	case s.Has("chV") || s.Has("v") && len(s.Code)+len(s.Operands) == 0:
		return engine.Unmodelled()
	case len(s.Code) > 0:
	case len(s.Operands) == 0 || s.Operands[0] == "-":
		source.Text, source.Args = c.Stdin.ReadAll(), s.Operands[min(1, len(s.Operands)):]
	default:
		source.Name, source.Args = s.Operands[0], s.Operands[1:]
		run = func(c engine.Context) engine.Result { return c.Include(source, source.Name, evaluate) }
	}
	if !s.Has("npaF") || len(source.Args) == 0 {
		return run(c)
	}
	var result engine.Result
	for _, file := range source.Args {
		content, exists := c.ReadFile(file)
		if !s.Has("i") {
			result = result.Then(run(c.WithStdin(content.Flat())))
		} else if edited := run(c.WithStdin(content.Flat()).Captured()); exists != engine.Failure {
			c.WriteFile(file, edited.Out)
		}
	}
	return result
}
