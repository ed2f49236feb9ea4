package shell

import (
	"cmp"
	"os/user"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const (
	maxFields    = 1 << 15
	maxWordDepth = 200
)

// A piece is part of a field. One that is quoted is no pattern.
type piece struct {
	text   string
	quoted bool
}

type field []piece

func (f field) String() string {
	return f.render(func(text string) string { return text })
}

// render joins the pieces, passing the quoted ones through quote.
func (f field) render(quote func(string) string) string {
	if len(f) == 1 && f[0].quoted {
		return quote(f[0].text)
	} else if len(f) == 1 {
		return f[0].text
	}
	var text strings.Builder
	for _, p := range f {
		if p.quoted {
			p.text = quote(p.text)
		}
		text.WriteString(p.text)
	}
	return text.String()
}

// A builder collects the fields of one word.
type builder struct {
	fields  []field
	current field
	splits  bool // whether unquoted expansions are split
	bytes   int
	c       engine.Context
	full    bool

	// These serve the inner part of zsh's ${${a}}.
	hadList        bool
	nestedInQuotes bool
}

func (b *builder) add(text string, quoted bool) {
	if b.full {
		return
	}
	b.bytes += len(text)
	b.full = !b.c.Affords(b.bytes) || len(b.fields) == maxFields
	if b.full {
		text = b.c.Outran("a value", text)
	}
	if text != "" || quoted {
		b.current = append(b.current, piece{text, quoted})
	}
}

func (b *builder) flush() {
	if len(b.current) > 0 {
		b.fields, b.current = append(b.fields, b.current), nil
	}
}

// split adds text as field splitting leaves it. With plain, the fields are no patterns.
func (b *builder) split(text, ifs string, plain bool) {
	for text != "" {
		at := strings.IndexAny(text, ifs)
		if at < 0 {
			b.add(text, plain)
			return
		}
		rest, hard := skipSeparator(text[at:], ifs)
		b.add(text[:at], plain && at > 0)
		if hard {
			b.add("", true)
		}
		b.flush()
		text = rest
	}
}

// skipSeparator passes over one separator: white space, with at most one other character of IFS in it.
func skipSeparator(text, ifs string) (rest string, hard bool) {
	for i, r := range text {
		blank := r == ' ' || r == '\t' || r == '\n'
		if !strings.ContainsRune(ifs, r) || hard && !blank {
			return text[i:], hard
		}
		hard = hard || !blank
	}
	return "", hard
}

func (e *expander) ifs() string {
	if b := e.binding("IFS"); b.values != nil {
		return b.first()
	}
	return defaultIFS
}

// fields expands words into a command's arguments.
func (e *expander) fields(words []*syntax.Word) []string {
	args := make([]string, 0, len(words))
	size := 0
	for _, word := range words {
		if text, ok := plainText(word); ok {
			args = append(args, e.afterEquals(text))
			continue
		}
		for _, word := range e.braces(word) {
			b := builder{c: e.c, splits: true, bytes: size}
			e.parts(&b, word.Parts, false)
			b.flush()
			for _, f := range b.fields {
				args = append(args, e.glob(f)...)
			}
			e.c.Spend((b.bytes-size)/128 + len(b.fields)/8)
			size = b.bytes
		}
		if len(args) > len(words)+maxFields {
			args = append(args[:maxFields], e.c.Outran("a list"))
		}
	}
	return args
}

// afterEquals expands zsh's =name to the program's path.
func (e *expander) afterEquals(text string) string {
	if name, ok := strings.CutPrefix(text, "="); ok && e.dialect == model.Zsh && name != "" && name[0] != '=' {
		return cmp.Or(e.c.LookPath(name), name)
	}
	return text
}

func plainText(word *syntax.Word) (string, bool) {
	if len(word.Parts) != 1 {
		return "", false
	}
	literal, ok := word.Parts[0].(*syntax.Lit)
	if !ok || strings.ContainsAny(literal.Value, `\{~*?[(<`) {
		return "", false
	}
	return literal.Value, true
}

// literal expands a word without splitting or globbing, as in an assignment.
func (e *expander) literal(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return e.joined(word.Parts...)
}

func (e *expander) joined(parts ...syntax.WordPart) string { return e.unsplit(parts).String() }

func (e *expander) unsplit(parts []syntax.WordPart) field {
	b := builder{c: e.c}
	e.parts(&b, parts, false)
	e.c.Spend(b.bytes / 128)
	return b.current
}

// pattern expands a word to a glob pattern, in which what was quoted is escaped.
func (e *expander) pattern(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	glob := e.unsplit(word.Parts).render(quoteGlob)
	if e.dialect == model.Zsh {
		return asExtendedGlob(glob)
	}
	return glob
}

func (e *expander) parts(b *builder, parts []syntax.WordPart, quoted bool) {
	if e.depth++; e.depth > maxWordDepth {
		e.c.TooDeep()
		parts = []syntax.WordPart{&syntax.Lit{Value: engine.Unknown}}
	}
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			e.addLiteral(b, part.Value, quoted, i == 0)
		case *syntax.SglQuoted:
			if part.Dollar {
				b.add(engine.Unescape(part.Value), true)
			} else {
				b.add(part.Value, true)
			}
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				b.add("", true)
			}
			e.parts(b, part.Parts, true)
		case *syntax.ParamExp:
			e.parameter(b, part, quoted)
		case *syntax.CmdSubst:
			e.addExpansion(b, e.substitute(part), quoted, true)
		case *syntax.ArithmExp:
			b.add(e.arithmetic(part.X).String(), quoted)
		case *syntax.ProcSubst:
			b.add(e.substituteProcess(part), true)
		case *syntax.ExtGlob:
			b.add(part.Op.String()+part.Pattern.Value+")", false)
		default:
			b.add(engine.Unknown, quoted)
		}
	}
	e.depth--
}

// addExpansion adds the result of an expansion. zsh splits only what it is told to, and globs none of it.
func (e *expander) addExpansion(b *builder, text string, quoted, zshSplits bool) {
	switch zsh := e.dialect == model.Zsh && !e.option("shwordsplit"); {
	case quoted || !b.splits:
		b.add(text, quoted)
	case zsh && !zshSplits:
		b.add(text, text != "")
	default:
		b.split(text, e.ifs(), e.dialect == model.Zsh)
	}
}

func (e *expander) addLiteral(b *builder, text string, quoted, first bool) {
	if quoted {
		b.add(unquote(text, "$`\"\\"), true)
		return
	}
	if first && strings.HasPrefix(text, "~") {
		name, _, _ := strings.Cut(text[1:], "/")
		if home, ok := e.home(name); ok {
			b.add(home, true)
			text = text[1+len(name):]
		}
	}
	for {
		before, after, found := strings.Cut(text, `\`)
		if !found || after == "" {
			b.add(text, false)
			return
		}
		b.add(before, false)
		b.add(after[:1], true)
		text = after[1:]
	}
}

func (e *expander) home(name string) (string, bool) {
	switch name {
	case "":
		return e.binding("HOME").first(), true
	case "+":
		return e.c.Dir, true
	}
	if account, err := user.Lookup(name); err == nil {
		return account.HomeDir, true
	}
	return "", false
}

// unquote removes each backslash that stands before one of special, and escaped line ends.
func unquote(text, special string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(special+"\n", text[i+1]) >= 0 {
			if i++; text[i] == '\n' {
				continue
			}
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
