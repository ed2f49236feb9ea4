//go:build unix

package watchdog

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxResumeBytes also bounds how deeply the parser can recurse.
const maxResumeBytes = 32 << 10

func adapt(c command) (command, error) { return c, nil }

// shellCommand runs text in /bin/sh. Where it can, the shell gives its place to the last program,
// so that the watchdog sees and protects the agent itself.
func shellCommand(text string) (command, error) {
	if len(text) > maxResumeBytes {
		return command{}, errors.New("the command to resume is too long; put it in a script")
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(text), "")
	if err != nil {
		return command{}, fmt.Errorf("the command to resume is not valid in sh: %w", err)
	}
	if len(file.Stmts) == 0 {
		return command{}, errors.New("the command to resume is empty")
	}
	c := command{name: "sh", path: "/bin/sh", argv: []string{"sh", "-c", text}, text: maskText(text)}
	if word := lastProgram(file.Stmts[len(file.Stmts)-1]); word != nil && isProgram(word.Lit()) && !needsShell(file) {
		at := word.Pos().Offset()
		c.name, c.argv[2] = filepath.Base(word.Lit()), text[:at]+"exec "+text[at:]
	}
	return c, nil
}

// lastProgram returns the name in the simple command after which a statement has nothing left to do, or nil.
func lastProgram(stmt *syntax.Stmt) *syntax.Word {
	for !stmt.Background && !stmt.Negated {
		switch cmd := stmt.Cmd.(type) {
		case *syntax.CallExpr:
			if len(cmd.Args) > 0 {
				return cmd.Args[0]
			}
		case *syntax.BinaryCmd:
			if cmd.Op == syntax.AndStmt || cmd.Op == syntax.OrStmt {
				stmt = cmd.Y
				continue
			}
		}
		break
	}
	return nil
}

func isProgram(name string) bool {
	_, err := exec.LookPath(name)
	return strings.Contains(name, "/") || err == nil
}

// needsShell reports whether the shell may have work on its way out, or a function in place of a program.
func needsShell(file *syntax.File) bool {
	return slices.ContainsFunc(slices.Collect(syntax.Preorder(file)), func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		_, isFunction := node.(*syntax.FuncDecl)
		return isFunction || isCall && len(call.Args) > 0 && call.Args[0].Lit() == "trap"
	})
}
