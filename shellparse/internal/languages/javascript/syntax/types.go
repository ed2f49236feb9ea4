package syntax

import (
	"slices"

	"github.com/tdewolff/parse/v2/js"
)

// longestTypeArguments bounds the search for the ">" that would make a "<" no comparison.
const longestTypeArguments = 400

func (s *stripper) at(i int) *token { return &s.tokens[min(max(i, 0), len(s.tokens)-1)] }

func (s *stripper) is(i int, spellings ...string) bool {
	return slices.Contains(spellings, s.at(i).text)
}

// after returns the index past a token, or past all that it opens.
func (s *stripper) after(i int) int {
	if s.at(i).opens() {
		return s.at(i).partner + 1
	}
	return i + 1
}

// typeArguments returns the index past <...>, or i if that is not what starts there.
func (s *stripper) typeArguments(i int) int {
	if !s.is(i, "<") {
		return i
	}
	for at, depth, steps := i, 0, 0; steps < longestTypeArguments; at, steps = s.after(at), steps+1 {
		switch t := s.at(at); {
		case t.text == "<":
			depth++
		case t.text == ">":
			if depth--; depth == 0 {
				return at + 1
			}
		case !t.isName() && !t.opens() && !t.endsValue() && !s.is(at, ",", ".", "|", "&", "?", ":", "=", "=>", "-"), s.is(at, ")", "]", "}"):
			return i
		}
	}
	return i
}

// typeEnd returns the index past the type that starts at i.
func (s *stripper) typeEnd(i int) int {
	for conditionals := 0; i < len(s.tokens)-1; i++ {
		for s.is(i, "|", "&", "-", "keyof", "typeof", "readonly", "infer", "unique", "new", "abstract") || s.is(i, "asserts") && s.at(i+1).isName() {
			i++
		}
		i = s.typeArguments(i)
		parameters := s.is(i, "(") && (s.is(i+1, ")", "...", "{", "[") || s.is(i+2, ":", ",", "?"))
		if i = s.after(i); parameters && s.is(i, "=>") {
			continue
		}
		i = s.typeSuffixes(i)
		switch {
		case s.is(i, "extends") && !s.at(i).startsLine():
			conditionals += 2
		case s.is(i, "?", ":") && conditionals > 0:
			conditionals--
		case !s.is(i, "|", "&", "is"):
			return i
		}
	}
	return i
}

func (s *stripper) typeSuffixes(i int) int {
	for {
		switch {
		case s.is(i, "."):
			i += 2
		case s.is(i, "[") && !s.at(i).startsLine(), s.is(i, "(") && s.at(i-1).kind == js.ImportToken:
			i = s.after(i)
		case s.typeArguments(i) > i:
			i = s.typeArguments(i)
		default:
			return i
		}
	}
}
