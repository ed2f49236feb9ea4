package filters

import (
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

func (r *sedRun) execute(command *sedCommand, inRange bool) outcome {
	switch command.name {
	case 's':
		r.substitute(command)
	case 'p':
		r.out.add(r.space, r.end)
	case 'P':
		first, _, _ := strings.Cut(r.space, "\n")
		r.out.add(first, r.end)
	case '=':
		r.out.add(strconv.Itoa(r.number), "\n")
	case 'i':
		r.out.add(command.text)
	case 'a':
		r.appended = engine.Bounded(r.appended + command.text)
	case 'r':
		content, _ := r.c.ReadData(command.text)
		r.appended = engine.Bounded(r.appended + content.Flat())
	case 'w':
		r.write(command.text, r.space)
	case 'e':
		if command.text == "" {
			r.space = strings.TrimSuffix(r.shell(r.space), "\n")
		} else {
			r.out.add(r.shell(command.text))
		}
	case 'g':
		r.space = r.hold
	case 'G':
		r.space += "\n" + r.hold
	case 'h':
		r.hold = r.space
	case 'H':
		r.hold += "\n" + r.space
	case 'x':
		r.space, r.hold = r.hold, r.space
	case 'z':
		r.space = ""
	default:
		return r.control(command, inRange)
	}
	return proceed
}

func (r *sedRun) control(command *sedCommand, inRange bool) outcome {
	switch command.name {
	case 'c':
		if !inRange {
			r.out.add(command.text)
		}
		return discard
	case 'd':
		return discard
	case 'D':
		var more bool
		if _, r.space, more = strings.Cut(r.space, "\n"); more {
			return restart
		}
		return discard
	case 'n', 'N':
		before := r.space
		if !r.read() {
			return quit
		}
		if command.name == 'N' {
			r.space = before + "\n" + r.space
		} else if !r.quiet {
			r.out.add(before, r.end)
		}
	case 'q', 'Q':
		if command.number != 0 {
			r.status = engine.Status(command.number % 256)
		}
		if command.name == 'Q' {
			return quitSilently
		}
		return quit
	}
	return proceed
}

func (r *sedRun) substitute(command *sedCommand) {
	re, first := r.pattern(command.re), max(command.number, 1)
	if re == nil {
		return
	}
	limit := first
	if command.global {
		limit = -1
	}
	spans := re.FindAllStringSubmatchIndex(r.space, limit)
	if len(spans) < first {
		return
	}
	var out output
	copied := 0
	for _, span := range spans[first-1:] {
		if out.full() {
			break
		}
		out.add(r.space[copied:span[0]], expandReplacement(command.text, func(group int) string {
			if 2*group >= len(span) || span[2*group] < 0 {
				return ""
			}
			return r.space[span[2*group]:span[2*group+1]]
		}))
		copied = span[1]
	}
	r.space, r.replaced = engine.Bounded(out.String()+r.space[copied:]), true
	if command.executes {
		r.space = strings.TrimSuffix(r.shell(r.space), "\n")
	}
	if command.prints {
		r.out.add(r.space, r.end)
	}
	r.write(command.file, r.space)
}

// expandReplacement fills in & and \1. GNU's changes of case are unknown.
func expandReplacement(template string, group func(number int) string) string {
	var out output
	for i := 0; i < len(template); i++ {
		switch {
		case template[i] == '&':
			out.add(group(0))
		case template[i] != '\\' || i+1 == len(template):
			out.add(template[i : i+1])
		case isDigit(template[i+1]):
			i++
			out.add(group(int(template[i] - '0')))
		case strings.ContainsAny(template[i+1:i+2], "ULul"):
			return out.String() + engine.Unknown
		default:
			i++
			out.add(template[i : i+1])
		}
	}
	return out.String()
}

func (r *sedRun) shell(command string) string {
	c := r.c.Captured()
	c.Stdin = nil
	return c.Shell(command).Out.Flat()
}

func (r *sedRun) write(file, line string) {
	switch {
	case file == "":
		return
	case file == "/dev/stdout":
		r.out.add(line, r.end)
		return
	case r.files[file] == nil:
		r.files[file] = &output{}
	}
	r.files[file].add(line, r.end)
}
