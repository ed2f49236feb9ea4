// Package writers models programs that change a file in a way that is not worked out:
// it is enough to know that they do, and whether the result derives from the old content.
package writers

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// Lookup finds a program by name.
func Lookup(name string) engine.Program {
	switch name {
	case "curl":
		return download("o,output= H,header= d,data= X,request= A,user-agent= u,user= F,form= e,referer= w,write-out= m,max-time=", "o")
	case "wget":
		return download("O,output-document= o,output-file= P,directory-prefix= U,user-agent=", "O")
	case "yq", "tomlq":
		return editIf("i,inplace,in-place", "i")
	case "vi", "vim", "nvim":
		return editIf("c= cmd= e E s S=", "c", "cmd", "e", "E", "s", "S")
	case "ed", "ex", "sd", "patch":
		return edit
	}
	return nil
}

func download(grammar, output string) engine.Program {
	return func(c engine.Call) engine.Result {
		for _, file := range engine.ParseOptions(c.Args, grammar).Values(output) {
			if file != "-" {
				c.WriteFile(file, engine.Text(engine.Unknown))
			}
		}
		return engine.Unmodelled()
	}
}

// editIf is a program that edits its operands only with one of some options, or with vi's +command.
func editIf(grammar string, options ...string) engine.Program {
	return func(c engine.Call) engine.Result {
		isCommand := func(arg string) bool { return strings.HasPrefix(arg, "+") }
		if engine.ParseOptions(c.Args, grammar).Has(options...) || slices.ContainsFunc(c.Args, isCommand) {
			return edit(c)
		}
		return engine.Unmodelled()
	}
}

// edit takes every argument that names a file for one that may change. The old content stays an
// alternative, so that a script is still judged by what it held.
func edit(c engine.Call) engine.Result {
	for _, arg := range c.Args {
		if info := c.Stat(arg); info.Exists == engine.Success && !info.Dir && !info.Special {
			old, _ := c.ReadFile(arg)
			c.WriteFile(arg, old.Or(engine.Text(engine.Unknown)))
		}
	}
	return engine.Unmodelled()
}
