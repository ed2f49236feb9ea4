package filters

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

func uniq(c engine.Call, o engine.Options) engine.Result {
	if len(o.Operands) > 1 {
		return c.Unfiltered()
	}
	run := transformKnown
	if !o.Has("c", "d", "u") { // dropping repeats never drops a line altogether
		run = transform
	}
	return run(c, o.Operands, func(inputs []input) string {
		var out output
		for lines := allLines(inputs, "\n"); len(lines) > 0; {
			count := 1
			for count < len(lines) && (lines[count] == lines[0] || o.Has("i") && strings.EqualFold(lines[count], lines[0])) {
				count++
			}
			if count > 1 && !o.Has("u") || count == 1 && !o.Has("d") {
				if o.Has("c") {
					out.add(fmt.Sprintf("%7d ", count))
				}
				out.add(lines[0], "\n")
			}
			lines = lines[count:]
		}
		return out.String()
	})
}

func rev(c engine.Call, o engine.Options) engine.Result {
	return eachLine(c, o.Operands, "\n", func(line string) string {
		runes := []rune(line)
		slices.Reverse(runes)
		return string(runes) + "\n"
	})
}

// column keeps the cells of a table apart, but does not align them.
func column(c engine.Call, o engine.Options) engine.Result {
	if !o.Has("t") {
		return c.Unfiltered()
	}
	return eachLine(c, o.Operands, "\n", func(line string) string { return strings.Join(strings.Fields(line), "  ") + "\n" })
}

func tac(c engine.Call, o engine.Options) engine.Result {
	return transform(c, o.Operands, func(inputs []input) string {
		var out output
		for _, in := range inputs {
			for _, line := range slices.Backward(strings.SplitAfter(in.text, "\n")) {
				if !engine.Known(line) {
					line = engine.UnknownFrom(line) + "\n"
				}
				out.add(line)
			}
		}
		return out.String()
	})
}

// wc is modelled for one count of one input.
func wc(c engine.Call, o engine.Options) engine.Result {
	if len(o.Operands) > 1 || len(o.List) != 1 {
		return c.Unfiltered()
	}
	return transformKnown(c, o.Operands, func(inputs []input) string {
		if inputs[0].exists == engine.Failure {
			return ""
		}
		text := inputs[0].text
		counts := map[string]int{"l": strings.Count(text, "\n"), "w": len(strings.Fields(text)), "c": len(text)}
		return strings.TrimSpace(fmt.Sprintln(counts[o.List[0].Name], strings.Join(o.Operands, ""))) + "\n"
	})
}

func printableStrings(c engine.Call, o engine.Options) engine.Result {
	const shortest = 4
	return eachLine(c, o.Operands, "\n", func(line string) string {
		runs := strings.FieldsFunc(line, func(r rune) bool { return r != '\t' && (r < ' ' || r > '~') })
		return joinLines(slices.DeleteFunc(runs, func(run string) bool { return len(run) < shortest }), "\n")
	})
}

// paste is modelled where it joins all lines into one, as for a list of PIDs.
func paste(c engine.Call, o engine.Options) engine.Result {
	delimiter := strings.Trim(engine.Unescape(o.ValueOr("d", "\t")), "\x00")
	if len(delimiter) > 1 || !o.Has("s") && strings.Trim(strings.Join(o.Operands, ""), "-") != "" {
		return c.Unfiltered()
	}
	if width := max(1, len(o.Operands)); !o.Has("s") { // each "-" takes a line of the input in turn
		return transformKnown(c, nil, func(inputs []input) string {
			var out output
			for row := range slices.Chunk(allLines(inputs, "\n"), width) {
				out.add(strings.Join(row, delimiter), strings.Repeat(delimiter, width-len(row)), "\n")
			}
			return out.String()
		})
	}
	return transform(c, o.Operands, func(inputs []input) string {
		var out output
		for _, in := range inputs {
			out.add(strings.Join(splitLines(in.text, "\n"), delimiter), "\n")
		}
		return out.String()
	})
}

// comm is modelled where it prints one column.
func comm(c engine.Call, o engine.Options) engine.Result {
	shown := slices.DeleteFunc([]string{"1", "2", "3"}, func(column string) bool { return o.Has(column) })
	if len(o.Operands) != 2 || len(shown) != 1 {
		return c.Unfiltered()
	}
	return transformKnown(c, o.Operands, func(inputs []input) string {
		columns := map[string][]string{}
		for left, right := splitLines(inputs[0].text, "\n"), splitLines(inputs[1].text, "\n"); len(left)+len(right) > 0; {
			switch {
			case len(right) == 0 || len(left) > 0 && left[0] < right[0]:
				columns["1"] = append(columns["1"], left[0])
				left = left[1:]
			case len(left) == 0 || right[0] < left[0]:
				columns["2"] = append(columns["2"], right[0])
				right = right[1:]
			default:
				columns["3"] = append(columns["3"], left[0])
				left, right = left[1:], right[1:]
			}
		}
		return joinLines(columns[shown[0]], "\n")
	})
}

func cut(c engine.Call, o engine.Options) engine.Result {
	ranges, ok := parseRanges(o.Value("b") + o.Value("f"))
	delimiter, end := cmp.Or(o.ValueOr("d", "\t"), "\x00"), lineEnd(o)
	if !ok || len(delimiter) != 1 || o.Has("b") && o.Has("f", "d", "s") {
		return engine.Exit(engine.Failure)
	}
	byBytes, delimitedOnly := o.Has("b"), o.Has("s")
	complement := o.Has("complement")
	wanted := func(index int) bool {
		return slices.ContainsFunc(ranges, func(r [2]int) bool { return index+1 >= r[0] && index+1 <= r[1] }) != complement
	}
	return eachLine(c, o.Operands, end, func(line string) string {
		switch {
		case byBytes:
			return string(pick([]byte(line), wanted)) + end
		case strings.Contains(line, delimiter):
			return strings.Join(pick(strings.Split(line, delimiter), wanted), delimiter) + end
		case delimitedOnly:
			return ""
		}
		return line + end
	})
}

func pick[T any](items []T, wanted func(index int) bool) []T {
	kept := items[:0]
	for i, item := range items {
		if wanted(i) {
			kept = append(kept, item)
		}
	}
	return kept
}

func parseRanges(list string) (ranges [][2]int, ok bool) {
	for item := range strings.SplitSeq(strings.ReplaceAll(list, " ", ","), ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, _ := strconv.Atoi(cmp.Or(from, "1"))
		last, _ := strconv.Atoi(cmp.Or(to, strconv.Itoa(math.MaxInt)))
		if from+to == "" || first < 1 || last < first {
			return nil, false
		}
		ranges = append(ranges, [2]int{first, last})
	}
	return ranges, true
}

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
