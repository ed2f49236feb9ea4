package awk

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

// sprintf leaves the text around an unknown argument known.
func sprintf(c *interp.Call) value {
	const longestFlags, widest = 12, 9999
	var out strings.Builder
	next := c.InTurn()
	for layout := text(next("")); out.Len() <= 2*engine.MaxValueBytes; {
		before, after, _ := strings.Cut(layout, "%")
		out.WriteString(before)
		verb := strings.TrimLeft(after, "-+ #.*l"+digits)
		flags := strings.TrimRight(after[:len(after)-len(verb)], "l")
		for strings.Contains(flags, "*") {
			flags = strings.Replace(flags, "*", strconv.Itoa(min(max(integer(next("")), -widest), widest)), 1)
		}
		switch {
		case verb == "":
			return out.String()
		case len(flags) > longestFlags:
			return out.String() + interp.Unknown
		case verb[0] == '%':
			out.WriteByte('%')
		default:
			out.WriteString(format("%"+flags, verb[0], next("")))
		}
		layout = verb[1:]
	}
	return out.String()
}

func format(flags string, verb byte, v value) string {
	switch {
	case !known(v) && verb == 's':
		return text(v)
	case !known(v):
	case verb == 's':
		return fmt.Sprintf(flags+"s", text(v))
	case verb == 'c' && isText(v):
		return fmt.Sprintf(flags+".1s", v)
	case verb == 'c':
		return fmt.Sprintf(flags+"s", []byte{byte(integer(v))})
	case verb == 'd' || verb == 'i' || verb == 'u':
		return fmt.Sprintf(flags+"d", int64(number(v)))
	case verb == 'o' || verb == 'x' || verb == 'X':
		return fmt.Sprintf(flags+string(verb), int64(number(v)))
	case (verb == 'g' || verb == 'G') && !strings.Contains(flags, "."):
		return format(flags+".6", verb, v)
	case strings.Contains("eEfgG", string(verb)):
		return fmt.Sprintf(flags+string(verb), number(v))
	}
	return interp.Blur(v)
}
