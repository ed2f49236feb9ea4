// Package javascript is the front end for JavaScript and TypeScript: the command lines
// of Node, Deno and Bun, their modules, and the parts of their libraries that reach processes and files.
package javascript

import (
	"path"
	"slices"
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

// Lookup returns the model of a JavaScript runtime, or nil.
func Lookup(name string) engine.Program {
	switch name {
	case "node", "nodejs", "tsx", "ts-node", "ts-node-esm", "babel-node", "vite-node", "zx":
		return node
	case "deno":
		return deno
	case "bun":
		return bun
	}
	return nil
}

// valued lists the options of these runtimes that take the next word as their value.
const valued = " -r --require --import --preload --loader --experimental-loader --input-type -C --conditions --env-file --title" +
	" --stack-size --watch-path --test-name-pattern --test-reporter --tsconfig -P --project -O --compiler-options --config --cwd --ext "

// commandLine is the part of one that all the runtimes read alike.
type commandLine struct {
	launch
	code     string
	inline   bool
	flags    []string
	operands []string
}

func parseCommandLine(args []string) (line commandLine) {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		name, operand, attached := strings.Cut(args[0], "=")
		if args = args[1:]; name == "--" {
			break
		}
		prints := name == "-p" || name == "--print" || name == "-pe"
		isCode := name == "-e" || name == "--eval" || prints && (attached || len(args) > 0 && args[0] != "-e")
		if !attached && len(args) > 0 && (isCode || strings.Contains(valued, " "+name+" ")) {
			operand, args = args[0], args[1:]
		}
		line.flags, line.print = append(line.flags, name), line.print || prints
		switch {
		case isCode:
			line.code, line.inline = operand, true
		case name == "-r" || name == "--require" || name == "--import" || name == "--preload":
			line.preloads = append(line.preloads, operand)
		}
	}
	line.operands = args
	return line
}

func (line commandLine) has(flags ...string) bool {
	return slices.ContainsFunc(line.flags, func(given string) bool { return slices.Contains(flags, given) })
}

func (line commandLine) run(c engine.Call) engine.Result {
	source := engine.Source{Dialect: model.TypeScript, Text: line.code, Args: line.operands}
	if strings.HasPrefix(c.Name, "node") {
		source.Dialect = model.JavaScript
	}
	switch {
	case line.has("-v", "-V", "--version", "-h", "--help"):
		return engine.Unmodelled()
	case line.inline:
	case len(line.operands) == 0 || line.operands[0] == "-":
		source.Text = c.Stdin.ReadAll()
	default:
		file := resolveFile(c.Context, c.Abs(line.operands[0]))
		if file == "" {
			return engine.Unmodelled()
		}
		source.Name, source.Args = file, line.operands[1:]
		return c.Include(source, file, line.evaluate)
	}
	return c.Inline(source, line.evaluate)
}

func node(c engine.Call) engine.Result {
	args := c.Args
	if len(args) > 0 && (c.Name == "tsx" && args[0] == "watch" || args[0] == "inspect") {
		args = args[1:]
	}
	line := parseCommandLine(args)
	line.zx = c.Name == "zx"
	switch {
	case line.has("-c", "--check"), line.has("--test") && len(line.operands) == 0:
		return engine.Unmodelled()
	case line.has("--run"):
		for _, arg := range args {
			if script, ok := strings.CutPrefix(arg, "--run="); ok {
				line.operands = append([]string{script}, line.operands...)
			}
		}
		return c.Run(append([]string{"npm", "run", "--ignore-scripts"}, line.operands...))
	}
	return line.run(c)
}

// subcommand returns the first operand, and the command line that follows it.
func subcommand(args []string) (string, commandLine) {
	line := parseCommandLine(args)
	if line.inline || len(line.operands) == 0 {
		return "", line
	}
	return line.operands[0], parseCommandLine(line.operands[1:])
}

// isScript tells a file from a subcommand or a package's script.
func isScript(c engine.Call, name string) bool {
	return name == "-" || (strings.Contains(name, "/") || path.Ext(name) != "") && resolveFile(c.Context, c.Abs(name)) != ""
}

func deno(c engine.Call) engine.Result {
	switch name, line := subcommand(c.Args); {
	case name == "eval" && (line.inline || len(line.operands) > 0):
		if !line.inline {
			line.code, line.inline, line.operands = line.operands[0], true, line.operands[1:]
		}
		return line.run(c)
	case name == "task":
		return c.Run(append([]string{"deno task"}, c.Args...))
	case name == "run":
		return line.run(c)
	case name == "" || isScript(c, name):
		return parseCommandLine(c.Args).run(c)
	}
	return engine.Unmodelled()
}

func bun(c engine.Call) engine.Result {
	name, line := subcommand(c.Args)
	switch {
	case name == "" && line.inline:
		return line.run(c)
	case name == "run" && len(line.operands) > 0 && isScript(c, line.operands[0]):
		return line.run(c)
	case isScript(c, name):
		return parseCommandLine(c.Args).run(c)
	}
	switch name {
	case "x":
		return c.Run(append([]string{"npx"}, c.Args[1:]...))
	case "exec":
		return c.Shell(strings.Join(line.operands, " "))
	case "", "test", "build", "install", "i", "add", "remove", "update", "init", "create", "link", "pm", "upgrade":
		return engine.Unmodelled()
	}
	return c.Run(append([]string{"bun run"}, c.Args...))
}
