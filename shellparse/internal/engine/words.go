package engine

import (
	"strings"

	"github.com/guardctl/guardctl/internal/text/shellword"
)

// SplitWords cuts text at blanks that no quote or backslash protects.
func SplitWords(text string) (words []string) {
	var word strings.Builder
	var quote byte
	started := false
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case quote != 0 && b == quote:
			quote = 0
		case quote == 0 && (b == '\'' || b == '"'):
			quote, started = b, true
		case quote == 0 && (b == ' ' || b == '\t' || b == '\n'):
			if started {
				words, started = append(words, word.String()), false
				word.Reset()
			}
		default:
			if b == '\\' && i+1 < len(text) && (quote == 0 || quote == '"' && strings.Contains(`"\`, text[i+1:i+2])) {
				i++
			}
			word.WriteByte(text[i])
			started = true
		}
	}
	if started {
		words = append(words, word.String())
	}
	return words
}

// WithAssignments applies the NAME=VALUE words that come before a command, and returns the rest.
func (c Context) WithAssignments(args []string) (Context, []string) {
	for ; len(args) > 0; args = args[1:] {
		name, value, assigns := strings.Cut(args[0], "=")
		if !assigns {
			break
		}
		c = c.Setenv(name, Text(value))
	}
	return c, args
}

// Shift splits off the first word, which is empty if there is none.
func Shift(words []string) (string, []string) {
	if len(words) == 0 {
		return "", nil
	}
	return words[0], words[1:]
}

// Items splits lists whose items stand between commas or blanks.
func Items(lists ...string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(lists, " "), ",", " "))
}

// IsDigits reports whether text is one or more decimal digits.
func IsDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// Join writes an argument list as a POSIX shell would read it back.
func Join(argv []string) string { return shellword.Join(argv) }

// Quote writes one word as a POSIX shell would read it back.
func Quote(word string) string { return shellword.Quote(word) }
