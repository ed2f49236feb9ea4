package syntax

import (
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
