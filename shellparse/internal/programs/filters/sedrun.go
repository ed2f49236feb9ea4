package filters

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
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

	space, hold, appended string
	replaced              bool
	lastPattern           *regexp.Regexp
	rangeStart            []int // for each command, the line at which its open range began

	out    output
	files  map[string]*output
	status engine.Status
}

// An outcome says how a cycle goes on after a command.
type outcome int

const (
	proceed outcome = iota
	endCycle
	discard // end the cycle without printing
	restart // run the script again on what is left
	quit
	quitSilently
	giveUp // the rest of the output is unknown
)

func (s sedScript) run(c engine.Context, inputs []input) engine.Result {
	last := inputs[len(inputs)-1].text
	r := sedRun{
		sedScript: s, c: c, allowance: c.Allowance(), lines: allLines(inputs, s.end), unfinished: !strings.HasSuffix(last, s.end),
		rangeStart: make([]int, len(s.commands)), files: map[string]*output{},
	}
	if r.status = readStatus(inputs); r.status == engine.Failure {
		r.status = 2
	}
	for i, command := range s.commands {
		if command.from.kind == '1' && command.from.line == 0 { // 0,/re/ is open before the first line
			r.rangeStart[i] = -1
		}
	}
	for r.read() && r.cycle() {
	}
	for _, name := range slices.Sorted(maps.Keys(r.files)) {
		c.WriteFile(name, engine.Text(r.files[name].String()))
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
	r.space, r.lines, r.replaced = r.lines[0], r.lines[1:], false
	r.number++
	return true
}

// cycle handles one line, and reports whether to read another.
func (r *sedRun) cycle() bool {
	result := r.runScript()
	for result == restart {
		result = r.runScript()
	}
	if result == giveUp {
		r.unknownLines()
		return r.lineByLine() && !r.allowance.Spent()
	}
	if !r.quiet && result != discard && result != quitSilently {
		if r.out.add(r.space); len(r.lines) > 0 || !r.unfinished || r.appended != "" {
			r.out.add(r.end)
		}
	}
	r.out.add(r.appended)
	r.appended = ""
	return result != quit && result != quitSilently
}

func (r *sedRun) runScript() outcome {
	for at := 0; at < len(r.commands); at++ {
		if r.executed++; r.executed%sedCommandsPerStep == 0 {
			r.c.Spend(1)
		}
		r.c.Spend(len(r.space) / sedBytesPerStep)
		if r.executed > sedCommandsPerStep && r.allowance.Spent() || !engine.Known(r.space) || len(r.space)+len(r.hold) > engine.MaxValueBytes {
			return giveUp
		}
		command := &r.commands[at]
		switch selected := r.selects(at) != command.negated; {
		case !selected && command.name == '{', selected && r.jumps(command):
			at = command.target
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
	line := unknown
	for _, command := range r.commands {
		switch {
		case command.name == 's' && command.text != "" && !command.executes && r.rewritesEveryLine(command):
			line = expandReplacement(command.text, func(int) string { return line }) + unknown
		case command.executes:
			r.shell(expandReplacement(command.text, func(int) string { return line }) + unknown)
		case command.name == 'e':
			r.shell(cmp.Or(command.text, line))
		case command.name == 'w':
			r.write(command.text, unknown)
		case command.name == 'q' || command.name == 'Q':
			r.status = r.status.Or(engine.Status(command.number))
		default:
			line = unknown
		}
		r.write(command.file, unknown)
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
		re := r.pattern(a.re)
		return re != nil && re.MatchString(r.space)
	case '~':
		return r.number == a.line || a.step > 0 && r.number > a.line && (r.number-a.line)%a.step == 0
	}
	return a.kind == '1' && r.number == a.line
}

func (r *sedRun) pattern(re *regexp.Regexp) *regexp.Regexp {
	r.lastPattern = cmp.Or(re, r.lastPattern)
	return r.lastPattern
}

func (r *sedRun) jumps(command *sedCommand) bool {
	if command.name != 't' && command.name != 'T' {
		return command.name == 'b'
	}
	replaced := r.replaced
	r.replaced = false
	return replaced == (command.name == 't')
}
