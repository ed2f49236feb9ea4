package awk

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

type tokenKind int

const (
	tokEnd tokenKind = iota
	tokSymbol
	tokName
	tokCall // a name that touches its "("
	tokNumber
	tokString
	tokRegex
	tokUnknown
)

// A token's text is "\n" for the end of a line. Keywords are symbols.
type token struct {
	kind tokenKind
	text string
}

const (
	keywords    = " BEGIN END function func if else while for do break continue next nextfile exit return delete in getline print printf "
	twoSymbols  = " ++ -- += -= *= /= %= ^= == != <= >= && || !~ >> ** |& "
	digits      = "0123456789"
	nameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" + digits
)

func among(list, word string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

func scan(text string) []token {
	var tokens []token
	for {
		text = strings.TrimLeft(text, " \t\r")
		switch {
		case text == "":
			return append(tokens, token{})
		case strings.HasPrefix(text, "\\\n"):
			text = text[2:]
		case text[0] == '#':
			text = text[strings.IndexByte(text+"\n", '\n'):]
		default:
			var next token
			next, text = scanOne(text, len(tokens) > 0 && endsOperand(tokens[len(tokens)-1]))
			tokens = append(tokens, next)
		}
	}
}

// endsOperand reports whether a slash after the token divides.
func endsOperand(t token) bool {
	return t.kind != tokSymbol || slices.Contains([]string{")", "]", "++", "--"}, t.text)
}

func scanOne(text string, afterOperand bool) (token, string) {
	if size := numberPrefix(text); size > 0 {
		return token{tokNumber, text[:size]}, text[size:]
	}
	rest := strings.TrimLeft(text, nameLetters)
	switch name := text[:len(text)-len(rest)]; {
	case among(keywords, name):
		return token{tokSymbol, name}, rest
	case name != "" && strings.HasPrefix(rest, "("):
		return token{tokCall, name}, rest
	case name != "":
		return token{tokName, name}, rest
	case text[0] == '"':
		body, rest := scanQuoted(text)
		return token{tokString, unescape(body)}, rest
	case text[0] == '/' && !afterOperand:
		body, rest := scanQuoted(text)
		return token{tokRegex, body}, rest
	case strings.HasPrefix(text, engine.UnknownFrom(text[:min(len(text), len(engine.Unknown))])):
		return token{tokUnknown, text[:len(engine.Unknown)]}, text[len(engine.Unknown):]
	case len(text) > 1 && among(twoSymbols, text[:2]):
		return token{tokSymbol, strings.NewReplacer("**", "^", "|&", "|").Replace(text[:2])}, text[2:]
	}
	return token{tokSymbol, text[:1]}, text[1:]
}

// scanQuoted reads a string or a regular expression, inside whose brackets a slash is ordinary.
func scanQuoted(text string) (body, rest string) {
	class := -1 // where the open bracket's first member is
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch b := text[i]; {
		case b == '\\':
			i++
		case b == text[0] && class < 0:
			return text[1:i], text[i+1:]
		case b == '[' && text[0] == '/' && class < 0:
			if class = i + 1; strings.HasPrefix(text[class:], "^") {
				class++
			}
		case b == ']' && i > class && (text[i-1] != ':' || !strings.Contains(text[max(class, 0):i], "[:")):
			class = -1
		}
	}
	fail("a string or regular expression does not end")
	return "", ""
}

// numberPrefix is the length of the unsigned decimal number that text starts with.
func numberPrefix(text string) int {
	rest := strings.TrimLeft(text, digits)
	if after, ok := strings.CutPrefix(rest, "."); ok {
		rest = strings.TrimLeft(after, digits)
	}
	if mantissa := text[:len(text)-len(rest)]; mantissa == "" || mantissa == "." {
		return 0
	}
	if len(rest) > 1 && rest[0]|0x20 == 'e' {
		exponent := strings.TrimPrefix(strings.TrimPrefix(rest[1:], "+"), "-")
		if after := strings.TrimLeft(exponent, digits); after != exponent {
			rest = after
		}
	}
	return len(text) - len(rest)
}

// unescape expands a string's escapes. Those that awk lacks keep their backslash, as in mawk, for use in a pattern.
func unescape(text string) string {
	pieces := strings.Split(text, `\\`)
	for i, piece := range pieces {
		pieces[i] = engine.Unescape(strings.NewReplacer(`\/`, "/", "\\\n", "").Replace(piece))
	}
	return strings.Join(pieces, `\`)
}
