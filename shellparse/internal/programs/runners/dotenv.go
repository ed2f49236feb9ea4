package runners

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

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
	case o.Has("h"):
		return engine.Unmodelled()
	case o.Has("p") || verb == "get":
		return inner.Run(slices.Concat([]string{"printenv"}, o.Values("p"), o.Operands))
	case o.Has("use-shell"):
		return inner.Shell(strings.Join(o.Operands, " "))
	}
	return runOrOpaque(inner, o.Operands)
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
	return runOrOpaque(c.LoadDotenv(dir+"/.envrc", true), argv)
}
