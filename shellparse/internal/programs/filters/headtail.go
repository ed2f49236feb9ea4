package filters

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const endsGrammar = "n,lines= c,bytes= q,quiet,silent v,verbose z,zero-terminated"

// A portion takes part of a list of lines or bytes. It returns the bounds, and whether they count from the end.
type portion func(length, count int, sign byte) (from, to int, fromEnd bool)

func head(c engine.Call) engine.Result {
	return takePortion(c, func(length, count int, sign byte) (int, int, bool) {
		if sign == '-' {
			return 0, max(0, length-count), true
		}
		return 0, min(count, length), false
	})
}

func tail(c engine.Call) engine.Result {
	if len(c.Args) == 1 && c.Args[0] == "-r" {
		return tac(c, engine.Options{})
	}
	return takePortion(c, func(length, count int, sign byte) (int, int, bool) {
		if sign == '+' {
			return min(max(count-1, 0), length), length, false
		}
		return max(0, length-count), length, true
	})
}

func takePortion(c engine.Call, take portion) engine.Result {
	args := slices.Clone(c.Args)
	if len(args) > 0 && args[0] != "" && engine.IsDigits(args[0][1:]) {
		if args[0][0] == '-' {
			args[0] = "-n" + args[0][1:]
		} else if args[0][0] == '+' && strings.HasSuffix(c.Name, "tail") {
			args[0] = "-n" + args[0]
		}
	}
	o := engine.ParseOptions(args, endsGrammar)
	amount := cmp.Or(o.Value("c"), o.Value("n"), "10")
	count, err := strconv.Atoi(strings.TrimLeft(amount, "+-"))
	if o.Invalid != "" || err != nil {
		return unmodelled(c)
	}
	return transform(c, o.Operands, func(inputs []input) string {
		var out output
		for _, in := range inputs {
			if in.exists != engine.Failure && (o.Has("v") || len(inputs) > 1 && !o.Has("q")) {
				out.add(strings.Repeat("\n", min(1, out.Len())), "==> ", in.name, " <==\n")
			}
			if from, to, _ := take(len(in.text), count, amount[0]); !o.Has("c") {
				out.add(takeLines(in.text, lineEnd(o), func(length int) (int, int, bool) { return take(length, count, amount[0]) }))
			} else if engine.Known(in.text) {
				out.add(in.text[from:to])
			} else {
				out.add(engine.UnknownFrom(in.text))
			}
		}
		return out.String()
	})
}

// takeLines is exact when no unknown line lies among those that are counted.
func takeLines(text, end string, take func(length int) (from, to int, fromEnd bool)) string {
	lines := strings.SplitAfter(text, end)
	if lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	from, to, fromEnd := take(len(lines))
	counted := lines[:to]
	switch {
	case fromEnd && to == len(lines):
		counted = lines[from:]
	case fromEnd:
		counted = lines[to:]
	case from > 0:
		counted = lines[:from]
	}
	if !engine.AllKnown(counted) {
		return engine.UnknownFrom(counted...)
	}
	return strings.Join(lines[from:to], "")
}
