// Package javascript is the front end for JavaScript and TypeScript: the command lines
// of Node, Deno and Bun, their modules, and the parts of their libraries that reach processes and files.
package javascript

import (
	"cmp"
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

// KillWords name the calls that end processes: in lower case, between commas.
const KillWords = "kill,_kill"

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

// The options that matter here, and those that take the next word as their value.
const (
	sharedOptions = "+ e,eval= p print=? v,V,version,h,help config= cwd= ext= "
	denoOptions   = sharedOptions + "env-file,env=? c= import-map= preload="
	nodeOptions   = sharedOptions + "preload,r,require,import= env-file= env-file-if-exists= no-env-file run= c,check test watch " +
		"loader,experimental-loader= input-type= C,conditions= title= stack-size= watch-path= test-name-pattern= test-reporter= " +
		"tsconfig= P,project= O,compiler-options="
)

// runScript evaluates the code or the file that a command line gives.
func runScript(c engine.Call, o engine.Options) engine.Result {
	l := launch{preloads: o.Values("preload"), print: o.Has("p", "print"), zx: c.Name == "zx"}
	source := engine.Source{Dialect: model.TypeScript, Text: cmp.Or(o.Value("e"), o.Value("print")), Args: o.Operands}
	if strings.HasPrefix(c.Name, "node") {
		source.Dialect = model.JavaScript
	}
	switch {
	case o.Has("v"):
		return engine.Unmodelled()
	case o.Has("e") || source.Text != "":
	case len(o.Operands) == 0 || o.Operands[0] == "-":
		source.Text = c.Stdin.ReadAll()
	case l.print:
		source.Text, source.Args = engine.Shift(o.Operands)
	default:
		source.Name = resolveFile(c.Context, c.Abs(o.Operands[0]))
		if source.Name == "" {
			return engine.Unmodelled()
		}
		source.Args = o.Operands[1:]
		return c.Include(source, source.Name, l.evaluate)
	}
	return c.Inline(source, l.evaluate)
}

// afterVerb goes on reading options after the first operand.
func afterVerb(o engine.Options, grammar string) engine.Options {
	rest := engine.ParseOptions(o.Operands[1:], grammar)
	rest.List = slices.Concat(o.List, rest.List)
	return rest
}

// isScript tells a file from a subcommand or a package's script.
func isScript(c engine.Call, operands []string) bool {
	name, _ := engine.Shift(operands)
	return name == "-" || (strings.Contains(name, "/") || path.Ext(name) != "") && resolveFile(c.Context, c.Abs(name)) != ""
}

func node(c engine.Call) engine.Result {
	const badOption = 9
	o := engine.ParseOptions(c.Args, nodeOptions)
	if verb, _ := engine.Shift(o.Operands); verb == "inspect" || verb == "watch" && c.Name == "tsx" {
		o = afterVerb(o, nodeOptions)
	}
	for _, given := range slices.Backward(o.List) {
		if given.Name == "env-file" && !c.Presence(given.Value).MaySucceed() {
			return engine.Exit(badOption)
		}
		if given.Name == "env-file" || given.Name == "env-file-if-exists" {
			c.Context = c.LoadDotenv(given.Value, false)
		}
	}
	inherited := engine.ParseOptions(strings.Fields(strings.ReplaceAll(c.Getenv("NODE_OPTIONS"), `"`, "")), nodeOptions)
	o.List = slices.Concat(inherited.List, o.List)
	switch {
	case inherited.Has("env-file", "env-file-if-exists"):
		return engine.Exit(badOption)
	case o.Has("c"), o.Has("test") && len(o.Operands) == 0:
		return engine.Unmodelled()
	case o.Has("run"):
		return c.Run(append([]string{"npm", "run", "--ignore-scripts", o.Value("run"), "--"}, o.Operands...))
	}
	return runScript(c, o)
}

func deno(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, denoOptions)
	verb, _ := engine.Shift(o.Operands)
	switch {
	case verb == "task":
		return c.Run(append([]string{"deno task"}, c.Args...))
	case verb == "run" || verb == "eval":
		o = afterVerb(o, denoOptions)
	case verb != "" && !isScript(c, o.Operands):
		return engine.Unmodelled()
	}
	if verb == "eval" {
		code, args := engine.Shift(o.Operands)
		o.List = append(o.List, engine.Option{Name: "e", Value: code})
		o.Operands = args
	}
	for _, file := range slices.Backward(o.Values("env-file")) {
		c.Context = c.LoadDotenv(cmp.Or(file, ".env"), false)
	}
	return runScript(c, o)
}

func bun(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, nodeOptions)
	verb, args := engine.Shift(o.Operands)
	if verb == "run" {
		o = afterVerb(o, nodeOptions)
	}
	if o.Has("e", "p", "print") || isScript(c, o.Operands) {
		for _, file := range bunEnvFiles(c, o) {
			c.Context = c.LoadDotenv(file, false)
		}
		return runScript(c, o)
	}
	switch verb {
	case "x":
		return c.Run(append([]string{"npx"}, args...))
	case "exec":
		return c.Shell(strings.Join(args, " "))
	case "", "test", "build", "install", "i", "add", "remove", "update", "init", "create", "link", "pm", "upgrade":
		return engine.Unmodelled()
	}
	return c.Run(append([]string{"bun run"}, c.Args...))
}

// bunEnvFiles lists the files that Bun loads before a script, the one that wins first.
func bunEnvFiles(c engine.Call, o engine.Options) []string {
	if o.Has("env-file", "no-env-file") {
		files := strings.Split(strings.Join(o.Values("env-file"), ","), ",")
		slices.Reverse(files)
		return files
	}
	mode := c.Getenv("NODE_ENV")
	if mode != "production" && mode != "test" {
		mode = "development"
	}
	return filesForMode(nextFiles, ".", mode)
}
