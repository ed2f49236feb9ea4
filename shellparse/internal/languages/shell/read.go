package shell

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// inputOf returns the stream and the delimiter that read and mapfile are given.
func (s *shell) inputOf(c engine.Context, options engine.Options) (*engine.Input, string) {
	delimiter := cmp.Or(options.ValueOr("d", "\n"), "\x00")[:1]
	if options.ValueOr("u", "0") == "0" {
		return c.Stdin, delimiter
	}
	return s.descriptor(options.Value("u")), delimiter
}

func (s *shell) read(c engine.Context, args []string) {
	options := engine.ParseOptions(args, "+ r s e a= A d= n= N= p= t= u= i=")
	input, delimiter := s.inputOf(c, options)
	line, status := input.ReadUntil(delimiter)
	c.SpendOn(line)
	if options.Has("n", "N") && line != "" {
		line = engine.Unknown
	}
	if !options.Has("r") && strings.Contains(line, `\`) {
		line = strings.NewReplacer(`\\`, `\`, `\`, "").Replace(line)
	}
	s.expand(c, func(e *expander) {
		switch {
		case options.Has("a"):
			s.setList(options.Value("a"), splitFields(line, e.ifs(), maxFields))
		case options.Has("A"):
			s.setList(append(options.Operands, "reply")[0], splitFields(line, e.ifs(), maxFields))
		case len(options.Operands) == 0:
			s.set("REPLY", line)
		default:
			fields := binding{values: splitFields(line, e.ifs(), len(options.Operands))}
			for i, name := range options.Operands {
				value, _ := fields.at(strconv.Itoa(i))
				name, _, _ = strings.Cut(name, "?") // zsh's prompt
				s.set(name, value)
			}
		}
	})
	s.status = status
}

// splitFields cuts a line into at most count fields, of which the last takes the rest.
func splitFields(line, ifs string, count int) (fields []string) {
	line = strings.TrimFunc(line, func(r rune) bool { return strings.ContainsRune(defaultIFS, r) && strings.ContainsRune(ifs, r) })
	for line != "" {
		at := strings.IndexAny(line, ifs)
		if at < 0 || len(fields) == count-1 {
			return append(fields, line)
		}
		fields = append(fields, line[:at])
		line, _ = skipSeparator(line[at:], ifs)
	}
	return fields
}

func (s *shell) mapfile(c engine.Context, args []string) {
	options := engine.ParseOptions(args, "+ t d= n= O= s= u= C= c=")
	input, delimiter := s.inputOf(c, options)
	var lines []string
	for line := range strings.SplitAfterSeq(input.ReadAll(), delimiter) {
		if len(lines) == maxFields {
			lines = append(lines, c.Outran("mapfile"))
			break
		}
		if line != "" && options.Has("t") {
			lines = append(lines, strings.TrimSuffix(line, delimiter))
		} else if line != "" {
			lines = append(lines, line)
		}
	}
	skip, _ := strconv.Atoi(options.Value("s"))
	lines = lines[min(max(skip, 0), len(lines)):]
	if most, _ := strconv.Atoi(options.Value("n")); most > 0 {
		lines = lines[:min(most, len(lines))]
	}
	s.setList(append(options.Operands, "MAPFILE")[0], lines)
}

func (s *shell) getopts(c engine.Context, args []string) {
	if len(args) < 2 {
		s.status = engine.Failure
		return
	}
	s.decide(c, func(e *expander) engine.Status {
		operands := args[2:]
		if len(operands) == 0 {
			operands = e.binding(argsKey).values
		}
		return e.nextOption(args[0], args[1], operands)
	})
}

func (e *expander) nextOption(letters, name string, args []string) engine.Status {
	const offsetKey = " getopts" // the place inside a cluster such as -abc
	index, err := strconv.Atoi(e.binding("OPTIND").first())
	offset, _ := strconv.Atoi(e.binding(offsetKey).first())
	if err == nil && (index < 1 || index > len(args)) {
		return engine.Failure
	}
	if err != nil || !engine.Known(args[index-1]) {
		for _, variable := range []string{name, "OPTARG", "OPTIND"} {
			e.set(variable, engine.UnknownFrom(args...))
		}
		return engine.Undecided
	}
	arg := args[index-1]
	if arg == "--" {
		e.set("OPTIND", strconv.Itoa(index+1))
	}
	if arg == "--" || !strings.HasPrefix(arg, "-") || offset+1 >= len(arg) {
		return engine.Failure
	}
	letter, rest := arg[offset+1:offset+2], arg[offset+2:]
	takesValue := strings.Contains(letters, letter+":")
	if offset++; rest == "" || takesValue {
		index, offset = index+1, 0
	}
	switch {
	case letter == ":" || !strings.Contains(letters, letter) || takesValue && rest == "" && index > len(args):
		letter, rest = "?", letter
	case !takesValue:
		rest = ""
	case rest == "":
		rest, index = args[index-1], index+1
	}
	e.set(name, letter)
	e.set("OPTARG", rest)
	e.set("OPTIND", strconv.Itoa(index))
	e.set(offsetKey, strconv.Itoa(offset))
	return engine.Success
}
