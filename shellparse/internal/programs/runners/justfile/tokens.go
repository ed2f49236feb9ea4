package justfile

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// tokenize reads one line, and those that brackets or a backslash join to it.
// A string becomes its value after a `"`, and a command its text after a backtick.
func tokenize(text string) (tokens []string, rest string) {
	for depth := 0; text != ""; {
		length := 1
		switch b := text[0]; {
		case b == '\n' && depth <= 0:
			return tokens, text[1:]
		case b == ' ' || b == '\t' || b == '\n':
		case b == '\\':
			length = min(2, len(text))
		case b == '#':
			comment, _, _ := strings.Cut(text, "\n")
			length = len(comment)
		case b == '"' || b == '\'' || b == '`':
			var token string
			token, length = quoted(text)
			tokens = append(tokens, token)
		case isName(text):
			for length < len(text) && (isName(text[length:]) || strings.IndexByte("-0123456789", text[length]) >= 0) {
				length++
			}
			tokens = append(tokens, text[:length])
		default:
			if slices.Contains([]string{":=", "==", "!=", "=~", "&&", "||"}, text[:min(2, len(text))]) {
				length = 2
			}
			depth += strings.Count("([{", text[:1]) - strings.Count(")]}", text[:1])
			tokens = append(tokens, text[:length])
		}
		text = text[length:]
	}
	return tokens, ""
}

func quoted(text string) (token string, length int) {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text, triple) {
		quote = triple
	}
	end := len(quote)
	for ; end < len(text) && !strings.HasPrefix(text[end:], quote); end++ {
		if text[end] == '\\' && quote[0] == '"' && end+1 < len(text) {
			end++
		}
	}
	token, length = text[len(quote):end], min(end+len(quote), len(text))
	switch quote[0] {
	case '`':
		return "`" + token, length
	case '"':
		token = engine.Unescape(token)
	}
	return `"` + token, length
}

func isName(token string) bool {
	return token != "" && (token[0] == '_' || token[0]|0x20 >= 'a' && token[0]|0x20 <= 'z')
}

// stringsIn returns the values of the string literals among tokens.
func stringsIn(tokens []string) (values []string) {
	for _, token := range tokens {
		if value, ok := strings.CutPrefix(token, `"`); ok {
			values = append(values, value)
		}
	}
	return values
}
