package runners

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const uvOptions = "directory= project= p,python= with,w= with-editable= with-requirements= from= extra= group= only-group= no-group= " +
	"no-extra= package= env-file= no-env-file index= default-index= i,index-url= extra-index-url= f,find-links= cache-dir= config-file= color= " +
	"python-preference= exclude-newer= resolution= prerelease= link-mode= refresh-package= refresh reinstall-package= reinstall " +
	"index-strategy= keyring-provider= python-platform= C,config-setting= upgrade-package,P= upgrade no-binary-package= no-binary " +
	"no-build-package= no-build allow-insecure-host= c,constraints= overrides= fork-strategy= m,module s,script"

// environmentLauncher finds the programs that run a command in some environment.
func environmentLauncher(name string) engine.Program {
	switch name {
	case "uv":
		return uv
	case "uvx":
		return func(c engine.Call) engine.Result { return runTool(c, engine.ParseOptions(c.Args, "+ "+uvOptions)) }
	case "pipx":
		return launcher{verbs: "run", options: "spec= python= index-url= pip-args=", start: runTool}.run
	case "poetry", "rye", "pixi":
		return launcher{verbs: "run", options: "C,directory= P,project= e,environment= manifest-path="}.run
	case "pipenv":
		return launcher{verbs: "run", options: "python=", start: pipenvRun}.run
	case "foreman", "honcho", "forego", "nf":
		return launcher{verbs: "run", options: "e,env= f,procfile= C,d,root,app-root=", start: procfileRun}.run
	case "pdm":
		return launcher{verbs: "run", options: "p,project= venv= k,skip=", start: projectScript("pyproject.toml", "tool.pdm.scripts")}.run
	case "hatch":
		return launcher{verbs: "run", options: "e,env= p,project=", start: hatch}.run
	case "conda", "mamba", "micromamba":
		return launcher{verbs: "run", options: "n,name= p,prefix= r,root-prefix= C,cwd="}.run
	case "bundle", "bundler":
		return launcher{verbs: "exec", options: "gemfile=", start: lineOrArguments}.run
	case "pyenv", "rbenv", "nodenv", "goenv", "jenv", "asdf", "composer", "cabal", "stack", "opam":
		return launcher{verbs: "exec", options: "switch="}.run
	case "fnm", "volta":
		return launcher{verbs: "exec run", options: "using= node= npm= pnpm= yarn= env="}.run
	case "direnv":
		return launcher{verbs: "exec", start: direnvExec}.run
	case "rustup":
		return launcher{verbs: "run", skips: 1}.run
	case "devbox", "doppler", "op", "infisical":
		return launcher{verbs: "run", options: "c,config= p,project= env= env-file=", start: lineOrArguments}.run
	case "mise", "rtx":
		return mise
	case "nix-shell", "nix":
		return nix
	}
	return nil
}

// A launcher has the form `NAME [OPTIONS] VERB [OPTIONS] COMMAND...`.
type launcher struct {
	verbs, options string // the option "C" changes the directory
	skips          int    // operands before the command
	start          func(engine.Call, engine.Options) engine.Result
}

func (l launcher) run(c engine.Call) engine.Result {
	grammar := "+ h,help " + l.options
	o := engine.ParseOptions(c.Args, grammar)
	verb, args := engine.Shift(o.Operands)
	if o = thenOptions(o, args, grammar); o.Has("h") || len(o.Operands) <= l.skips || !slices.Contains(strings.Fields(l.verbs), verb) {
		return engine.Unmodelled()
	}
	o.Operands, c.Dir = o.Operands[l.skips:], c.Abs(o.Value("C"))
	c.Context = withEnvFiles(c.Context, o.Values("env-file"))
	if l.start != nil {
		return l.start(c, o)
	}
	return c.Run(o.Operands)
}

func lineOrArguments(c engine.Call, o engine.Options) engine.Result {
	if len(o.Operands) == 1 {
		return c.Shell(o.Operands[0])
	}
	return c.Run(o.Operands)
}

// runTool runs the program that a Python package is named after, or a script.
func runTool(c engine.Call, o engine.Options) engine.Result {
	spec, args := engine.Shift(o.Operands)
	if end := strings.IndexAny(spec, "@=<>["); end > 0 {
		spec = spec[:end]
	}
	switch {
	case spec == "":
		return engine.Unmodelled()
	case path.Ext(spec) == ".py":
		return c.Run(append([]string{"python3", spec}, args...))
	}
	return c.Run(append([]string{spec}, args...))
}

func uv(c engine.Call) engine.Result {
	const grammar = "+ h,help " + uvOptions
	o := engine.ParseOptions(c.Args, grammar)
	verb, args := engine.Shift(o.Operands)
	if verb == "tool" {
		verb, args = engine.Shift(args)
	}
	if o = thenOptions(o, args, grammar); verb != "run" || o.Has("h") {
		return engine.Unmodelled()
	}
	c.Dir = c.Abs(o.Value("directory"))
	if files := cmp.Or(strings.Join(o.Values("env-file"), " "), c.Getenv("UV_ENV_FILE")); !o.Has("no-env-file") {
		c.Context = withEnvFiles(c.Context, strings.Fields(files))
	}
	switch first, _ := engine.Shift(o.Operands); {
	case o.Has("m"):
		return c.Run(append([]string{"python3", "-m"}, o.Operands...))
	case o.Has("s") || first == "-":
		return c.Run(append([]string{"python3"}, o.Operands...))
	}
	return runTool(c, o)
}

func hatch(c engine.Call, o engine.Options) engine.Result {
	environment, name, qualified := strings.Cut(o.Operands[0], ":")
	if !qualified {
		environment, name = cmp.Or(o.Value("e"), "default"), environment
	}
	o.Operands = append([]string{name}, o.Operands[1:]...)
	return projectScript("pyproject.toml", "tool.hatch.envs."+environment+".scripts")(c, o)
}

func mise(c engine.Call) engine.Result {
	const grammar = "+ C,cd= E,env= j,jobs= n,dry-run h,help"
	o := engine.ParseOptions(c.Args, grammar)
	verb, args := engine.Shift(o.Operands)
	c.Dir = c.Abs(o.Value("C"))
	switch at := slices.Index(args, "--"); {
	case o.Has("h", "n"):
	case (verb == "exec" || verb == "x") && at >= 0:
		return runOrOpaque(c.Context, args[at+1:])
	case verb == "exec" || verb == "x":
		if command := engine.ParseOptions(args, "c,command=").Value("c"); command != "" {
			return c.Shell(command)
		}
	case verb == "run" || verb == "r":
		if o = engine.ParseOptions(args, grammar); len(o.Operands) > 0 && !o.Has("h", "n") {
			runTask(c.Context, c.FindUpward("mise.toml", ".mise.toml"), "tasks", o.Operands[0], afterDashes(o.Operands[1:]))
		}
	}
	return engine.Unmodelled()
}

func nix(c engine.Call) engine.Result {
	for i, arg := range c.Args[:max(len(c.Args)-1, 0)] {
		switch {
		case c.Name == "nix-shell" && (arg == "--run" || arg == "--command"):
			return c.Run([]string{"bash", "-c", c.Args[i+1]})
		case c.Name == "nix" && (arg == "-c" || arg == "--command"):
			return c.Run(c.Args[i+1:])
		}
	}
	return engine.Unmodelled()
}
