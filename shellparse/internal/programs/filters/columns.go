package filters

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

func paste(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "s,serial d,delimiters=")
	if o.Invalid != "" {
		return unmodelled(c)
	}
	delimiters := []string{"\t"}
	if o.Has("d") {
		delimiters = strings.Split(cmp.Or(engine.Unescape(o.Value("d")), "\x00"), "")
	}
	var out output
	addRow := func(cells []string) {
		for i, cell := range cells {
			if i > 0 {
				out.add(strings.Trim(delimiters[(i-1)%len(delimiters)], "\x00"))
			}
			out.add(cell)
		}
		out.add("\n")
	}
	if o.Has("s") && len(delimiters) == 1 {
		return transform(c, o.Operands, func(inputs []input) string {
			out.Reset()
			for _, in := range inputs {
				addRow(splitLines(in.text, "\n"))
			}
			return out.String()
		})
	}
	if o.Has("s") {
		return unmodelled(c)
	}
	return transformKnown(c, o.Operands, func(inputs []input) string {
		out.Reset()
		sideBySide(inputs, func(cells []string) bool { addRow(cells); return !out.full() })
		return out.String()
	})
}

// sideBySide passes on a line of each input at a time. Every "-" draws on the same lines.
func sideBySide(inputs []input, row func(cells []string) bool) {
	sources := make([]*[]string, len(inputs))
	var stdin *[]string
	for i, in := range inputs {
		if sources[i] = new(splitLines(in.text, "\n")); in.name == "-" {
			stdin = cmp.Or(stdin, sources[i])
			sources[i] = stdin
		}
	}
	for {
		cells, found := make([]string, len(inputs)), false
		for i, lines := range sources {
			if len(*lines) > 0 {
				cells[i], *lines, found = (*lines)[0], (*lines)[1:], true
			}
		}
		if !found || !row(cells) {
			return
		}
	}
}

func column(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "t,table")
	if o.Invalid != "" || !o.Has("t") {
		return unmodelled(c)
	}
	return transformKnown(c, o.Operands, func(inputs []input) string {
		var rows [][]string
		var widths []int
		for _, line := range allLines(inputs, "\n") {
			cells := strings.Fields(line)
			for i, cell := range cells {
				if i == len(widths) {
					widths = append(widths, 0)
				}
				widths[i] = max(widths[i], len(cell))
			}
			if len(cells) > 0 {
				rows = append(rows, cells)
			}
		}
		var out output
		for _, cells := range rows {
			for i := 0; i < len(widths) && !out.full(); i++ {
				cell := ""
				if i < len(cells) {
					cell = cells[i]
				}
				if out.add(cell); i < len(widths)-1 {
					out.add(strings.Repeat(" ", widths[i]-len(cell)+2))
				}
			}
			out.add("\n")
		}
		return out.String()
	})
}

func comm(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "1 2 3 nocheck-order")
	if o.Invalid != "" || len(o.Operands) != 2 {
		return unmodelled(c)
	}
	return transformKnown(c, o.Operands, func(inputs []input) string {
		var out output
		emit := func(column int, line string) {
			for before := range column {
				if !o.Has("123"[before:before+1]) && !o.Has("123"[column:column+1]) {
					out.add("\t")
				}
			}
			if !o.Has("123"[column : column+1]) {
				out.add(line, "\n")
			}
		}
		for left, right := splitLines(inputs[0].text, "\n"), splitLines(inputs[1].text, "\n"); len(left)+len(right) > 0; {
			switch {
			case len(right) == 0 || len(left) > 0 && left[0] < right[0]:
				emit(0, left[0])
				left = left[1:]
			case len(left) == 0 || right[0] < left[0]:
				emit(1, right[0])
				right = right[1:]
			default:
				emit(2, left[0])
				left, right = left[1:], right[1:]
			}
		}
		return out.String()
	})
}
