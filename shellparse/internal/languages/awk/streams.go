package awk

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// streams are a program's input and output.
type streams struct {
	operands      []string // those not yet opened
	rest          string   // what is left of the open one
	mayHaveExited bool

	out     output
	sinks   []*sink
	sources map[string]*string // what is left of each file and command that getline reads
}

// An output keeps what may have been written apart from what surely was.
type output struct{ possible, sure strings.Builder }

func (o *output) write(s string, certain bool) {
	if o.possible.Len() > 2*engine.MaxValueBytes {
		return
	}
	if !certain && engine.Known(s) && s != "" { // it stands beside an unknown amount of more such text
		o.possible.WriteString(engine.Unknown + strings.Repeat("\n", strings.Count(s[len(s)-1:], "\n")))
	}
	if o.possible.WriteString(s); certain {
		o.sure.WriteString(s)
	}
}

func (o *output) value() engine.Value { return engine.OneOf(o.possible.String(), o.sure.String()) }

// A sink is a file or a command that print writes to.
type sink struct {
	how, name string
	output
}

func (in *interpreter) print(n *node) {
	args := in.evalAll(n.args[1:])
	if len(args) == 0 {
		args = []value{in.record.value}
	}
	var line string
	if n.op == "printf" {
		line = format(args[0].String(), args[1:])
	} else {
		line = join(args, in.global("OFS").String()) + in.global("ORS").String()
	}
	in.c.SpendOn(line)
	in.destination(n).write(line, in.certain())
}

func (in *interpreter) destination(n *node) *output {
	name := in.eval(n.args[0]).String()
	if n.args[0] == nil || n.text != "|" && (name == "/dev/stdout" || name == "-") {
		return &in.out
	}
	in.c.Spend(len(in.sinks) / 16)
	at := slices.IndexFunc(in.sinks, func(s *sink) bool { return s.name == name })
	if at < 0 {
		at, in.sinks = len(in.sinks), append(in.sinks, &sink{how: n.text, name: name})
	}
	return &in.sinks[at].output
}

func (in *interpreter) flush(s *sink) engine.Status {
	switch s.how {
	case ">":
		in.c.WriteFile(s.name, s.value())
	case ">>":
		in.c.AppendFile(s.name, s.value())
	default:
		result := in.c.WithStdin(s.possible.String()).Shell(s.name)
		in.out.write(result.Out.Flat(), s.sure.Len() > 0)
		return result.Status
	}
	return engine.Success
}

func (in *interpreter) close(name string) value {
	delete(in.sources, name)
	at := slices.IndexFunc(in.sinks, func(s *sink) bool { return s.name == name })
	if at < 0 {
		return unknown()
	}
	closed := in.sinks[at]
	in.sinks = slices.Delete(in.sinks, at, at+1)
	return statusValue(in.flush(closed))
}

func (in *interpreter) closeAll() {
	for _, s := range in.sinks {
		in.flush(s)
	}
}

func statusValue(status engine.Status) value {
	if status == engine.Undecided {
		return unknown()
	}
	return integer(int(status))
}

// shell runs a command, on a path of its own if it may not run at all.
func (in *interpreter) shell(c engine.Context, command string) (result engine.Result) {
	paths := 1
	if !in.certain() {
		paths = 2
	}
	c.Either(paths, func(path int) bool {
		if path == 0 {
			result = c.Shell(command)
		}
		return true
	})
	return result
}

// system mixes the command's output into awk's own.
func (in *interpreter) system(command string) value {
	result := in.shell(in.c, command)
	in.out.write(result.Out.Flat(), in.certain())
	return statusValue(result.Status)
}

// nextRecord reads the main input, and takes in assignments among the operands on the way.
func (in *interpreter) nextRecord() (string, bool) {
	for {
		if record, found := in.cutRecord(&in.rest); found || len(in.operands) == 0 {
			return record, found
		}
		operand := in.operands[0]
		if in.operands = in.operands[1:]; in.preset(operand) {
			continue
		}
		content, exists := in.c.Captured().ReadData(operand)
		if in.rest = merged(content); exists != engine.Success {
			in.status = engine.Undecided // awks differ on whether they go on
		}
		in.c.SpendOn(in.rest)
		in.set(in.global("FILENAME"), text(operand))
		in.set(in.global("FNR"), number(0))
	}
}

// merged is the text of a file that may hold several things. It is known only if all but one are empty.
func merged(content engine.Value) string {
	var kept []string
	for _, alternative := range content.Alternatives() {
		if alternative != "" {
			kept = append(kept, alternative)
		}
	}
	if len(kept) > 1 {
		return content.Flat()
	}
	return strings.Join(kept, "")
}

func (in *interpreter) getline(n *node) value {
	var record string
	var found bool
	if n.text == "" {
		if record, found = in.nextRecord(); found {
			in.countRecord(record)
		}
	} else if source := in.source(n.text, in.eval(n.args[1]).String()); source == nil {
		return number(-1)
	} else if record, found = in.cutRecord(source); !engine.Known(record) {
		*source = engine.UnknownFrom(record)
	}
	if !found && in.certain() {
		return number(0)
	} else if !found {
		record = engine.Unknown
	}
	if n.args[0] == nil {
		in.setRecord(record)
	} else {
		in.assign(n.args[0], input(record))
	}
	if !engine.Known(record) {
		return unknown(text(record))
	}
	return number(1)
}

// source opens a file or starts a command, or returns nil for a file that is missing.
func (in *interpreter) source(how, name string) *string {
	if in.sources[name] == nil {
		var content engine.Value
		var exists engine.Status
		if how == "|" {
			content = in.shell(in.c.Captured(), name).Out
		} else if content, exists = in.c.Captured().ReadData(name); exists == engine.Failure {
			return nil
		}
		in.sources[name] = new(merged(content))
	}
	return in.sources[name]
}
