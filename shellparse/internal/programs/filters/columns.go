package filters

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// paste is modelled where it joins all lines into one, as for a list of PIDs.
func paste(c engine.Call, o engine.Options) engine.Result {
	delimiter := "\t"
	if o.Has("d") {
		delimiter = strings.Trim(engine.Unescape(o.Value("d")), "\x00")
	}
	if !o.Has("s") || len(delimiter) > 1 {
		return unmodelled(c)
	}
	return transform(c, o.Operands, func(inputs []input) string {
		var out output
		for _, in := range inputs {
			out.add(strings.Join(splitLines(in.text, "\n"), delimiter), "\n")
		}
		return out.String()
	})
}

func comm(c engine.Call, o engine.Options) engine.Result {
	if len(o.Operands) != 2 {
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
