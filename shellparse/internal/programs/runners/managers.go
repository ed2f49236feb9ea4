package runners

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const (
	npxOptions = "p,package= c,call= shell-mode w,workspace= prefix= registry= cache= userconfig= loglevel= node-options= " +
		"y,yes no no-install q,quiet bun h,help v,version"
	npmOptions = "C,prefix= w,workspace= workspaces=? include-workspace-root if-present ignore-scripts=? g,global dry-run package-lock-only " +
		"package= c,call= loglevel= script-shell= registry= cache= userconfig= tag= omit= include= access= otp= h,help v,version"
)

func npm(c engine.Call) engine.Result {
	args := slices.Clone(c.Args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, value, assigns := strings.Cut(args[i], "=")
		if name == "-ws" {
			args[i] = "--workspaces"
		} else if name, long := strings.CutPrefix(name, "--"); long && assigns { // any option reaches the script as a variable
			c.Context = c.Setenv("npm_config_"+strings.ReplaceAll(name, "-", "_"), engine.Text(value))
		}
	}
	o := engine.ParseOptions(args, npmOptions)
	verb, operands := engine.Shift(o.Operands)
	r := scriptRunner{Context: c.Context, ifPresent: o.Has("if-present"), skipsHooks: o.Has("ignore-scripts") && o.Value("ignore-scripts") != "false"}
	act := r.npmAction(verb, operands, o)
	if act == nil || o.Has("h", "v") {
		return engine.Unmodelled()
	}
	c.Dir = c.Abs(o.Value("C"))
	if o.Has("w") || o.Has("workspaces") && o.Value("workspaces") != "false" {
		return selection{filters: o.Values("w"), withRoot: o.Has("include-workspace-root")}.each(c.Context, act)
	}
	return inPackage(c.Context, act)
}

// npmAction returns what a command does in each package, or nil if it runs nothing of the project's.
func (r scriptRunner) npmAction(verb string, operands []string, o engine.Options) func(*manifest) engine.Result {
	switch verb {
	case "run", "run-script", "rum", "urn":
		verb, operands = engine.Shift(operands)
	case "t", "tst":
		verb = "test"
	case "test", "start", "stop", "restart":
	case "install", "i", "in", "ins", "inst", "isntall", "add", "ci", "clean-install":
		if o.Has("g", "dry-run", "package-lock-only") {
			return nil
		}
		return func(m *manifest) engine.Result { return r.lifecycle(m, "install", operands) }
	case "install-test", "it", "install-ci-test", "cit":
		return func(m *manifest) engine.Result {
			return r.lifecycle(m, "install", operands).Then(r.named(m, "test", nil))
		}
	case "pack", "publish", "version":
		return func(m *manifest) engine.Result { return r.lifecycle(m, verb, operands) }
	case "exec", "x":
		return func(m *manifest) engine.Result {
			if o.Has("w", "workspaces") {
				r.Dir = m.dir
			}
			return execPackage(r.Context, engine.Options{List: o.List, Operands: operands})
		}
	default:
		return nil
	}
	return func(m *manifest) engine.Result { return r.named(m, verb, operands) }
}

func npx(c engine.Call) engine.Result {
	return execPackage(c.Context, engine.ParseOptions(c.Args, "+ "+npxOptions))
}

func corepack(c engine.Call) engine.Result {
	if spec, _ := engine.Shift(c.Args); engine.IsListed(programOf(spec), "npm,npx,pnpm,pnpx,yarn") {
		return npx(c)
	}
	return engine.Unmodelled()
}

// execPackage runs a local program, or the one that a package is named after.
func execPackage(c engine.Context, o engine.Options) engine.Result {
	c = withLocalPrograms(c, c.Dir)
	spec, args := engine.Shift(o.Operands)
	switch {
	case o.Has("h", "v") || spec == "" && !o.Has("c"):
		return engine.Unmodelled()
	case o.Has("c"):
		return c.Shell(o.Value("c"))
	case o.Has("shell-mode"):
		return c.Shell(strings.Join(o.Operands, " "))
	}
	return c.Run(append([]string{programOf(spec)}, args...))
}

// programOf takes the scope and the version off a package's name.
func programOf(spec string) string {
	spec = strings.TrimPrefix(spec, "npm:")
	if strings.HasPrefix(spec, "@") {
		spec = path.Base(spec)
	}
	name, _, _ := strings.Cut(spec, "@")
	switch name {
	case "kill-port-process", "cross-port-killer":
		return "kill-port"
	case "dotenv-cli":
		return "dotenv"
	}
	return name
}

const (
	pnpmOptions = "C,dir,prefix= F,filter,filter-prod= r,recursive parallel w,workspace-root include-workspace-root if-present ignore-scripts " +
		"shell-mode,c package= reporter= loglevel= workspace-concurrency= resume-from= g,global lockfile-only h,help v,version"

	// pnpmCommands win over scripts of the same name.
	pnpmCommands = "add audit bin config create deploy doctor env fetch import init licenses link list ls outdated patch prune rebuild " +
		"remove rm root server setup store uninstall unlink up update why"
	yarnCommands = "add audit autoclean bin cache check config create generate-lock-entry global help import info init licenses link list " +
		"login logout outdated owner plugin remove set tag team unlink up upgrade upgrade-interactive versions why"
)

func pnpm(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "+ "+pnpmOptions)
	verb, args := engine.Shift(o.Operands)
	if engine.IsListed(verb, "run,run-script,exec,dlx") {
		o = o.Then(args, "+ "+pnpmOptions)
		args = o.Operands
	} else if engine.IsListed(verb, "install,i,pack,publish,version") {
		o = o.Then(args, pnpmOptions)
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
	case "install", "i", "pack", "publish", "version":
		return r.lifecycle(m, verb, args)
	case "exec", "dlx":
		return execPackage(r.Context, o)
	case "run", "run-script":
		name, args := engine.Shift(args)
		pattern, err := regexp.Compile(strings.Trim(name, "/"))
		if !strings.HasPrefix(name, "/") || err != nil {
			return r.named(m, name, args)
		}
		for _, name := range m.scriptNames(pattern.MatchString) {
			r.run(m, name, args)
		}
		return engine.Unmodelled()
	case "t", "tst", "test":
		return r.named(m, "test", args)
	case "restart": // unlike npm, it stops and starts even around a script of this name
		r.ifPresent = true
		return r.run(m, "stop", args).Then(r.run(m, "restart", args)).Then(r.named(m, "start", args))
	}
	return r.scriptOrProgram(m, verb, args)
}

const yarnOptions = "cwd= mutex= registry= cache-folder= modules-folder= network-timeout= ignore-scripts T,top-level h,help v,version"

func yarn(c engine.Call) engine.Result {
	verb, o := parseAroundVerb(c.Args, "+ "+yarnOptions, "run,install")
	name, args := engine.Shift(o.Operands)
	if o.Has("h", "v") || verb == "" && slices.Contains(strings.Fields(yarnCommands), name) {
		return engine.Unmodelled()
	}
	c.Dir = c.Abs(o.Value("cwd"))
	r := scriptRunner{Context: c.Context, skipsHooks: o.Has("ignore-scripts")}
	switch {
	case verb == "run":
	case verb == "install" || name == "":
		return inPackage(c.Context, func(m *manifest) engine.Result { return r.lifecycle(m, "install", nil) })
	case name == "pack" || name == "publish" || name == "version":
		return inPackage(c.Context, func(m *manifest) engine.Result { return r.lifecycle(m, name, args) })
	case name == "dlx" || name == "exec":
		return execPackage(c.Context, engine.ParseOptions(args, "+ p,package= q,quiet"))
	case name == "workspace" || name == "workspaces":
		return yarnWorkspaces(c, name, args)
	}
	locate := inPackage
	if o.Has("T") {
		locate = inWorkspaceRoot
	}
	return locate(c.Context, func(m *manifest) engine.Result {
		// Yarn has had no pre and post steps since version 2.
		version, pinned := strings.CutPrefix(m.PackageManager, "yarn@")
		r.skipsHooks = r.skipsHooks || pinned && !strings.HasPrefix(version, "1.") || c.FindUpward(".yarnrc.yml") != ""
		return r.scriptOrProgram(m, name, afterDashes(args))
	})
}

func yarnWorkspaces(c engine.Call, verb string, args []string) engine.Result {
	first, rest := engine.Shift(args)
	o := engine.ParseOptions(rest, "+ include,from= exclude= j,jobs= n,dry-run")
	filters := o.Values("include")
	for _, excluded := range o.Values("exclude") {
		filters = append(filters, "!"+excluded)
	}
	switch {
	case verb == "workspace" && len(rest) > 0:
		filters = []string{first}
		args = rest
	case first == "foreach" && !o.Has("n") && len(o.Operands) > 0:
		args = o.Operands
	case first != "run":
		return engine.Unmodelled()
	}
	return selection{filters: filters}.each(c.Context, func(m *manifest) engine.Result {
		return c.Run(append([]string{"yarn", "--cwd", m.dir}, args...))
	})
}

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
	act := func(m *manifest) engine.Result { return r.scriptOrProgram(m, name, afterDashes(args)) }
	if o.Has("F", "workspaces") {
		return selection{filters: o.Values("F")}.each(c.Context, act)
	}
	return inPackage(c.Context, act)
}
