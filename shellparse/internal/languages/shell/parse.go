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
