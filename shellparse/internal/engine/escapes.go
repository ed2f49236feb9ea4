package engine

import (
	"strconv"
	"strings"
)

// Unescape expands C-style backslash escapes, as printf's format and $'...' do.
func Unescape(text string) string {
	var out strings.Builder
	for {
		before, after, _ := strings.Cut(text, `\`)
		if after == "" {
			return out.String() + text
		}
		char, rest := CutEscape(after)
		out.WriteString(before + char)
		text = rest
	}
}

// CutEscape reads what follows a backslash, which must be something.
func CutEscape(text string) (char, rest string) {
	if at := strings.IndexByte(`abeEfnrtv\'"`, text[0]); at >= 0 {
		return "\a\b\x1b\x1b\f\n\r\t\v\\'\""[at : at+1], text[1:]
	}
	digits, base, width := text[1:], 16, 2
	switch text[0] {
	case 'x':
	case 'u':
		width = 4
	case 'U':
		width = 8
	default:
		digits, base, width = text, 8, 3
	}
	for width = min(width, len(digits)); width > 0; width-- {
		code, err := strconv.ParseUint(digits[:width], base, 32)
		if err == nil && (text[0] == 'u' || text[0] == 'U') {
			return string(rune(code)), digits[width:]
		} else if err == nil {
			return string([]byte{byte(code)}), digits[width:]
		}
	}
	return `\`, text
}
