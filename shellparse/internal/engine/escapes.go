package engine

import (
	"strconv"
	"strings"
)

// Unescape expands C-style backslash escapes, as printf's format and $'...' do.
func Unescape(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		out.WriteString(before)
		if !found || after == "" {
			if found {
				out.WriteByte('\\')
			}
			return out.String()
		}
		text = unescapeOne(&out, after)
	}
}

func unescapeOne(out *strings.Builder, text string) (rest string) {
	if at := strings.IndexByte(`abeEfnrtv\'"`, text[0]); at >= 0 {
		out.WriteByte("\a\b\x1b\x1b\f\n\r\t\v\\'\""[at])
		return text[1:]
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
		if code, err := strconv.ParseUint(digits[:width], base, 32); err == nil {
			if text[0] == 'u' || text[0] == 'U' {
				out.WriteRune(rune(code))
			} else {
				out.WriteByte(byte(code))
			}
			return digits[width:]
		}
	}
	out.WriteByte('\\')
	return text
}
