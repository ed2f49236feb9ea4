package shell

import (
	"errors"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// script parses and evaluates source in this shell.
func (s *shell) script(c engine.Context, source engine.Source, final bool) {
	// Shells pass over NUL and accept any bytes, while the parser wants UTF-8.
	source.Text = strings.ToValidUTF8(strings.ReplaceAll(source.Text, "\x00", ""), "\uFFFD")
	statements, repaired, err := parse(c, source.Text, s.dialect)
	if errors.Is(err, errTooDeep) {
		c.TooDeep()
	}
	var rest engine.Result
	if err != nil {
		rest = c.Unparsed(source, err)
	}
	text, file := s.text, s.file
	if s.text = repaired; source.Path != "" {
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
