package interp

import (
	"fmt"
	"math"
	"strings"
	"unicode"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// Sprintf formats as C does, with Python's %(name)s. The function next gives each argument, by its name if it has one.
func (m *Machine) Sprintf(format string, next func(name string, verb byte) Value) Value {
	var text Value = ""
	for {
		before, rest, _ := strings.Cut(format, "%")
		text = m.Concat(text, before)
		name := ""
		if strings.HasPrefix(rest, "(") {
			name, rest, _ = strings.Cut(rest[1:], ")")
		}
		verb := strings.TrimLeft(rest, "+-# .0123456789l")
		flags := strings.TrimRight(rest[:len(rest)-len(verb)], "l")
		switch {
		case verb == "" || verb[0] > unicode.MaxASCII:
			return m.Concat(text, verb)
		case verb[0] == '*':
			return m.Concat(text, Blur(next(name, 's'), next(name, 's')))
		case verb[0] == '%':
			text = m.Concat(text, "%")
		default:
			text = m.Concat(text, Map(next(name, verb[0]), func(v Value) Value { return m.Format(v, flags, verb[0]) }))
		}
		format = verb[1:]
	}
}

// InTurn gives Sprintf the arguments in order.
func (a Args) InTurn() func(string, byte) Value {
	position := -1
	return func(string, byte) Value {
		position++
		return a.Arg(position)
	}
}

// FormatFields replaces each {field} of a template by what fill gives for it. A doubled brace stands for one.
func (m *Machine) FormatFields(template string, fill func(field string) Value) Value {
	var text Value = ""
	for at := strings.IndexAny(template, "{}"); at >= 0; at = strings.IndexAny(template, "{}") {
		text = m.Concat(text, template[:at])
		brace, rest := template[at:at+1], template[at+1:]
		if brace == "}" || strings.HasPrefix(rest, brace) {
			text = m.Concat(text, brace)
			template = strings.TrimPrefix(rest, brace)
			continue
		}
		field, rest, _ := strings.Cut(rest, "}")
		text = m.Concat(text, fill(field))
		template = rest
	}
	return m.Concat(text, template)
}

// Format formats one value by printf's flags and verb.
func (m *Machine) Format(v Value, flags string, verb byte) string {
	const longestFlags = 5
	text := m.Text(v)
	number, isNumber := ParseNumber(text)
	switch {
	case !engine.Known(text):
		return text
	case len(flags) > longestFlags:
	case verb == 's':
		return fmt.Sprintf("%"+flags+"s", text)
	case verb == 'r':
		return m.Quoted(v)
	case !isNumber:
	case verb == 'd' || verb == 'i' || verb == 'u':
		return fmt.Sprintf("%"+flags+"d", int64(math.Trunc(number)))
	case verb == 'x' || verb == 'X' || verb == 'o' || verb == 'c':
		return fmt.Sprintf("%"+flags+string(verb), int64(number))
	case verb == 'f':
		return fmt.Sprintf("%"+flags+"f", number)
	}
	return Unknown
}

// Quoted is v as a literal in source.
func (m *Machine) Quoted(v Value) string {
	text, ok := v.(string)
	switch {
	case !ok || IsUnknown(text):
		return m.Text(v)
	case strings.Contains(text, "'") && !strings.Contains(text, `"`):
		return `"` + strings.NewReplacer(`\`, `\\`, "\n", `\n`).Replace(text) + `"`
	}
	return "'" + strings.NewReplacer(`\`, `\\`, "\n", `\n`, "'", `\'`).Replace(text) + "'"
}
