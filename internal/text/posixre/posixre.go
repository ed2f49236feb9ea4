// Package posixre compiles POSIX regular expressions, with the GNU extensions, to Go's.
package posixre

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// Flags select a grammar and its options.
type Flags uint

// The zero value is a basic expression (BRE).
const (
	Extended   Flags = 1 << iota // ERE
	IgnoreCase                   // as grep -i
	Lenient                      // an ERE operator with nothing to repeat is no error, as in grep -E
)

// A real program fails on an invalid pattern, while an unsupported one may match anything.
var (
	ErrInvalid     = errors.New("invalid regular expression")
	ErrUnsupported = errors.New("unsupported regular expression")
)

const maxPatternBytes = 1 << 14

// Compile returns a leftmost-longest matcher in which "." also matches a newline.
func Compile(pattern string, flags Flags) (*regexp.Regexp, error) {
	expr, err := Translate(pattern, flags)
	if err != nil {
		return nil, err
	}
	re, err := regexp.Compile(expr)
	if err != nil {
		var cause *syntax.Error
		if errors.As(err, &cause) && (cause.Code == syntax.ErrMissingParen || cause.Code == syntax.ErrInvalidCharRange) {
			return nil, ErrInvalid
		}
		return nil, ErrUnsupported
	}
	re.Longest()
	return re, nil
}

// Translate returns the pattern in Go's syntax, as one group that captures nothing itself.
func Translate(pattern string, flags Flags) (string, error) {
	if len(pattern) > maxPatternBytes || !utf8.ValidString(pattern) {
		return "", ErrUnsupported
	}
	t := translator{rest: pattern, flags: flags, atom: -1}
	for t.rest != "" {
		if err := t.next(); err != nil {
			return "", err
		}
	}
	if len(t.groups) > 0 {
		return "", ErrInvalid
	}
	if flags&IgnoreCase != 0 {
		return "(?si:" + string(t.out) + ")", nil
	}
	return "(?s:" + string(t.out) + ")", nil
}

type translator struct {
	rest     string
	flags    Flags
	out      []byte
	groups   []int // where each open group starts in out
	atom     int   // where the last repeatable item starts in out, or -1
	repeated bool  // that item has an operator already
}

func (t *translator) take() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

func (t *translator) item(expr string) {
	t.atom, t.repeated = len(t.out), false
	t.out = append(t.out, expr...)
}

func (t *translator) boundary(expr string) {
	t.out, t.atom = append(t.out, expr...), -1
}

func (t *translator) literal(r rune) { t.item(regexp.QuoteMeta(string(r))) }

func (t *translator) next() error {
	r, extended := t.take(), t.flags&Extended != 0
	escaped := r == '\\'
	if escaped {
		if t.rest == "" {
			return ErrInvalid
		}
		r = t.take()
	}
	switch {
	case strings.ContainsRune("(){|+?", r) && escaped != extended, r == '*' && !escaped:
		return t.operator(r)
	case escaped:
		return t.escape(r)
	case r == '[':
		return t.bracket()
	case r == '.':
		t.item(".")
	case r == '^' && (extended || t.atom < 0), r == '$' && (extended || t.atBranchEnd()):
		t.boundary(string(r))
	default:
		t.literal(r)
	}
	return nil
}

func (t *translator) atBranchEnd() bool {
	return t.rest == "" || strings.HasPrefix(t.rest, `\)`) || strings.HasPrefix(t.rest, `\|`)
}

func (t *translator) escape(r rune) error {
	switch {
	case strings.ContainsRune("wWsS", r):
		t.item(`\` + string(r))
	case r == 'b' || r == '<' || r == '>':
		t.boundary(`\b`)
	case r == 'B':
		t.boundary(`\B`)
	case r == '`':
		t.boundary(`\A`)
	case r == '\'':
		t.boundary(`\z`)
	case r >= '1' && r <= '9':
		return ErrUnsupported
	default:
		t.literal(r)
	}
	return nil
}

func (t *translator) operator(r rune) error {
	switch r {
	case '(':
		t.groups = append(t.groups, len(t.out))
		t.boundary("(")
	case ')':
		if len(t.groups) == 0 {
			if t.flags&Extended == 0 {
				return ErrInvalid
			}
			t.literal(r)
			break
		}
		last := len(t.groups) - 1
		t.out, t.atom, t.repeated, t.groups = append(t.out, ')'), t.groups[last], false, t.groups[:last]
	case '|':
		t.boundary("|")
	case '{':
		return t.interval()
	default:
		return t.repeat(string(r))
	}
	return nil
}

func (t *translator) interval() error {
	closing := `\}`
	if t.flags&Extended != 0 {
		closing = "}"
	}
	bounds, rest, closed := strings.Cut(t.rest, closing)
	if !closed || bounds == "" || strings.Trim(bounds, "0123456789,") != "" || strings.Count(bounds, ",") > 1 {
		if t.flags&Lenient == 0 || t.flags&Extended == 0 {
			return ErrInvalid
		}
		t.literal('{')
		return nil
	}
	if bounds[0] == ',' {
		bounds = "0" + bounds
	}
	t.rest = rest
	return t.repeat("{" + bounds + "}")
}

func (t *translator) repeat(operator string) error {
	switch {
	case t.atom < 0 && t.flags&Extended == 0:
		t.item(regexp.QuoteMeta(operator))
		return nil
	case t.atom < 0 && t.flags&Lenient != 0:
		return nil
	case t.atom < 0:
		return ErrInvalid
	case t.repeated: // Go would read a second operator as "lazy", or refuse it
		t.out = append(t.out[:t.atom], "(?:"+string(t.out[t.atom:])+")"...)
	}
	t.out, t.repeated = append(t.out, operator...), true
	return nil
}

// bracket translates a class, in which POSIX gives a backslash no meaning.
func (t *translator) bracket() error {
	class := "["
	if rest, negated := strings.CutPrefix(t.rest, "^"); negated {
		class, t.rest = "[^", rest
	}
	for first := true; t.rest != ""; first = false {
		if end := strings.Index(t.rest, ":]"); strings.HasPrefix(t.rest, "[:") && end >= 2 {
			class, t.rest = class+t.rest[:end+2], t.rest[end+2:]
			continue
		}
		if strings.HasPrefix(t.rest, "[.") || strings.HasPrefix(t.rest, "[=") {
			return ErrUnsupported
		}
		switch r := t.take(); {
		case r == ']' && !first:
			t.item(class + "]")
			return nil
		case strings.ContainsRune(`\[]^`, r):
			class += `\` + string(r)
		default:
			class += string(r)
		}
	}
	return ErrInvalid
}
