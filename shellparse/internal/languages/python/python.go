// Package python is the front end for Python: its command line, its imports,
// and the parts of its library that reach processes and files.
package python

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/python/syntax"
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

// procedure is a function that returns None.
func procedure(body func(c *call)) value { return interp.Function(interp.Action(body)) }

func language() *interp.Language {
	return &interp.Language{
		Parse:  func(source engine.Source) (tree.Node, error) { return syntax.Parse(source.Text) },
		Global: global, Member: member, Binary: binary,

		EffectWords: "kill terminate _signal suspend subprocess system popen os.exec execv spawn prlimit ctypes fork /proc /sys/ runpy exec( win32api win32console",
		Imports:     importedFiles,

		NoneText: "None", TrueText: "True", FalseText: "False", Constructor: "__init__",
		ExplicitSelf: true, Strict: true, EmptyIsFalse: true, LoopsOverKeys: true,
	}
}

// Evaluate is the engine.Language for Python.
func Evaluate(c engine.Context, source engine.Source) engine.Result {
	searched := c.Dir
	if source.Path != "" {
		searched = path.Dir(c.RealPath(source.Path))
	}
	return run(c, source, searched)
}

func run(c engine.Context, source engine.Source, searched string) engine.Result {
	return interp.Run(c, language(), source, func(m *machine) {
		m.Once("sys.path", func() value { return searchPath(c, searched) })
		scope := interp.NewScope(source.Path)
		if !m.InRuntime() {
			m.Define(scope, "__name__", "__main__")
			m.Execute(source, scope)
			return
		}
		m.Define(scope, "__name__", "tool")
		m.Execute(source, scope)
		m.CallTopLevel(scope)
	})
}

// Lookup returns the model of a Python interpreter, or nil.
func Lookup(name string) engine.Program {
	switch strings.TrimRight(name, "0123456789.t") {
	case "python", "pythonw", "pypy", "py", "pyw", "ipython":
		return interpreter
	}
	return nil
}

func interpreter(c engine.Call) engine.Result {
	const mostOptions = 64
	var o engine.Options
	var args []string
	for n := 1; n <= min(len(c.Args), mostOptions) && len(o.Operands) == 0 && !o.Has("c", "m"); n++ { // what follows those is the program's
		o = engine.ParseOptions(c.Args[:n], "+ c= m= W= X= V=? h,?,help,version,help-env,help-xoptions,help-all")
		args = slices.Concat(o.Operands, c.Args[n:])
	}
	switch first, rest := engine.Shift(args); {
	case o.Has("h", "V") && !strings.HasPrefix(o.Value("V"), ":"): // the launcher's -V: picks a version
		return engine.Unmodelled()
	case o.Has("c"):
		return runText(c, o.Value("c"), "-c", args)
	case o.Has("m"):
		return runModule(c.Context, o.Value("m"), args)
	case first == "" || first == "-":
		return runText(c, c.Stdin.ReadAll(), "-", rest)
	default:
		return runFile(c.Context, first, rest)
	}
}

// runText evaluates inline code. IPython's lines that run a command become Python, and its other magics are dropped.
func runText(c engine.Call, text, name string, args []string) engine.Result {
	if strings.HasPrefix(c.Name, "ipython") {
		text = regexp.MustCompile(`(?m)^([ \t]*)(?:!+|%sx |%system )(.*)`).ReplaceAllString(text, `${1}__import__("os").system(r"""$2 """)`)
		text = regexp.MustCompile(`(?m)^([ \t]*)%.*`).ReplaceAllString(text, "${1}pass")
	}
	return c.Eval(engine.Source{Dialect: model.Python, Text: text, Name: name, Args: args})
}

func runFile(c engine.Context, file string, args []string) engine.Result {
	if c.Stat(file).Dir {
		file = path.Join(file, "__main__.py")
	}
	return c.EvalFile(model.Python, file, args)
}

func runModule(c engine.Context, name string, args []string) engine.Result {
	switch name {
	case "pdb", "cProfile", "profile", "trace", "coverage", "debugpy", "runpy":
		if at := slices.Index(args, "-m"); at >= 0 && at+1 < len(args) && c.Model(args[at+1]) == nil {
			name, args = args[at+1], args[at+2:]
		} else if at := slices.IndexFunc(args, func(arg string) bool { return strings.HasSuffix(arg, ".py") }); at >= 0 && (name != "coverage" || args[0] == "run") {
			return runFile(c, args[at], args[at+1:]).Or(engine.Unmodelled())
		}
	case "dotenv":
		if !slices.Contains(args, "--no-override") {
			args = append([]string{"--override"}, args...)
		}
		return c.Run(append([]string{name}, args...))
	}
	for _, dir := range append([]string{c.Dir}, pythonPath(c)...) {
		if file := moduleFile(c, name, "__main__", dir); file != "" {
			source := engine.Source{Dialect: model.Python, Name: file, Args: args}
			return c.Include(source, file, func(c engine.Context, source engine.Source) engine.Result { return run(c, source, dir) })
		}
	}
	return engine.Unmodelled()
}

// KillWords name the calls that end processes: in lower case, between commas.
const KillWords = "kill,killpg,pthread_kill,pidfd_send_signal,send_signal,terminate,terminateprocess,sigqueue,tgkill"
