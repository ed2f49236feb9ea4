package filters

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

func headOrTail(c engine.Call) engine.Result {
	isTail := strings.HasSuffix(c.Name, "tail")
	first, rest := engine.Shift(c.Args)
	args := c.Args
	switch {
	case isTail && first == "-r" && len(rest) == 0:
		return tac(c, engine.Options{})
	case first != "" && engine.IsDigits(first[1:]) && (first[0] == '-' || first[0] == '+' && isTail):
		args = append([]string{"-n" + strings.TrimPrefix(first, "-")}, rest...)
	}
	o := engine.ParseOptions(args, "n,lines= c,bytes= q,quiet,silent z,zero-terminated")
	amount := cmp.Or(o.Value("c"), o.Value("n"), "10")
	count, err := strconv.Atoi(strings.TrimLeft(amount, "+-"))
	if o.Invalid != "" || err != nil || len(o.Operands) > 1 && !o.Has("q") {
		return c.Unfiltered()
	}
	fromEnd := amount[0] == '-' || isTail && amount[0] != '+'
	if isTail && !fromEnd { // "+2" names the first that is kept
		count = max(count-1, 0)
	}
	return transform(c, o.Operands, func(inputs []input) string {
		var out output
		for _, in := range inputs {
			before, after := divide(in.text, o, count, fromEnd)
			counted, kept := before, before
			if fromEnd {
				counted = after
			}
			if isTail {
				kept = after
			}
			if !engine.Known(counted) || o.Has("c") && !engine.Known(in.text) {
				kept = engine.UnknownFrom(in.text)
			}
			out.add(kept)
		}
		return out.String()
	})
}

// divide cuts text at so many lines or bytes from one of its ends.
func divide(text string, o engine.Options, count int, fromEnd bool) (before, after string) {
	lines := slices.DeleteFunc(strings.SplitAfter(text, lineEnd(o)), func(line string) bool { return line == "" })
	length := len(lines)
	if o.Has("c") {
		length = len(text)
	}
	at := min(count, length)
	if fromEnd {
		at = length - at
	}
	if !o.Has("c") {
		at = len(strings.Join(lines[:at], ""))
	}
	return text[:at], text[at:]
}
