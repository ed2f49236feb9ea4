// Package winsys holds what PowerShell, cmd.exe and the Windows programs all
// need to know of Windows: command lines, the machine's names, and WMI.
package winsys

import "strings"

const blanks = " \t\r\n"

// Split cuts a command line into arguments as the C runtime does. Backslashes are special only before a quote.
func Split(line string) (args []string) {
	for line = strings.TrimLeft(line, blanks); line != ""; line = strings.TrimLeft(line, blanks) {
		var arg []byte
		for quoted := false; line != "" && (quoted || !strings.Contains(blanks, line[:1])); {
			rest := strings.TrimLeft(line, `\`)
			backslashes := len(line) - len(rest)
			switch {
			case backslashes > 0 && strings.HasPrefix(rest, `"`):
				arg = append(arg, line[:backslashes/2]+rest[:backslashes%2]...)
				line = rest[backslashes%2:]
			case quoted && strings.HasPrefix(line, `""`):
				arg = append(arg, '"')
				line = line[2:]
			case line[0] == '"':
				quoted = !quoted
				line = line[1:]
			default:
				arg = append(arg, line[:max(1, backslashes)]...)
				line = line[max(1, backslashes):]
			}
		}
		args = append(args, string(arg))
	}
	return args
}

// Join writes arguments as a command line that Split reads back.
func Join(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = quote(arg)
	}
	return strings.Join(words, " ")
}

func quote(arg string) string {
	if arg != "" && !strings.ContainsAny(arg, blanks+`"`) {
		return arg
	}
	word, backslashes := []byte{'"'}, 0
	for i := range len(arg) {
		if arg[i] == '"' {
			word = append(word, strings.Repeat(`\`, backslashes+1)...)
		}
		if backslashes++; arg[i] != '\\' {
			backslashes = 0
		}
		word = append(word, arg[i])
	}
	return string(word) + strings.Repeat(`\`, backslashes) + `"`
}

// Lines splits a program's output, whichever way its lines end.
func Lines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	return lines
}
