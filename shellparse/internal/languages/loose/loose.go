// Package loose is the library that the front ends for Perl, Ruby and PHP share, and from which Python and JavaScript take
// some methods. A function is written once, under each language's name for it, and takes what it works on first.
package loose

import (
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose/syntax"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

type (
	value = interp.Value
	call  = interp.Call
)

// A Body is what a modelled function does.
type Body = func(*call) value

// Evaluate runs a program. It adds to the language what Perl, Ruby and PHP have in common.
func Evaluate(c engine.Context, dialect model.Dialect, language interp.Language, source engine.Source) engine.Result {
	language.Parse = func(source engine.Source) (tree.Node, error) {
		if dialect == model.PHP && (source.Path != "" || strings.HasPrefix(strings.TrimSpace(source.Text), "<?php")) {
			source.Text = "?>" + source.Text // only inline code needs no opening tag
		}
		return syntax.Parse(dialect, source.Text)
	}
	language.EffectWords = "kill system exec spawn popen passthru proc_open Open3 fork ` qx %x | /proc/ /sys/"
	return interp.Run(c, &language, source, func(m *interp.Machine) { m.Execute(source, interp.NewScope(source.Path)) })
}

// Function finds a function by its name. The reader calls it with "%" before that, so that no script can replace it.
func Function(name string) value {
	switch name {
	case "%unread":
		return interp.Function(func(c *call) value {
			c.Context().GiveUp(model.GapSyntax, "a statement does not parse", c.Str(0))
			return c.Opaque(interp.Args{})
		})
	case "eval":
		return interp.Function(func(c *call) value { return c.Eval(c.Str(0), c.Scope()) })
	}
	name = strings.TrimPrefix(name, "%")
	return interp.Modelled(processFunction(name), Method(name), FileFunction(name))
}

// Method finds a function on text, a list or a stream.
func Method(name string) Body {
	for _, find := range []func(string) Body{streamFunction, TextFunction, listFunction, blockFunction} {
		if body := find(name); body != nil {
			return body
		}
	}
	return nil
}

// Bound makes a function that takes its receiver first into a method. It is nil if the body is.
func Bound(receiver value, body Body) Body {
	if body == nil {
		return nil
	}
	return func(c *call) value {
		c.List = append([]value{receiver}, c.List...)
		return body(c)
	}
}

// Switches is the grammar that the command lines of perl and ruby share.
const Switches = "+ n p a l 0 c v h,V,help,version I= i=? F=? M=? m=? x=? d=? D=? "

// Run evaluates the program that a command line names. With -n, -p or -a its operands are its input, and with -i its output too.
func Run(c engine.Context, o engine.Options, dialect model.Dialect, evaluate engine.Language) engine.Result {
	source := engine.Source{Dialect: dialect, Text: strings.Join(o.Values("e"), "\n"), Name: "-e", Args: o.Operands}
	run := func(c engine.Context) engine.Result { return c.Inline(source, evaluate) }
	switch first, rest := engine.Shift(o.Operands); {
	case o.Has("c", "h") || o.Has("v") && !o.Has("e") && first == "":
		return engine.Unmodelled()
	case o.Has("e"):
	case first == "" || first == "-":
		source.Text = c.Stdin.ReadAll()
		source.Args = rest
	default:
		source.Name = first
		source.Args = rest
		run = func(c engine.Context) engine.Result { return c.Include(source, first, evaluate) }
	}
	if !o.Has("n", "p", "a", "F") || len(source.Args) == 0 {
		return run(c)
	}
	var result engine.Result
	for _, file := range source.Args {
		content, exists := c.ReadProduct(file)
		if !o.Has("i") {
			result = result.Then(run(c.WithStdin(content.Flat())))
		} else if edited := run(c.WithStdin(content.Flat()).Captured()); exists != engine.Failure {
			c.WriteFile(file, edited.Out)
		}
	}
	return result
}
