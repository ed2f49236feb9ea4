package shell

import (
	"errors"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// maxStackFrames is far more than the deepest accepted nesting needs, and far less than overflows the stack.
const maxStackFrames = 20_000

var errTooDeep = errors.New("nested too deeply")

// depthGuard stops the parser, which has no limit of its own, by watching the stack each time it reads on.
type depthGuard struct {
	*strings.Reader
	c engine.Context
}

func (g depthGuard) Read(buffer []byte) (int, error) {
	var frame [1]uintptr
	if g.Size()-int64(g.Len()) > 1024 && runtime.Callers(maxStackFrames, frame[:]) > 0 {
		return 0, errTooDeep
	}
	g.c.Spend(1)
	return g.Reader.Read(buffer)
}

// parse returns the statements that the shell would run: after an error, those on the lines before it.
func parse(c engine.Context, text string, dialect model.Dialect) ([]*syntax.Stmt, error) {
	variants := []syntax.LangVariant{syntax.LangBash, syntax.LangPOSIX}
	if dialect == model.Zsh {
		variants = []syntax.LangVariant{syntax.LangZsh, syntax.LangBash}
	}
	statements, err := parseAs(c, text, variants[0])
	if err != nil && !errors.Is(err, errTooDeep) {
		if others, err := parseAs(c, text, variants[1]); err == nil {
			return others, nil
		}
	}
	var cause syntax.ParseError
	for errors.As(err, &cause) && len(statements) > 0 && statements[len(statements)-1].End().Line() >= cause.Pos.Line() {
		statements = statements[:len(statements)-1]
	}
	return statements, err
}

func parseAs(c engine.Context, text string, variant syntax.LangVariant) (statements []*syntax.Stmt, err error) {
	parser := syntax.NewParser(syntax.Variant(variant))
	for statement, failure := range parser.StmtsSeq(depthGuard{strings.NewReader(text), c}) {
		if failure != nil {
			err = failure
		} else if err == nil {
			statements = append(statements, statement)
		}
	}
	return statements, err
}

// script parses and evaluates source in this shell.
func (s *shell) script(c engine.Context, source engine.Source, final bool) {
	// Shells pass over NUL and accept any bytes, while the parser wants UTF-8.
	source.Text = strings.ToValidUTF8(strings.ReplaceAll(source.Text, "\x00", ""), "\uFFFD")
	statements, err := parse(c, source.Text, s.dialect)
	if errors.Is(err, errTooDeep) {
		c.TooDeep()
	}
	var rest engine.Result
	if err != nil {
		rest = c.Unparsed(source, err)
	}
	text, file := s.text, s.file
	if s.text = source.Text; source.Path != "" {
		s.file = source.Name
	}
	s.statements(c, statements, final && err == nil)
	s.text, s.file = text, file
	if err != nil && !s.dead {
		s.finish(c, rest)
	}
}

// eval evaluates text in this shell, as the builtin does.
func (s *shell) eval(c engine.Context, text string) {
	s.status = engine.Success
	s.within(c, func(c engine.Context, collect engine.Language) engine.Result {
		return c.Inline(engine.Source{Dialect: s.dialect, Text: text, Name: s.name}, collect)
	})
}

// within evaluates in this shell whatever load hands over, so that each alternative is a path of its own.
func (s *shell) within(c engine.Context, load func(engine.Context, engine.Language) engine.Result) {
	type loaded struct {
		c      engine.Context
		source engine.Source
	}
	var scripts []loaded
	c, ok := c.Nested()
	result := engine.Unmodelled()
	if ok {
		result = load(c, func(c engine.Context, source engine.Source) engine.Result {
			scripts = append(scripts, loaded{c, source})
			return engine.Result{}
		})
	}
	if len(scripts) == 0 {
		s.finish(c, result)
		return
	}
	each(s, c, scripts, func(l loaded) { s.script(l.c, l.source, false) })
}
