package engine

import "strings"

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
