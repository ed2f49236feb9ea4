package syntax

import (
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

type token struct {
	kind      js.TokenType
	text      string
	space     string // before it: a blank, or the line ends that were there
	partner   int    // the index of the bracket that closes this one
	dropped   bool
	insertion string // goes after it
}

func (t *token) startsLine() bool { return strings.HasPrefix(t.space, "\n") }

func (t *token) isName() bool {
	return js.IsIdentifierName(t.kind) || t.kind == js.PrivateIdentifierToken
}

func (t *token) opens() bool {
	return t.text == "(" || t.text == "[" || t.text == "{" || t.kind == js.TemplateStartToken
}

// endsValue reports whether an expression may end with the token.
func (t *token) endsValue() bool {
	switch t.kind {
	case js.CloseParenToken, js.CloseBracketToken, js.CloseBraceToken, js.StringToken, js.TemplateToken, js.TemplateEndToken,
		js.RegExpToken, js.ThisToken, js.NullToken, js.TrueToken, js.FalseToken, js.PrivateIdentifierToken:
		return true
	}
	return js.IsNumeric(t.kind) || js.IsIdentifier(t.kind) && t.kind != js.OfToken
}

func endsInValue(tokens []token) bool {
	last := len(tokens) - 1
	if last > 0 && tokens[last].text == "!" && tokens[last].space == "" {
		last--
	}
	return last >= 0 && tokens[last].endsValue()
}

// tokenize reads as much of source as it can. A run of ">" is one token each, since type arguments end that way.
func tokenize(source string) (tokens []token) {
	lexer := js.NewLexer(parse.NewInputString(strings.ReplaceAll(source, "@", decoratorMark)))
	var open []int
	space := ""
	for {
		kind, data := lexer.Next()
		if (kind == js.DivToken || kind == js.DivEqToken) && !endsInValue(tokens) {
			kind, data = lexer.RegExp()
		}
		text := string(data)
		switch kind {
		case js.ErrorToken:
			for _, at := range open {
				tokens[at].partner = len(tokens)
			}
			return append(tokens, token{text: ""})
		case js.WhitespaceToken, js.CommentToken, js.LineTerminatorToken, js.CommentLineTerminatorToken:
			if space = strings.TrimSuffix(space, " ") + strings.Repeat("\n", strings.Count(text, "\n")); space == "" {
				space = " "
			}
			continue
		case js.CloseParenToken, js.CloseBracketToken, js.CloseBraceToken, js.TemplateEndToken:
			if len(open) > 0 {
				tokens[open[len(open)-1]].partner, open = len(tokens), open[:len(open)-1]
			}
		}
		if len(tokens) > 0 && tokens[len(tokens)-1].text == "." && js.IsIdentifierName(kind) {
			kind = js.IdentifierToken
		}
		for ; len(text) > 1 && text[0] == '>'; text, space = text[1:], "" {
			tokens = append(tokens, token{kind: js.GtToken, text: ">", space: space})
		}
		if tokens, space = append(tokens, token{kind: kind, text: text, space: space}), ""; tokens[len(tokens)-1].opens() {
			open = append(open, len(tokens)-1)
		}
	}
}

// decoratorMark stands for "@", which the lexer refuses, and makes a decorator a name.
const decoratorMark = "$__at"

func untokenize(tokens []token) string {
	var out strings.Builder
	for _, t := range tokens {
		if out.WriteString(t.space); !t.dropped {
			out.WriteString(t.text)
		}
		out.WriteString(t.insertion)
	}
	return strings.ReplaceAll(out.String(), decoratorMark, "@")
}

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
