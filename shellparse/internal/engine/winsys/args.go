// Package winsys holds what PowerShell, cmd.exe and the Windows programs all
// need to know of Windows: command lines, the machine's names, and WMI.
package winsys

import "strings"

// Split cuts a command line into arguments as the C runtime does.
func Split(line string) []string {
	var args []string
	var arg strings.Builder
	started, quoted := false, false
	for i := 0; i < len(line); i++ {
		switch b := line[i]; {
		case !quoted && (b == ' ' || b == '\t' || b == '\r' || b == '\n'):
			if started {
				args = append(args, arg.String())
			}
			arg.Reset()
			started = false
			continue
		case b == '\\':
			i = unescape(&arg, line, i)
		case b == '"' && quoted && strings.HasPrefix(line[i:], `""`):
			arg.WriteByte('"')
			i++
		case b == '"':
			quoted = !quoted
		default:
			arg.WriteByte(b)
		}
		started = true
	}
	if started {
		args = append(args, arg.String())
	}
	return args
}

// unescape reads the backslashes at line[at:], which are special only before a quote, and returns the last index it used.
func unescape(arg *strings.Builder, line string, at int) int {
	end := len(line) - len(strings.TrimLeft(line[at:], `\`))
	count := end - at
	if end == len(line) || line[end] != '"' {
		arg.WriteString(line[at:end])
		return end - 1
	}
	arg.WriteString(line[at : at+count/2])
	if count%2 == 0 {
		return end - 1
	}
	arg.WriteByte('"')
	return end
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
	if arg != "" && !strings.ContainsAny(arg, " \t\r\n\"") {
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
func Lines(text string) []string {
	if text == "" {
		return nil
	}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSuffix(line, "\r")
	}
	return lines
}
