// Package loose is the library that the front ends for Perl, Ruby and PHP share.
// A function is written once, under each language's name for it, and takes what it works on first.
package loose

import (
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

type (
	value = interp.Value
	call  = interp.Call
)

// A Body is what a modelled function does.
type Body = func(*call) value

// EffectWords is the interp.Language's, for all three.
const EffectWords = "kill system exec spawn popen passthru proc_open Open3 fork ` qx %x | /proc/ /sys/"

// Evaluate runs a program.
func Evaluate(c engine.Context, language *interp.Language, source engine.Source) engine.Result {
	return interp.Run(c, language, source, func(m *interp.Machine) { m.Execute(source, interp.NewScope(source.Path)) })
}

// Function finds a function by its name. The reader calls it with "%" before that, so that no script can replace it.
func Function(scope *interp.Scope, name string) value {
	switch name {
	case "%unread":
		return interp.Function(func(c *call) value {
			c.Context().GiveUp(model.GapSyntax, "a statement does not parse", c.Str(0))
			return c.Opaque(interp.Args{})
		})
	case "eval":
		return interp.Function(func(c *call) value { return c.Eval(c.Str(0), scope) })
	}
	name = strings.TrimPrefix(name, "%")
	return interp.Modelled(processFunction(name), fileFunction(name), Method(name))
}

// Method finds a function on text, a list or a stream.
func Method(name string) Body {
	for _, body := range []Body{streamFunction(name), textFunction(name), listFunction(name), blockFunction(name)} {
		if body != nil {
			return body
		}
	}
	return nil
}
