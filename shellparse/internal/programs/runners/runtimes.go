package runners

import (
	"cmp"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// bunRun runs a package's script, or else a local program.
func bunRun(c engine.Call) engine.Result {
	_, o := parseAroundVerb(c.Args, "+ cwd= F,filter= workspaces if-present elide-lines= env-file= shell= c,config= h,help", "run")
	name, args := engine.Shift(o.Operands)
	if name == "" || o.Has("h") {
		return engine.Unmodelled()
	}
	c.Dir = c.Abs(o.Value("cwd"))
	c.Context = withEnvFiles(c.Context, o.Values("env-file")) // a package's script does not get the default .env
	r := scriptRunner{Context: c.Context, ifPresent: o.Has("if-present", "F", "workspaces")}
	act := func(m *manifest) engine.Result {
		if m.has(name) || r.ifPresent {
			return r.run(m, name, afterDashes(args))
		}
		return withLocalPrograms(c.Context, m.dir).Run(o.Operands)
	}
	if o.Has("F", "workspaces") {
		return selection{filters: o.Values("F")}.each(c.Context, act)
	}
	return inPackage(c.Context, act)
}

// denoTask runs a task of deno.json, or else a package's script.
func denoTask(c engine.Call) engine.Result {
	_, o := parseAroundVerb(c.Args, "+ cwd= c,config= f,filter= eval h,help", "task")
	name, args := engine.Shift(o.Operands)
	switch {
	case name == "" || o.Has("h"):
	case o.Has("eval"):
		return c.Shell(withArguments(name, args))
	case !runTask(c.Context, cmp.Or(o.Value("c"), c.FindUpward("deno.json", "deno.jsonc")), "tasks", name, args):
		return inPackage(c.Context, func(m *manifest) engine.Result { return scriptRunner{Context: c.Context}.run(m, name, args) })
	}
	return engine.Unmodelled()
}
