package filters

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

func uniq(c engine.Call, o engine.Options) engine.Result {
	if len(o.Operands) > 1 {
		return unmodelled(c)
	}
	run, fold := transformKnown, o.Has("i")
	if !o.Has("c", "d", "u") { // dropping repeats never drops a line altogether
		run = transform
	}
	return run(c, o.Operands, func(inputs []input) string {
		var out output
		for lines := allLines(inputs, lineEnd(o)); len(lines) > 0; {
			count := 1
			for count < len(lines) && (lines[count] == lines[0] || fold && strings.EqualFold(lines[count], lines[0])) {
				count++
			}
			if count > 1 && !o.Has("u") || count == 1 && !o.Has("d") {
				if o.Has("c") {
					out.add(fmt.Sprintf("%7d ", count))
				}
				out.add(lines[0], lineEnd(o))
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

func wc(c engine.Call, o engine.Options) engine.Result {
	if len(o.Operands) > 1 {
		return unmodelled(c)
	}
	return transformKnown(c, o.Operands, func(inputs []input) string {
		text, all := inputs[0].text, len(o.List) == 0
		var counts []int
		for i, count := range []int{strings.Count(text, "\n"), len(strings.Fields(text)), utf8.RuneCountInString(text), len(text)} {
			if option := "lwmc"[i : i+1]; o.Has(option) || all && option != "m" {
				counts = append(counts, count)
			}
		}
		width := 7
		if len(counts) == 1 {
			width = 1
		} else if len(o.Operands) > 0 {
			width = len(strconv.Itoa(len(text)))
		}
		var words []string
		for _, count := range counts {
			words = append(words, fmt.Sprintf("%*d", width, count))
		}
		if inputs[0].exists == engine.Failure {
			return ""
		}
		return strings.Join(append(words, o.Operands...), " ") + "\n"
	})
}

func printableStrings(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "a,all n,bytes=")
	least, err := strconv.Atoi(cmp.Or(o.Value("n"), "4"))
	if o.Invalid != "" || err != nil {
		return unmodelled(c)
	}
	return eachLine(c, o.Operands, "\n", func(line string) string {
		runs := strings.FieldsFunc(line, func(r rune) bool { return r != '\t' && (r < ' ' || r > '~') })
		return joinLines(slices.DeleteFunc(runs, func(run string) bool { return len(run) < least }), "\n")
	})
}
