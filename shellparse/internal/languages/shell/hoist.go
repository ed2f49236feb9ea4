package shell

import (
	"mvdan.cc/sh/v3/syntax"
)

// hoist repairs `f() { a; } && b`, in which the parser takes the whole list for the body.
func hoist(declaration *syntax.FuncDecl, list *syntax.BinaryCmd) *syntax.BinaryCmd {
	top := *list
	for link := &top; ; {
		left := *link.X
		link.X = &left
		inner, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok {
			alone, body := *declaration, left
			alone.Body = &body
			left = syntax.Stmt{Cmd: &alone, Position: declaration.Position}
			return &top
		}
		copied := *inner
		left.Cmd, link = &copied, &copied
	}
}

// unswallow gives a list back the links that a function declaration at its end took.
func unswallow(links []*syntax.BinaryCmd) []*syntax.BinaryCmd {
	for {
		last := *links[len(links)-1]
		declaration, ok := last.Y.Cmd.(*syntax.FuncDecl)
		if !ok {
			return links
		}
		list, ok := declaration.Body.Cmd.(*syntax.BinaryCmd)
		if !ok || list.Op != syntax.AndStmt && list.Op != syntax.OrStmt {
			return links
		}
		var rest []*syntax.BinaryCmd
		last.Y, rest = chain(hoist(declaration, list), syntax.AndStmt, syntax.OrStmt)
		links = append(append(links[:len(links)-1], &last), rest...)
	}
}
