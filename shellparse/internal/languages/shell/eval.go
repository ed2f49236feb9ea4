package shell

import (
	"errors"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"mvdan.cc/sh/v3/syntax"
)

// script parses and evaluates source in this shell.
func (s *shell) script(c engine.Context, source engine.Source, final bool) {
	// Shells pass over NUL and accept any bytes, while the parser wants UTF-8.
	source.Text = strings.ToValidUTF8(strings.ReplaceAll(source.Text, "\x00", ""), "\uFFFD")
	type script struct {
		statements []*syntax.Stmt
		repaired   string
	}
	parsed, err := engine.Parsed(c, source, func() (parsed script, err error) {
		parsed.statements, parsed.repaired, err = parse(c, source.Text, s.dialect)
		return parsed, err
	})
	if errors.Is(err, errTooDeep) {
		c.TooDeep()
	}
	var rest engine.Result
	if err != nil {
		rest = c.Unparsed(source, err)
	}
	text, file := s.text, s.file
	s.text = parsed.repaired
	if source.Path != "" {
		s.file = source.Name
	}
	s.statements(c, parsed.statements, final && err == nil)
	s.text, s.file = text, file
	if err != nil && !s.vars.Ended() {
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
	c, ok := c.Nested()
	if !ok {
		s.finish(c, engine.Unmodelled())
		return
	}
	scripts, result := engine.Gather(func(keep engine.Language) engine.Result { return load(c, keep) })
	if len(scripts) == 0 {
		s.finish(c, result)
		return
	}
	each(s, c, scripts, func(script engine.Script) { s.script(script.Context, script.Source, false) })
}
