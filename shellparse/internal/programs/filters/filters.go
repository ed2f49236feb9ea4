// Package filters models the programs that stand between a lookup and a kill: grep, sed, cut and their kin.
//
// Known input gives the real program's output. A line with an unknown part may
// be any number of lines, so it stays unknown, and so does whatever depends on counting past it.
package filters

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// Programs are the package's entries. Those with a "g" in front are GNU's on macOS.
var Programs = []engine.Entry{
	{Names: "head,ghead,tail,gtail", Traits: engine.Filter, Run: headOrTail},
	{Names: "grep,egrep,fgrep,ggrep", Traits: engine.Filter, Given: grep, Grammar: grepGrammar},
	{Names: "rg", Traits: engine.Filter, Given: ripgrep, Grammar: ripgrepGrammar},
	{Names: "sed,gsed", Run: sed},
	{Names: "sort,gsort", Run: sortLines},
	{Names: "basename", Given: basename, Grammar: "+ a,multiple s,suffix= z,zero"},
	{Names: "dirname", Given: dirname, Grammar: "z,zero"},
	{Names: "dos2unix,fromdos", Given: dos2unix, Grammar: "n,newfile c,convmode= !i,info=? !h,help !V,version"},
	{Names: "seq", Traits: engine.Filter, Run: seq},
	{Names: "expr", Traits: engine.Filter, Run: expr},
	{Names: "tr,gtr", Traits: engine.Filter, Given: tr, Grammar: "+ c,C,complement d,delete s,squeeze-repeats"},
	{Names: "cut,gcut", Traits: engine.Filter, Given: cut, Grammar: "b,c,bytes,characters= f,fields= d,delimiter= s,only-delimited n z,zero-terminated complement"},
	{Names: "paste", Traits: engine.Filter, Given: paste, Grammar: "s,serial d,delimiters="},
	{Names: "comm", Traits: engine.Filter, Given: comm, Grammar: "1 2 3 nocheck-order"},
	{Names: "uniq", Traits: engine.Filter, Given: uniq, Grammar: "c,count d,repeated u,unique i,ignore-case"},
	{Names: "rev", Traits: engine.Filter, Given: rev},
	{Names: "tac", Traits: engine.Filter, Given: tac},
	{Names: "column", Traits: engine.Filter, Given: column, Grammar: "t,table"},
	{Names: "wc", Traits: engine.Filter, Given: wc, Grammar: "l,lines w,words c,bytes"},
	{Names: "strings", Traits: engine.Filter, Given: printableStrings, Grammar: "a,all"},
	{Names: "base64", Traits: engine.Filter, Given: base64Codec, Grammar: "d,D,decode i,ignore-garbage w,wrap="},
	{Names: "xxd", Traits: engine.Filter, Given: xxd, Grammar: "r=? p=?"},
}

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
