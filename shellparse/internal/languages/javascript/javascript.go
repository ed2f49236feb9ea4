// Package javascript is the front end for JavaScript and TypeScript: the command lines
// of Node, Deno and Bun, their modules, and the parts of their libraries that reach processes and files.
package javascript

import (
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/javascript/syntax"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

type (
	value   = interp.Value
	call    = interp.Call
	machine = interp.Machine
	native  = interp.Native
	object  = interp.Object
	item    = interp.Item
)

const unknown = interp.Unknown

func function(body func(c *call) value) value { return interp.Function(body) }

func language() *interp.Language {
	return &interp.Language{
		Parse: func(source engine.Source) (tree.Node, error) {
			return syntax.Parse(source.Text, strings.HasSuffix(source.Path, "ts") || source.Path == "" && source.Dialect == model.TypeScript)
		},
		Global: global, Member: member, Binary: binary,

		EffectWords: "kill child_process execa shelljs zx cross-spawn Deno.Command Deno.run Bun.spawn $` /proc/ /sys/",
		Imports:     importedFiles,

		NoneText: "undefined", TrueText: "true", FalseText: "false", Constructor: "constructor",
	}
}

// A launch is what a command line adds to the program.
type launch struct {
	preloads []string
	print    bool // its value
	zx       bool // that program's globals are there
}

// Evaluate is the engine.Language for JavaScript and TypeScript.
func Evaluate(c engine.Context, source engine.Source) engine.Result {
	return launch{}.evaluate(c, source)
}

func (l launch) evaluate(c engine.Context, source engine.Source) engine.Result {
	return interp.Run(c, language(), source, func(m *machine) {
		scope := interp.NewScope(source.Path)
		module := prepareModule(m, scope)
		m.Once("main module", func() value { return module })
		if l.zx {
			scope.Include(library(m, "zx"))
		}
		for _, name := range l.preloads {
			require(m, name, "")
		}
		if result := m.Execute(source, scope); l.print {
			m.Print(m.Concat(result, "\n"))
		}
		if m.InRuntime() {
			m.CallTopLevel(scope)
			m.Escape(m.Attr(module, "exports"))
		}
	})
}
