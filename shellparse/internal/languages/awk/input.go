package awk

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

const (
	// mainInput is the source that the rules and a plain getline read.
	mainInput = "\x00"

	maxTurns = 1 << 14
)

// A turn is an item of the record loop. It is not the record itself, since a rule may call getline or change RS.
type turn int

// unread is what is left of a file or of a command's output, or None if that is not open.
func (r *runner) unread(source string) value { return r.State(r.sources, source, interp.None) }

// open leaves out the chance that a source is empty, which would make each of its lines uncertain.
func (r *runner) open(source string, content value) {
	content = interp.Map(content, func(v value) value {
		r.c.SpendOn(text(v))
		if v == "" {
			return nil
		}
		return v
	})
	r.SetState(r.sources, source, cmp.Or[value](content, ""))
}

// moreInput opens operands until one has something to read, and carries out the assignments among them.
func (r *runner) moreInput() bool {
	for text(r.unread(mainInput)) == "" && len(r.operands) > 0 {
		operand := r.operands[0]
		r.operands = r.operands[1:]
		if isAssignment(operand) {
			r.preset(operand)
			continue
		}
		content, exists := r.c.Captured().ReadData(operand)
		if exists != engine.Success {
			r.set("%status", interp.Unknown) // awks differ on whether they go on
		}
		r.open(mainInput, interp.FromCore(content))
		r.set("FILENAME", operand)
		r.set("FNR", 0.0)
	}
	return text(r.unread(mainInput)) != ""
}

// cut takes the next record off rest, which is what is left of a source.
func (r *runner) cut(source, rest string) (record string, found bool) {
	separator := r.setting("RS")
	record, after, _ := strings.Cut(rest, separator)
	if len(separator) != 1 && rest != "" { // paragraphs and patterns are not modelled
		record = interp.Blur(rest, separator)
		after = ""
	}
	r.SetState(r.sources, source, after)
	if source == mainInput && rest != "" {
		r.countRecord(record)
	}
	return record, rest != ""
}

func (r *runner) countRecord(record string) {
	step := value(1.0)
	if !known(record) {
		step = interp.Blur(record)
	}
	for _, name := range r.counters {
		r.set(name, r.Binary("+", r.get(name), step))
	}
}

// readRecords applies the rules to the main input.
func (r *runner) readRecords(rules tree.Node) {
	for r.Continues() && r.moreInput() {
		var outrun value // what stands for the turns that were left out
		r.Each(r.turns(), func(v value) {
			if _, single := v.(turn); single {
				r.applyRules(rules)
			} else {
				outrun = v
			}
		})
		if rest := r.unread(mainInput); outrun != nil && text(rest) != "" {
			r.open(mainInput, interp.Blur(rest, outrun))
			r.applyRules(rules)
		}
	}
}

// turns has an item for each record that the open file seems to have.
func (r *runner) turns() []interp.Item {
	separator := cmp.Or(r.setting("RS"), "\n")
	count := 0
	for _, rest := range interp.Alternatives(r.unread(mainInput)) {
		count = max(count, strings.Count(text(rest), separator))
	}
	items := make([]interp.Item, min(count+2, maxTurns))
	for i := range items {
		items[i].Value = turn(i)
	}
	return items
}

// applyRules reads one record. One with an unknown part may be any number of them.
func (r *runner) applyRules(rules tree.Node) {
	r.ForEach(r.unread(mainInput), func(rest value) value {
		record, found := r.cut(mainInput, text(rest))
		switch {
		case !known(record):
			unknown := tree.Value(interp.Blur(record))
			read := assign(wholeRecord(), unknown)
			r.EvalTree(tree.Sequence(read, &tree.While{Cond: unknown, Body: tree.Sequence(read, rules)}), r.globals)
		case found:
			r.setRecord(record, nil)
			r.EvalTree(rules, r.globals)
		}
		return nil
	})
}

// getline takes "<" and a file, "|" and a command, or nothing for the main input.
func (r *runner) getline(c *call) value {
	source := text(c.Arg(1))
	if c.Arg(0) == nil {
		source = mainInput
		r.moreInput()
	}
	return r.ForEach(r.unread(source), func(rest value) value {
		switch {
		case rest != interp.None:
		case c.Arg(0) == "|":
			r.open(source, r.Spawn(interp.Command{Via: "getline", Line: source, Capture: true}).Out)
		case c.Arg(0) == "<":
			content, exists := r.c.Captured().ReadData(source)
			if exists == engine.Failure {
				return -1.0
			}
			r.open(source, interp.FromCore(content))
		}
		return r.ForEach(r.unread(source), func(rest value) value { return r.readLine(source, text(rest)) })
	})
}

func (r *runner) readLine(source, rest string) value {
	record, found := r.cut(source, rest)
	r.set("%result", input(record))
	if known(record) {
		r.Consumed()
		return number(found)
	}
	r.SetState(r.sources, source, interp.Join(rest, r.unread(source))) // there may be more of it
	return interp.Blur(record)
}
