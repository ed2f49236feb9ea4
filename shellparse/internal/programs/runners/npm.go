package runners

import (
	"path"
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
	if o.Has("h", "v") {
		return engine.Unmodelled()
	}
	r := scriptRunner{Context: c.Context, ifPresent: o.Has("if-present"), skipsHooks: o.Has("ignore-scripts") && o.Value("ignore-scripts") != "false"}
	act := r.npmAction(verb, operands, o)
	if act == nil {
		return engine.Unmodelled()
	}
	at := c.Context
	at.Dir = c.Abs(o.Value("C"))
	if o.Has("w") || o.Has("workspaces") && o.Value("workspaces") != "false" {
		return selection{filters: o.Values("w"), withRoot: o.Has("include-workspace-root")}.each(at, act)
	}
	return inPackage(at, act)
}

// npmAction returns what a command does in each package, or nil if it runs nothing of the project's.
func (r scriptRunner) npmAction(verb string, operands []string, o engine.Options) func(*manifest) engine.Result {
	switch verb {
	case "run", "run-script", "rum", "urn":
		verb, operands = engine.Shift(operands)
	case "t", "tst":
		verb = "test"
	case "test", "start", "stop", "restart":
	case "install", "i", "in", "ins", "inst", "isntall", "add", "ci", "clean-install", "install-test", "it", "install-ci-test", "cit":
		if len(operands) > 0 || o.Has("g", "dry-run", "package-lock-only") {
			return nil
		}
		return func(m *manifest) engine.Result {
			if strings.HasSuffix(verb, "test") || strings.HasSuffix(verb, "it") {
				return r.install(m).Then(r.named(m, "test", nil))
			}
			return r.install(m)
		}
	case "pack", "publish", "version":
		return func(m *manifest) engine.Result { return r.lifecycle(m, verb, operands) }
	case "exec", "x":
		return func(m *manifest) engine.Result {
			if o.Operands = operands; o.Has("w", "workspaces") {
				r.Dir = m.dir
			}
			return execPackage(r.Context, o)
		}
	default:
		return nil
	}
	return func(m *manifest) engine.Result { return r.named(m, verb, operands) }
}

func npx(c engine.Call) engine.Result {
	return execPackage(c.Context, engine.ParseOptions(c.Args, "+ "+npxOptions))
}

// execPackage runs a local program, or the one that a package is named after.
func execPackage(c engine.Context, o engine.Options) engine.Result {
	c = withLocalPrograms(c, c.Dir)
	spec, args := engine.Shift(o.Operands)
	switch {
	case o.Has("h", "v"):
		return engine.Unmodelled()
	case o.Has("c"):
		return c.Shell(o.Value("c"))
	case o.Has("shell-mode"):
		return c.Shell(strings.Join(o.Operands, " "))
	case spec == "":
		return engine.Unmodelled()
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

func corepack(c engine.Call) engine.Result {
	switch spec, args := engine.Shift(c.Args); programOf(spec) {
	case "npm", "npx", "pnpm", "pnpx", "yarn":
		return c.Run(append([]string{programOf(spec)}, args...))
	}
	return engine.Unmodelled()
}
