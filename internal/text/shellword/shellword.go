// Package shellword quotes text so that a shell reads it as one word.
package shellword

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// PowerShell takes curly single quotes for straight ones.
var powerShellQuotes = []string{"'", "‘", "’", "‚", "‛"}

// Join writes an argument list as a POSIX shell would read it back.
func Join(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = Quote(arg)
	}
	return strings.Join(words, " ")
}

// Quote quotes s for a POSIX shell, if it needs it as an argument.
func Quote(s string) string {
	if s != "" && !strings.ContainsAny(s, " \t\r\n'\"\\$`|&;<>()[]{}*?#~!") {
		return s
	}
	return QuoteAlways(s)
}

// QuoteAlways puts s in a POSIX shell's single quotes.
func QuoteAlways(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// QuoteProgram quotes s unless it is a plain path, so that it cannot be taken for an assignment.
// No "$NAME" is left whole in the result, because some runtimes expand those in their settings.
func QuoteProgram(s string) string {
	if s != "" && strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,+") == "" {
		return s
	}
	return strings.ReplaceAll(QuoteAlways(s), "$", "$''")
}

// QuotePowerShell quotes s for PowerShell.
func QuotePowerShell(s string) string {
	for _, quote := range powerShellQuotes {
		s = strings.ReplaceAll(s, quote, quote+quote)
	}
	return "'" + s + "'"
}

// Cut reads the POSIX word at the start of line, and returns it without its quotes.
func Cut(line string) (word, rest string) {
	var text strings.Builder
	for line != "" && line[0] != ' ' {
		var part string
		switch {
		case line[0] == '\'' || line[0] == '"':
			part, line, _ = strings.Cut(line[1:], line[:1])
		case line[0] == '\\' && len(line) > 1:
			part, line = line[1:2], line[2:]
		default:
			part, line = line[:1], line[1:]
		}
		text.WriteString(part)
	}
	return text.String(), line
}

// CutPowerShell reads the string that QuotePowerShell wrote at the start of line.
func CutPowerShell(line string) (word, rest string) {
	var text strings.Builder
	rest = strings.TrimPrefix(line, "'")
	for rest != "" {
		_, size := utf8.DecodeRuneInString(rest)
		char := rest[:size]
		rest = rest[size:]
		if slices.Contains(powerShellQuotes, char) {
			if !strings.HasPrefix(rest, char) {
				break
			}
			rest = rest[size:]
		}
		text.WriteString(char)
	}
	return text.String(), rest
}
