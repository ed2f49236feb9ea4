package filters

import (
	"regexp"
	"slices"

	"github.com/guardctl/guardctl/internal/text/posixre"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const maxPatternBytes = 1 << 15

// A matcher is a compiled pattern.
type matcher interface {
	matches(line string) engine.Status
	// findAll returns each match's bounds followed by its groups', or false if that is too much work.
	findAll(line string) ([][]int, bool)
}

// A regular matcher needs no backtracking.
type regular struct {
	*regexp.Regexp
	asWord *regexp.Regexp // the same between non-word characters, for grep -w
}

func compileLongest(expr string, word bool) (matcher, error) {
	re, err := regexp.Compile(expr)
	if err != nil {
		return nil, posixre.ErrUnsupported
	}
	re.Longest()
	m := regular{Regexp: re}
	if word {
		if m.asWord, err = regexp.Compile(`(?:^|\W)` + expr + `(?:\W|$)`); err != nil {
			return nil, posixre.ErrUnsupported
		}
	}
	return m, nil
}

func (m regular) matches(line string) engine.Status {
	return engine.StatusOf(m.MatchString(line) && (m.asWord == nil || m.asWord.MatchString(line)))
}

func (m regular) findAll(line string) ([][]int, bool) {
	return slices.DeleteFunc(m.FindAllStringSubmatchIndex(line, -1), func(span []int) bool {
		return m.asWord != nil && (isWordAt(line, span[0]-1) || isWordAt(line, span[1]))
	}), true
}

func isWordAt(text string, at int) bool {
	return at >= 0 && at < len(text) && (text[at] == '_' || isDigit(text[at]) || isLetter(text[at]))
}

func isDigit(b byte) bool  { return b >= '0' && b <= '9' }
func isLetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }
