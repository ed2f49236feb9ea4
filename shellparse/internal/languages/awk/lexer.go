package awk

import (
	"errors"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

const (
	keywords    = " BEGIN END function func if else while for do break continue next nextfile exit return delete in getline print printf "
	twoSymbols  = " ++ -- += -= *= /= %= ^= == != <= >= && || !~ >> ** |& "
	continuers  = " , { && || ? : do else \n " // a line end after one of these is only space
	digits      = "0123456789"
	nameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" + digits
)

// A lexer reads only one token ahead, since it takes the parser to tell whether a slash divides.
type lexer struct {
	token string // as it is written, and empty at the end
	rest  string
}

// among reports whether a word is in a list that has spaces around each.
func among(list, word string) bool { return strings.Contains(list, " "+word+" ") }

func isName(word string) bool {
	return word != "" && strings.Trim(word, nameLetters) == "" && numberSize(word) == 0 && !among(keywords, word)
}

func (l *lexer) at(tokens string) bool { return among(tokens, l.token) }

func (l *lexer) take() string {
	taken := l.token
	text := skipSpace(l.rest, l.at(continuers))
	size := tokenSize(text)
	l.token, l.rest = text[:size], text[size:]
	return taken
}

func (l *lexer) accept(token string) bool {
	found := l.token == token
	if found {
		l.take()
	}
	return found
}

func (l *lexer) expect(token string) { l.require(l.accept(token)) }

func (l *lexer) require(holds bool) {
	if !holds {
		panic(tree.Failure{Err: errors.New(`unexpected "` + l.token + `"`)})
	}
}

// takeRegex reads the present token again, as the start of a regular expression.
func (l *lexer) takeRegex() string {
	text := l.token + l.rest
	size := quotedSize(text)
	l.rest = text[size:]
	l.take()
	return text[1 : size-1]
}

// skipSpace takes a carriage return for space, as gawk and mawk do: it ends neither a statement nor a comment.
func skipSpace(text string, lineEnds bool) string {
	for {
		text = strings.TrimLeft(text, " \t\r")
		switch {
		case strings.HasPrefix(text, "\\\n"), strings.HasPrefix(text, "\\\r\n"), lineEnds && strings.HasPrefix(text, "\n"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "#"):
			comment, _, _ := strings.Cut(text, "\n")
			text = text[len(comment):]
		default:
			return text
		}
	}
}

func tokenSize(text string) int {
	nameSize := len(text) - len(strings.TrimLeft(text, nameLetters))
	switch {
	case numberSize(text) > 0:
		return numberSize(text)
	case nameSize > 0 || text == "":
		return nameSize
	case text[0] == '"':
		return quotedSize(text)
	case strings.HasPrefix(text, engine.UnknownFrom(text[:min(len(text), len(engine.Unknown))])):
		return len(engine.Unknown)
	case len(text) > 1 && among(twoSymbols, text[:2]):
		return 2
	}
	return 1
}

// quotedSize measures a string or a regular expression, inside whose brackets a slash is ordinary.
func quotedSize(text string) int {
	class := -1 // where the open bracket's first member is
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch b := text[i]; {
		case strings.HasPrefix(text[i:], "\\\r\n"):
			i += 2
		case b == '\\':
			i++
		case b == text[0] && class < 0:
			return i + 1
		case b == '[' && text[0] == '/' && class < 0:
			class = len(text) - len(strings.TrimPrefix(text[i+1:], "^"))
		case b == ']' && i > class && (text[i-1] != ':' || !strings.Contains(text[max(class, 0):i], "[:")):
			class = -1
		}
	}
	panic(tree.Failure{Err: errors.New("a string or regular expression does not end")})
}

// numberSize is the length of the unsigned decimal number that text starts with.
func numberSize(text string) int {
	rest := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(text, digits), "."), digits)
	if mantissa := text[:len(text)-len(rest)]; mantissa == "" || mantissa == "." {
		return 0
	}
	if len(rest) > 1 && (rest[0] == 'e' || rest[0] == 'E') {
		exponent := strings.TrimPrefix(strings.TrimPrefix(rest[1:], "+"), "-")
		if after := strings.TrimLeft(exponent, digits); after != exponent {
			rest = after
		}
	}
	return len(text) - len(rest)
}

// unescape expands a string's escapes. Those that awk lacks keep their backslash, as in mawk, for use in a pattern.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return engine.Unescape(strings.NewReplacer(`\\`, `\\`, `\/`, "/", "\\\n", "", "\\\r\n", "").Replace(text))
}
