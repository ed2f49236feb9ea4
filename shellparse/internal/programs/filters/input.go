package filters

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// maxUnreadFiles is how many files are worth reading for a status alone.
const maxUnreadFiles = 16

// An input is one operand's content.
type input struct {
	name, text string
	exists     engine.Status
}

// withInputs reads the operands, or else standard input, and runs the filter on each thing that they may hold.
func withInputs(c engine.Call, operands []string, run func([]input) engine.Result) engine.Result {
	if len(operands) == 0 {
		operands = []string{"-"}
	}
	if c.Unread && len(operands) > maxUnreadFiles && !strings.HasPrefix(operands[0], "/proc/") {
		return engine.Unmodelled()
	}
	contents, inputs := make([]engine.Value, len(operands)), make([]input, len(operands))
	for i, name := range operands {
		inputs[i].name = name
		contents[i], inputs[i].exists = c.ReadData(name)
	}
	choices := engine.Combinations(contents)
	return c.EitherResult(len(choices), func(choice int) engine.Result {
		for i, text := range choices[choice] {
			inputs[i].text = text
			c.SpendOn(text)
		}
		return run(inputs)
	})
}

// readStatus is the status of a filter that fails only for a missing file.
func readStatus(inputs []input) engine.Status {
	status := engine.Success
	for _, in := range inputs {
		status = status.AllOf(in.exists)
	}
	return status
}

// transform runs a filter that has no effects, and fails only for a missing file.
func transform(c engine.Call, operands []string, convert func([]input) string) engine.Result {
	if c.Unread { // only the status matters, so no file is read
		status := engine.Success
		for _, name := range operands {
			if name != "-" {
				status = status.AllOf(c.Readable(name))
			}
		}
		if len(operands) == 0 || slices.Contains(operands, "-") {
			c.Stdin.ReadAll()
		}
		return engine.Result{Out: engine.Text(engine.Unknown), Status: status}
	}
	return withInputs(c, operands, func(inputs []input) engine.Result {
		return engine.Result{Out: engine.Text(convert(inputs)), Status: readStatus(inputs)}
	})
}

// transformKnown is transform for a filter that can say nothing unless it knows all of its input.
func transformKnown(c engine.Call, operands []string, convert func([]input) string) engine.Result {
	return transform(c, operands, func(inputs []input) string {
		for _, in := range inputs {
			if !engine.Known(in.text) {
				return engine.UnknownFrom(in.text)
			}
		}
		return convert(inputs)
	})
}

// eachLine runs a filter that treats every line alone. Convert returns the output for one known line.
func eachLine(c engine.Call, operands []string, end string, convert func(line string) string) engine.Result {
	return transform(c, operands, func(inputs []input) string {
		var out output
		for _, line := range allLines(inputs, end) {
			if engine.Known(line) {
				out.add(convert(line))
			} else {
				out.add(engine.UnknownFrom(line), end)
			}
		}
		return out.String()
	})
}

// splitLines returns lines without their ends.
func splitLines(text, end string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, end), end)
}

func allLines(inputs []input, end string) []string {
	var lines []string
	for _, in := range inputs {
		lines = append(lines, splitLines(in.text, end)...)
	}
	return lines
}

func joinLines(lines []string, end string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, end) + end
}

// lineEnd honours the option that most GNU filters have for NUL-terminated records.
func lineEnd(o engine.Options) string {
	if o.Has("z") {
		return "\x00"
	}
	return "\n"
}

// An output is text that stops growing once it is too long for a Value, which then ends in Unknown.
type output struct{ strings.Builder }

func (o *output) add(parts ...string) {
	for _, part := range parts {
		if !o.full() {
			o.WriteString(part)
		}
	}
}

func (o *output) full() bool { return o.Len() > engine.MaxValueBytes+len(engine.Unknown) }
