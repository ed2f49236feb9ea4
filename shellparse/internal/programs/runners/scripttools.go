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
	options, extra := c.Args, []string(nil)
	if at := slices.Index(options, "--"); at >= 0 {
		options, extra = options[:at], options[at+1:]
	}
	o := engine.ParseOptions(options, "max-parallel= npm-path= p,parallel c,continue-on-error h,help v,version")
	if o.Has("h", "v") {
		return engine.Unmodelled()
	}
	carriesOn := c.Name == "run-p" || o.Has("p", "c")
	return inPackage(c.Context, func(m *manifest) engine.Result {
		for _, task := range o.Operands {
			pattern, args, _ := strings.Cut(fillPlaceholders(task, extra), " ")
			for _, script := range m.Scripts {
				if !matchesTask(pattern, script.name) {
					continue
				}
				if !c.Shell("npm run "+engine.Quote(script.name)+" "+args).Status.MaySucceed() && !carriesOn {
					return engine.Exit(engine.Failure)
				}
				if !carriesOn {
					c.StopOnFailure()
				}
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

func concurrently(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "n,names= name-separator= c,prefix-colors= p,prefix= l,prefix-length= t,timestamp-format= m,max-processes= "+
		"s,success= hide= restart-tries= restart-after= kill-signal= default-input-target= teardown= h,help v,version")
	if o.Has("h", "v") {
		return engine.Unmodelled()
	}
	for _, command := range append(o.Operands, o.Values("teardown")...) {
		manager, task, _ := strings.Cut(command, ":")
		if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, manager) {
			c.Shell(command)
			continue
		}
		pattern, args, _ := strings.Cut(task, " ")
		pattern, omitted, _ := strings.Cut(strings.TrimSuffix(pattern, ")"), "(!")
		inPackage(c.Context, func(m *manifest) engine.Result {
			for _, script := range m.Scripts {
				if matchesTask(strings.ReplaceAll(pattern, "*", "**"), script.name) && (omitted == "" || !strings.Contains(script.name, omitted)) {
					c.Shell(manager + " run " + engine.Quote(script.name) + " " + args)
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

func nodemon(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "x,exec= w,watch= e,ext= i,ignore= d,delay= s,signal= config= cwd= r,require= h,help v,version")
	if o.Has("h", "v") || !o.Has("x") && len(o.Operands) == 0 {
		return engine.Unmodelled()
	}
	c.Dir = c.Abs(o.Value("cwd"))
	withLocalPrograms(c.Context, c.Dir).Shell(withArguments(cmp.Or(o.Value("x"), "node"), o.Operands))
	return engine.Unmodelled()
}
