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

// launchers run a command in some environment.
var launchers = []launcher{
	{names: "pipx", verbs: "run", options: "spec= python= index-url= pip-args=", start: runTool},
	{names: "poetry,rye,pixi", verbs: "run", options: "C,directory= P,project= e,environment= manifest-path="},
	{names: "pipenv", verbs: "run", options: "python=", start: pipenvRun},
	{names: "foreman,honcho,forego,nf", verbs: "run", options: "e,env= f,procfile= C,d,root,app-root=", start: procfileRun},
	{names: "pdm", verbs: "run", options: "p,project= venv= k,skip=", start: pdm},
	{names: "hatch", verbs: "run", options: "e,env= p,project=", start: hatch},
	{names: "conda,mamba,micromamba", verbs: "run", options: "n,name= p,prefix= r,root-prefix= C,cwd= e,env= a,attach= label="},
	{names: "bundle,bundler", verbs: "exec", options: "gemfile=", start: lineOrArguments},
	{names: "pyenv,rbenv,nodenv,goenv,jenv,asdf,composer,cabal,stack,opam", verbs: "exec", options: "switch="},
	{names: "fnm,volta", verbs: "exec,run", options: "using= node= npm= pnpm= yarn= env="},
	{names: "direnv", verbs: "exec", start: direnvExec},
	{names: "rustup", verbs: "run", skips: 1},
	{names: "devbox,doppler,op,infisical", verbs: "run", options: "c,config= p,project= env= env-file=", start: lineOrArguments},
}

// A launcher has the form `NAME [OPTIONS] VERB [OPTIONS] COMMAND...`.
type launcher struct {
	names, verbs string // between commas
	options      string // the option "C" changes the directory
	skips        int    // operands before the command
	start        func(engine.Call, engine.Options) engine.Result
}

func (l launcher) run(c engine.Call) engine.Result {
	verb, o := parseAroundVerb(c.Args, "+ h,help "+l.options, l.verbs)
	if verb == "" || o.Has("h") || len(o.Operands) <= l.skips {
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

func pdm(c engine.Call, o engine.Options) engine.Result {
	return projectScript(c, o, "pyproject.toml", "tool.pdm.scripts")
}

func uv(c engine.Call) engine.Result {
	const grammar = "+ h,help " + uvOptions
	verb, o := parseAroundVerb(c.Args, grammar, "run,tool")
	if verb == "tool" {
		verb, o = parseAroundVerb(o.Operands, grammar, "run")
	}
	if verb == "" && c.Name == "uv" || o.Has("h") {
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
	return projectScript(c, o, "pyproject.toml", "tool.hatch.envs."+environment+".scripts")
}

func mise(c engine.Call) engine.Result {
	verb, o := parseAroundVerb(c.Args, "+ C,cd= E,env= j,jobs= n,dry-run h,help", "run,r,exec,x")
	name, args := engine.Shift(o.Operands)
	c.Dir = c.Abs(o.Value("C"))
	switch dashes := slices.Index(c.Args, "--"); {
	case o.Has("h", "n") || verb == "":
	case verb == "run" || verb == "r":
		runTask(c.Context, c.FindUpward("mise.toml", ".mise.toml"), "tasks", name, afterDashes(args))
	case dashes >= 0 && name != "":
		return c.Run(c.Args[dashes+1:])
	default:
		c.Shell(engine.ParseOptions(c.Args, "c,command=").Value("c"))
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

// withDotenv loads files of which the first to set a variable wins. With override it is the last, and over the environment too.
func withDotenv(c engine.Context, files []string, override bool) engine.Context {
	for file := range strings.SplitSeq(strings.Join(files, ","), ",") {
		c = c.LoadDotenv(file, override)
	}
	return c
}

// withEnvFiles loads the files of --env-file options, of which the last wins, but not over the environment.
func withEnvFiles(c engine.Context, files []string) engine.Context {
	slices.Reverse(files)
	return withDotenv(c, files, false)
}

// dotenv models the programs of that name for Node, Python and Ruby, and their kin.
func dotenv(c engine.Call) engine.Result {
	name := strings.TrimSuffix(c.Name, ".cmd")
	grammar := "+ f,e,file,env-file= v= c= p= o,override,overload no-override use-shell h,help"
	if name == "dotenvx" {
		grammar = "+ f,env-file= v,e,env= c,convention= l,log-level= o,override,overload h,help"
	}
	args := slices.Clone(c.Args)
	if at := slices.Index(args, "-c"); at >= 0 && at+1 < len(args) && strings.HasPrefix(args[at+1], "-") {
		args = slices.Insert(args, at+1, "") // a cascade without an environment's name
	}
	verb, o := parseAroundVerb(args, grammar, "run,get")
	overridesByDefault := name == "env-cmd" || name == "dotenv" && verb == "run" // that is Python's
	inner := withDotenv(c.Context, dotenvFiles(o), o.Has("o") || overridesByDefault && !o.Has("no-override"))
	inner, _ = inner.WithAssignments(o.Values("v"))
	switch {
	case o.Has("h") || len(o.Operands) == 0 && !o.Has("p"):
		return engine.Unmodelled()
	case o.Has("p") || verb == "get":
		return inner.Run(slices.Concat([]string{"printenv"}, o.Values("p"), o.Operands))
	case o.Has("use-shell"):
		return inner.Shell(strings.Join(o.Operands, " "))
	}
	return inner.Run(o.Operands)
}

func dotenvFiles(o engine.Options) []string {
	given := o.Values("f")
	if len(given) == 0 {
		given = []string{".env"}
	}
	if !o.Has("c") {
		return given
	}
	var files []string
	for _, file := range given {
		named := file + "." + o.Value("c")
		files = append(files, named+".local", file+".local", named, file)
	}
	return files
}

// procfileRun is `run` of foreman and its ports. Their .env wins over the environment.
func procfileRun(c engine.Call, o engine.Options) engine.Result {
	c.Context = withDotenv(c.Context, []string{cmp.Or(o.Value("e"), ".env")}, true)
	return lineOrArguments(c, o)
}

func pipenvRun(c engine.Call, o engine.Options) engine.Result {
	if c.Getenv("PIPENV_DONT_LOAD_ENV") == "" {
		beside := path.Join(path.Dir(c.FindUpward("Pipfile")), ".env")
		c.Context = c.LoadDotenv(cmp.Or(c.Getenv("PIPENV_DOTENV_LOCATION"), beside), true)
	}
	return projectScript(c, o, "Pipfile", "scripts")
}

// direnvExec reads the assignments of a directory's .envrc, and its .env if that is asked for.
func direnvExec(c engine.Call, o engine.Options) engine.Result {
	dir, argv := engine.Shift(o.Operands)
	if text, _ := c.ReadFile(dir + "/.envrc"); strings.Contains(text.Flat(), "dotenv") {
		c.Context = c.LoadDotenv(dir+"/.env", true)
	}
	return c.LoadDotenv(dir+"/.envrc", true).Run(argv)
}
