package runners

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// runAll models npm-run-all, run-s and run-p.
func runAll(c engine.Call) engine.Result {
	dashes := slices.Index(append(slices.Clip(c.Args), "--"), "--")
	o := engine.ParseOptions(c.Args[:dashes], "max-parallel= npm-path= p,parallel c,continue-on-error h,help v,version")
	if o.Has("h", "v") {
		return engine.Unmodelled()
	}
	return inPackage(c.Context, func(m *manifest) engine.Result {
		for _, task := range o.Operands {
			pattern, args, _ := strings.Cut(fillPlaceholders(task, afterDashes(c.Args[dashes:])), " ")
			for _, name := range m.scriptNames(func(name string) bool { return matchesTask(pattern, name) }) {
				status := c.Shell("npm run " + engine.Quote(name) + " " + args).Status
				if c.Name == "run-p" || o.Has("p", "c") {
					continue
				}
				if !status.MaySucceed() {
					return engine.Exit(engine.Failure)
				}
				c.StopOnFailure()
			}
		}
		return engine.Unmodelled()
	})
}

func fillPlaceholders(task string, args []string) string {
	pairs := []string{"{@}", engine.Join(args), "{*}", engine.Quote(strings.Join(args, " "))}
	for i, arg := range args {
		pairs = append(pairs, "{"+strconv.Itoa(i+1)+"}", engine.Quote(arg))
	}
	return strings.NewReplacer(pairs...).Replace(task)
}

// matchesTask globs with ":" as the separator, which only "**" crosses.
func matchesTask(pattern, name string) bool {
	if !strings.Contains(pattern, "**") {
		pattern, name = strings.ReplaceAll(pattern, ":", "/"), strings.ReplaceAll(name, ":", "/")
	}
	matched, _ := path.Match(pattern, name)
	return matched || pattern == name
}

const concurrentlyOptions = "n,names= name-separator= c,prefix-colors= p,prefix= l,prefix-length= t,timestamp-format= m,max-processes= " +
	"s,success= hide= restart-tries= restart-after= kill-signal= default-input-target= teardown= !h,help !v,version"

func concurrently(c engine.Call, o engine.Options) engine.Result {
	for _, command := range append(o.Operands, o.Values("teardown")...) {
		manager, task, _ := strings.Cut(command, ":")
		if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, manager) {
			c.Shell(command)
			continue
		}
		pattern, args, _ := strings.Cut(task, " ")
		pattern, omitted, _ := strings.Cut(strings.TrimSuffix(pattern, ")"), "(!")
		inPackage(c.Context, func(m *manifest) engine.Result {
			for _, name := range m.scriptNames(func(name string) bool { return matchesTask(strings.ReplaceAll(pattern, "*", "**"), name) }) {
				if omitted == "" || !strings.Contains(name, omitted) {
					c.Shell(manager + " run " + engine.Quote(name) + " " + args)
				}
			}
			return engine.Result{}
		})
	}
	return engine.Unmodelled()
}

func crossEnv(c engine.Call) engine.Result {
	inner, argv := c.WithAssignments(c.Args)
	if strings.HasPrefix(c.Name, "cross-env-shell") {
		return inner.Shell(strings.Join(argv, " "))
	}
	return inner.Run(argv)
}

func nodemon(c engine.Call, o engine.Options) engine.Result {
	c.Dir = c.Abs(o.Value("cwd"))
	if o.Has("x") || len(o.Operands) > 0 {
		withLocalPrograms(c.Context, c.Dir).Shell(withArguments(cmp.Or(o.Value("x"), "node"), o.Operands))
	}
	return engine.Unmodelled()
}

// acrossWorkspaces models `turbo run` and `lerna run`, without the tasks that their configuration adds.
func acrossWorkspaces(c engine.Call, o engine.Options) engine.Result {
	verb, _ := engine.Shift(o.Operands)
	if verb == "" || c.Name == "lerna" && verb != "run" {
		return engine.Unmodelled()
	}
	c.Dir = c.Abs(o.Value("cwd"))
	return selection{filters: o.Values("F")}.each(c.Context, func(m *manifest) engine.Result {
		for _, task := range o.Operands {
			if task != "run" && !strings.Contains(m.Scripts[task], c.Name+" ") {
				scriptRunner{Context: c.Context, ifPresent: true}.run(m, task, nil)
			}
		}
		return engine.Result{}
	})
}
