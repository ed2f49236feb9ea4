package runners

import (
	"regexp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const (
	pnpmOptions = "C,dir,prefix= F,filter,filter-prod= r,recursive parallel w,workspace-root include-workspace-root if-present ignore-scripts " +
		"c,shell-mode package= reporter= loglevel= workspace-concurrency= resume-from= g,global lockfile-only h,help v,version"

	// pnpmCommands win over scripts of the same name.
	pnpmCommands = "add audit bin config create deploy doctor env fetch import init licenses link list ls outdated patch prune rebuild " +
		"remove rm root server setup store uninstall unlink up update why"
	yarnCommands = "add audit autoclean bin cache check config create generate-lock-entry global help import info init licenses link list " +
		"login logout outdated owner plugin remove set tag team unlink up upgrade upgrade-interactive versions why"
)

// thenOptions reads the options that follow a subcommand into those that came before it.
func thenOptions(o engine.Options, args []string, grammar string) engine.Options {
	later := engine.ParseOptions(args, grammar)
	later.List = append(o.List, later.List...)
	return later
}

func pnpm(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "+ "+pnpmOptions)
	verb, args := engine.Shift(o.Operands)
	switch verb {
	case "run", "run-script", "exec", "dlx":
		o = thenOptions(o, args, "+ "+pnpmOptions)
		args = o.Operands
	case "install", "i", "pack", "publish", "version":
		o = thenOptions(o, args, pnpmOptions)
		args = o.Operands
	}
	if o.Has("h", "v", "g", "lockfile-only") || verb == "" || slices.Contains(strings.Fields(pnpmCommands), verb) {
		return engine.Unmodelled()
	}
	c.Dir = c.Abs(o.Value("C"))
	several := o.Has("F", "r", "parallel")
	act := func(m *manifest) engine.Result {
		r := scriptRunner{Context: c.Context, ifPresent: several || o.Has("if-present"), skipsHooks: o.Has("ignore-scripts")}
		if several || o.Has("w") {
			r.Dir = m.dir
		}
		return r.pnpmCommand(m, verb, args, o)
	}
	switch {
	case several:
		return selection{filters: o.Values("F"), withRoot: o.Has("w", "include-workspace-root")}.each(c.Context, act)
	case o.Has("w"):
		return inWorkspaceRoot(c.Context, act)
	}
	return inPackage(c.Context, act)
}

func (r scriptRunner) pnpmCommand(m *manifest, verb string, args []string, o engine.Options) engine.Result {
	switch verb {
	case "install", "i":
		if len(args) > 0 {
			return engine.Unmodelled()
		}
		return r.install(m)
	case "pack", "publish", "version":
		return r.lifecycle(m, verb, args)
	case "exec", "dlx":
		if o.Has("c") {
			return withLocalPrograms(r.Context, r.Dir).Shell(strings.Join(args, " "))
		}
		return execPackage(r.Context, engine.Options{Operands: args})
	case "run", "run-script":
		name, args := engine.Shift(args)
		if len(name) > 2 && name[0] == '/' && strings.HasSuffix(name, "/") {
			return r.matching(m, name[1:len(name)-1], args)
		}
		return r.named(m, name, args)
	case "t", "tst", "test":
		return r.named(m, "test", args)
	case "restart": // unlike npm, it stops and starts even around a script of this name
		r.ifPresent = true
		return r.run(m, "stop", args).Then(r.run(m, "restart", args)).Then(r.named(m, "start", args))
	}
	if m.has(verb) || verb == "start" || r.ifPresent {
		return r.named(m, verb, args)
	}
	return withLocalPrograms(r.Context, r.Dir).Run(append([]string{verb}, args...))
}

func (r scriptRunner) matching(m *manifest, pattern string, args []string) engine.Result {
	if re, err := regexp.Compile(pattern); err == nil {
		for _, script := range m.Scripts {
			if re.MatchString(script.name) {
				r.run(m, script.name, args)
			}
		}
	}
	return engine.Unmodelled()
}

const yarnOptions = "cwd= mutex= registry= cache-folder= modules-folder= network-timeout= ignore-scripts T,top-level h,help v,version"

func yarn(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "+ "+yarnOptions)
	verb, args := engine.Shift(o.Operands)
	if verb == "install" {
		o = thenOptions(o, args, yarnOptions)
	}
	if o.Has("h", "v") || slices.Contains(strings.Fields(yarnCommands), verb) {
		return engine.Unmodelled()
	}
	c.Dir = c.Abs(o.Value("cwd"))
	inEach := func(s selection, args []string) engine.Result {
		return s.each(c.Context, func(m *manifest) engine.Result { return c.Run(append([]string{"yarn", "--cwd", m.dir}, args...)) })
	}
	switch first, rest := engine.Shift(args); {
	case verb == "dlx", verb == "exec":
		return execPackage(c.Context, engine.ParseOptions(args, "+ p,package= q,quiet"))
	case verb == "workspace" && len(rest) > 0:
		return inEach(selection{filters: []string{first}}, rest)
	case verb == "workspaces" && first == "run":
		return inEach(selection{}, args)
	case verb == "workspaces" && first == "foreach":
		if each := engine.ParseOptions(rest, "+ include,from= exclude= j,jobs= n,dry-run"); !each.Has("n") && len(each.Operands) > 0 {
			filters := each.Values("include")
			for _, excluded := range each.Values("exclude") {
				filters = append(filters, "!"+excluded)
			}
			return inEach(selection{filters: filters}, each.Operands)
		}
		return engine.Unmodelled()
	case verb == "run":
		o = thenOptions(o, args, "+ "+yarnOptions)
		return yarnScript(c, o)
	case verb == "", verb == "install", verb == "pack", verb == "publish", verb == "version":
		r := scriptRunner{Context: c.Context, skipsHooks: o.Has("ignore-scripts")}
		return inPackage(c.Context, func(m *manifest) engine.Result {
			if verb == "" || verb == "install" {
				return r.install(m)
			}
			return r.lifecycle(m, verb, args)
		})
	}
	return yarnScript(c, o)
}

// yarnScript runs a script, or else a local program. Yarn has had no pre and post steps since version 2.
func yarnScript(c engine.Call, o engine.Options) engine.Result {
	locate := inPackage
	if o.Has("T") {
		locate = inWorkspaceRoot
	}
	name, args := engine.Shift(o.Operands)
	return locate(c.Context, func(m *manifest) engine.Result {
		version, pinned := strings.CutPrefix(m.PackageManager, "yarn@")
		modern := pinned && !strings.HasPrefix(version, "1.") || c.FindUpward(".yarnrc.yml") != ""
		if m.has(name) || name == "start" || name == "" {
			return scriptRunner{Context: c.Context, skipsHooks: modern || o.Has("ignore-scripts")}.named(m, name, afterDashes(args))
		}
		return withLocalPrograms(c.Context, m.dir).Run(append([]string{name}, afterDashes(args)...))
	})
}
