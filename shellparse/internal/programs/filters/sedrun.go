package filters

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// Commands run, and the text that each handles, convert into steps.
const (
	sedCommandsPerStep = 16
	sedBytesPerStep    = 64
)

// A sedRun is a script at work on its input.
type sedRun struct {
	sedScript
	c         engine.Context
	allowance engine.Allowance
	executed  int

	lines      []string // those not yet read
	unfinished bool     // the last one has no end
	number     int

	space, appended string
	replaced        bool  // since the line was read, or since the last t
	rangeStart      []int // for each command, the line at which its open range began

	out    output
	status engine.Status
}

// An outcome says how a cycle goes on after a command.
type outcome int

const (
	proceed outcome = iota
	endCycle
	discard // end the cycle without printing
	quit
	giveUp // the rest of the output is unknown
)

func (s sedScript) run(c engine.Context, inputs []input) engine.Result {
	last := inputs[len(inputs)-1].text
	r := sedRun{
		sedScript: s, c: c, allowance: c.Allowance(), lines: allLines(inputs, s.end), unfinished: !strings.HasSuffix(last, s.end),
		rangeStart: make([]int, len(s.commands)),
	}
	if r.status = readStatus(inputs); r.status == engine.Failure {
		r.status = 2
	}
	for i, command := range s.commands {
		if command.from.kind == '1' && command.from.line == 0 { // 0,/re/ is open before the first line
			r.rangeStart[i] = -1
		}
		if command.file != "" {
			c.WriteFile(command.file, engine.Text(engine.UnknownFrom(last)))
		}
	}
	for r.read() && r.cycle() {
	}
	result := engine.Result{Out: engine.Text(r.out.String()), Status: r.status}
	if len(inputs) == 1 && strings.TrimSpace(last) == engine.UnknownFrom(last) && strings.TrimSpace(r.out.String()) != engine.UnknownFrom(last) {
		result.Out = result.Out.Or(engine.Value{}) // there may be no lines at all
	}
	return result
}

func (r *sedRun) read() bool {
	if len(r.lines) == 0 {
		return false
	}
	r.space, r.lines = engine.Shift(r.lines)
	r.replaced = false
	r.number++
	return true
}

// cycle handles one line, and reports whether to read another.
func (r *sedRun) cycle() bool {
	result := r.runScript()
	if result == giveUp {
		r.unknownLines()
		return !r.has(looksBeyondLine) && !r.allowance.Spent()
	}
	if !r.quiet && result != discard {
		if r.out.add(r.space); len(r.lines) > 0 || !r.unfinished || r.appended != "" {
			r.out.add(r.end)
		}
	}
	r.out.add(r.appended)
	r.appended = ""
	return result != quit
}

func (r *sedRun) runScript() outcome {
	for at := 0; at < len(r.commands); at++ {
		if r.executed++; r.executed%sedCommandsPerStep == 0 {
			r.c.Spend(1)
		}
		r.c.Spend(len(r.space) / sedBytesPerStep)
		if r.executed > sedCommandsPerStep && r.allowance.Spent() || !engine.Known(r.space) || len(r.space) > engine.MaxValueBytes {
			return giveUp
		}
		command := &r.commands[at]
		switch selected := r.selects(at) != command.negated; {
		case !selected && command.name == '{', selected && command.name == 'b':
			at = command.target
		case selected && command.name == 't' && r.replaced:
			r.replaced = false
			at = command.target
		case selected && command.file != "": // it may be standard output
			return giveUp
		case selected:
			if result := r.execute(command, r.rangeStart[at] != 0); result != proceed {
				return result
			}
		}
	}
	return endCycle
}

// unknownLines stands for the script's work on text that is not known, with every effect that it may have.
func (r *sedRun) unknownLines() {
	unknown := engine.UnknownFrom(r.space)
	if engine.Known(r.space) && r.allowance.Spent() {
		unknown = r.c.Outran("sed")
	}
	line := unknown
	for _, command := range r.commands {
		switch {
		case command.name == 's' && command.text != "" && !command.executes && r.rewritesEveryLine(command):
			line = expandReplacement(command.text, func(int) string { return line }) + unknown
		case command.executes:
			r.shell(expandReplacement(command.text, func(int) string { return line }) + unknown)
		case command.name == 'e':
			r.shell(cmp.Or(command.text, line))
		case command.name == 'q' || command.name == 'Q':
			r.status = r.status.Or(engine.Status(command.number))
		default:
			line = unknown
		}
	}
	r.out.add(line, r.end)
}

func (r *sedRun) rewritesEveryLine(command sedCommand) bool {
	bare := strings.NewReplacer(`\(`, "", `\)`, "", "(", "", ")", "").Replace(command.pattern)
	return command.from.kind == 0 && slices.Contains([]string{"^", ".*", "^.*", "^.*$", ".*$"}, bare)
}

func (r *sedRun) selects(at int) bool {
	command, start := &r.commands[at], &r.rangeStart[at]
	if command.to.kind == 0 {
		return command.from.kind == 0 || r.matches(command.from)
	}
	opening := *start == 0
	if opening {
		if !r.matches(command.from) {
			return false
		}
		*start = r.number
	}
	switch to := command.to; {
	case to.kind == '1' && r.number >= to.line, to.kind == '+' && r.number >= *start+to.line, to.kind != '1' && !opening && r.matches(to):
		*start = 0
	}
	return true
}

func (r *sedRun) matches(a address) bool {
	switch a.kind {
	case '$':
		return len(r.lines) == 0
	case '/':
		return a.re.MatchString(r.space)
	}
	return a.kind == '1' && r.number == a.line
}

// execute gives up on the commands that are only parsed: those for the hold space and for files, and D, P, Q, T and z.
func (r *sedRun) execute(command *sedCommand, inRange bool) outcome {
	switch command.name {
	case '{', '}', ':', '#', 't':
	case 's':
		r.substitute(command)
	case 'p':
		r.out.add(r.space, r.end)
	case '=':
		r.out.add(strconv.Itoa(r.number), "\n")
	case 'i':
		r.out.add(command.text)
	case 'a':
		r.appended = engine.Bounded(r.appended + command.text)
	case 'e':
		if command.text == "" {
			r.space = strings.TrimSuffix(r.shell(r.space), "\n")
		} else {
			r.out.add(r.shell(command.text))
		}
	case 'c', 'd':
		if !inRange {
			r.out.add(command.text)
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
	case 'q':
		r.status = cmp.Or(engine.Status(command.number%256), r.status)
		return quit
	default:
		return giveUp
	}
	return proceed
}

func (r *sedRun) substitute(command *sedCommand) {
	first := max(command.number, 1)
	limit := first
	if command.global {
		limit = -1
	}
	spans := command.re.FindAllStringSubmatchIndex(r.space, limit)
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
	r.space = engine.Bounded(out.String() + r.space[copied:])
	r.replaced = true
	if command.executes {
		r.space = strings.TrimSuffix(r.shell(r.space), "\n")
	}
	if command.prints {
		r.out.add(r.space, r.end)
	}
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
		case engine.IsDigits(template[i+1 : i+2]):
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
