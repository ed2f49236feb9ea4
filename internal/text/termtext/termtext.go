// Package termtext makes text from commands and processes safe to show on a terminal.
package termtext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line escapes whatever could drive a terminal or disguise text: control characters, line breaks,
// direction overrides and bytes that are not UTF-8.
func Line(s string) string { return escape(s, "") }

// Block is like Line, but keeps newlines and tabs.
func Block(s string) string { return escape(s, "\n\t") }

// Cut shortens s to at most limit characters, marking the cut with "...".
func Cut(s string, limit int) string {
	const mark = "..."
	count, end := 0, 0
	for i := range s {
		if count == max(limit-len(mark), 0) {
			end = i
		}
		if count++; count > limit {
			return s[:end] + mark
		}
	}
	return s
}

// Brief is Line, cut to at most limit characters.
func Brief(s string, limit int) string { return Cut(Line(Cut(s, limit)), limit) }

// JSON escapes, inside encoded JSON, the unsafe characters that JSON itself lets through. The value stays the same.
func JSON(encoded []byte) []byte {
	out := make([]byte, 0, len(encoded))
	for _, r := range string(encoded) {
		if r >= ' ' && unsafe(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

func escape(s, keep string) string {
	var b strings.Builder
	b.Grow(len(s))
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case !unsafe(r) || strings.ContainsRune(keep, r):
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteString(`\t`)
		case r < utf8.RuneSelf:
			fmt.Fprintf(&b, `\x%02x`, r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
		s = s[size:]
	}
	return b.String()
}

func unsafe(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
