package shell

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// hiddenCR stands for CR, which the parser takes for white space and shells take for part of a word.
const hiddenCR = "\uE00D"

var errTooDeep = errors.New("nested too deeply")

// parse returns the statements that the shell would run: after an error, those on the lines before it.
// Their offsets are in the text that it returns, which may have been repaired.
func parse(c engine.Context, text string, dialect model.Dialect) ([]*syntax.Stmt, string, error) {
	if c.OS() != topology.Windows { // Git Bash ignores a CR at the end of a line, as the parser does
		text = strings.ReplaceAll(text, "\r", hiddenCR)
	}
	own, other := syntax.LangBash, syntax.LangPOSIX
	if dialect == model.Zsh {
		own, other = syntax.LangZsh, syntax.LangBash
	}
	statements, err := parseAs(c, text, own)
	if errorOffset(err) < 0 {
		return statements, text, err
	}
	others, otherErr := parseAs(c, text, other)
	if otherErr == nil && dialect != model.Bash {
		return others, text, nil
	}
	repaired := text
	r := repairer{c: c, variant: own}
	for errorOffset(err) >= 0 && r.spent < maxRepairBytes {
		next := r.repair(repaired, err)
		if next == "" {
			break
		}
		repaired = next
		statements, err = r.read(repaired)
	}
	if err != nil && otherErr == nil {
		return others, text, nil
	}
	var cause syntax.ParseError
	for errors.As(err, &cause) && len(statements) > 0 && statements[len(statements)-1].End().Line() >= cause.Pos.Line() {
		statements = statements[:len(statements)-1]
	}
	return statements, repaired, err
}

func parseAs(c engine.Context, text string, variant syntax.LangVariant) (statements []*syntax.Stmt, err error) {
	c.Spend(1 + len(text)>>10)
	parser := syntax.NewParser(syntax.Variant(variant))
	for statement, failure := range parser.StmtsSeq(strings.NewReader(text)) {
		if failure != nil {
			err = failure
		} else if err == nil {
			statements = append(statements, statement)
		}
	}
	if err != nil && strings.Contains(err.Error(), "nesting is deeper than") { // the parser's own limit
		err = errTooDeep
	}
	if strings.Contains(text, hiddenCR) {
		syntax.Walk(&syntax.File{Stmts: statements}, restoreCR)
	}
	return statements, err
}

func restoreCR(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Lit:
		node.Value = strings.ReplaceAll(node.Value, hiddenCR, "\r")
	case *syntax.SglQuoted:
		node.Value = strings.ReplaceAll(node.Value, hiddenCR, "\r")
	}
	return true
}
