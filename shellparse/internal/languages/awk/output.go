package awk

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

// maxVersions is how many versions of an output are told apart, each with and without its uncertain pieces.
const maxVersions = engine.MaxAlternatives/2 - 1

// An output is standard output, a file or a command. It lists what any path wrote, so that a join neither loses
// a line nor copies one. A path's own state is only how many pieces of each passage it has written.
type output struct {
	redirection, name string
	passages          []*passage
}

// A passage is the pieces that were written up to a join of paths that disagree on their number.
type passage struct{ pieces []value }

func (r *runner) written(p *passage) value { return r.State(p, "written", 0.0) }

func (r *runner) write(o *output, piece value) {
	if piece == "" {
		return
	}
	if len(o.passages) == 0 || len(interp.Alternatives(r.written(o.passages[len(o.passages)-1]))) > 1 {
		o.passages = append(o.passages, &passage{})
	}
	p := o.passages[len(o.passages)-1]
	at := integer(r.written(p))
	if at == len(p.pieces) {
		p.pieces = append(p.pieces, nil)
	}
	p.pieces[at] = interp.Join(p.pieces[at], piece)
	r.SetState(p, "written", interp.Int(at+1))
}

func (r *runner) content(o *output) value {
	var items []interp.Item
	versions := 1
	for _, p := range o.passages {
		for at, piece := range p.pieces {
			texts := interp.Alternatives(piece)
			skips := func(count value) bool { return known(count) && integer(count) <= at }
			if versions*len(texts) <= maxVersions && !slices.ContainsFunc(interp.Alternatives(r.written(p)), skips) {
				versions *= len(texts)
				items = append(items, interp.Item{Value: piece})
				continue
			}
			for _, one := range texts {
				if item := uncertain(text(one)); len(items) == 0 || item != items[len(items)-1] {
					items = append(items, item)
				}
			}
		}
	}
	return r.JoinText(items, "")
}

// uncertain puts unknown text before a piece, since no filter after awk can tell how many such pieces there are.
func uncertain(piece string) interp.Item {
	separator := piece[len(strings.TrimRight(piece, " \t\n")):]
	return interp.Item{Value: interp.Blur(piece) + separator + piece, Maybe: true}
}

// print takes a redirection, its operand, and printf's text or a list of print's operands.
func (r *runner) print(c *call) {
	printed := c.Arg(2)
	if list, ok := printed.(*interp.Object); ok {
		operands := interp.Transform(r.Items(list), func(item *interp.Item) { item.Value = printable(item.Value) })
		printed = r.Concat(r.JoinText(operands, r.setting("OFS")), r.setting("ORS"))
	}
	r.write(r.destination(text(c.Arg(0)), text(c.Arg(1))), printed)
}

// sprintf converts each argument as its verb asks, since awk takes any text for a number.
func (r *runner) sprintf(c *call) value {
	next := c.From(1).InTurn()
	return r.Sprintf(text(c.Arg(0)), func(name string, verb byte) value {
		switch v := next(name, verb); {
		case verb == 's':
			return text(v)
		case !known(v) || verb == 'c' && isText(v):
			return interp.Blur(v)
		default:
			return number(v)
		}
	})
}

// printable is the text of each alternative, unless one is unknown and so covers the others.
func printable(v value) value {
	if slices.ContainsFunc(interp.Alternatives(v), interp.IsUnknown) {
		return interp.Blur(v)
	}
	return interp.Map(v, func(v value) value { return text(v) })
}

func (r *runner) destination(redirection, name string) *output {
	if redirection == "" || redirection[0] == '>' && (name == "/dev/stdout" || name == "-") {
		return &r.stdout
	}
	at := r.findOutput(name)
	if at < 0 {
		at = len(r.outputs)
		r.outputs = append(r.outputs, &output{redirection: redirection, name: name})
	}
	return r.outputs[at]
}

func (r *runner) findOutput(name string) int {
	r.c.Spend(len(r.outputs) / elementsPerStep)
	return slices.IndexFunc(r.outputs, func(o *output) bool { return o.name == name })
}

// flush writes a file or runs a command, and returns the status.
func (r *runner) flush(o *output) value {
	if o.redirection[0] == '|' {
		return r.shell(interp.Command{Via: "print", Line: o.name, Input: r.content(o)})
	}
	r.WriteFile(o.name, r.content(o), o.redirection == ">>")
	return 0.0
}

func (r *runner) close(name string) value {
	r.SetState(r.sources, name, interp.None)
	at := r.findOutput(name)
	if at < 0 {
		return interp.Unknown
	}
	closed := r.outputs[at]
	r.outputs = slices.Delete(r.outputs, at, at+1)
	return r.flush(closed)
}

// shell runs a command whose output is mixed into awk's own.
func (r *runner) shell(command interp.Command) value {
	command.Capture = !r.c.Unread
	child := r.Spawn(command)
	r.write(&r.stdout, child.Out)
	return interp.FromStatus(child.Status)
}
