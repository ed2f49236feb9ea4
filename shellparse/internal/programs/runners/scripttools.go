package runners

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/guardctl/guardctl/internal/model"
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

// projectScript runs a script from a table of a TOML file, or else the program of that name.
func projectScript(c engine.Call, o engine.Options, file, table string) engine.Result {
	if name, args := engine.Shift(o.Operands); runTask(c.Context, c.FindUpward(file), table, name, args) {
		return engine.Unmodelled()
	}
	return runTool(c, o)
}

// A taskTable is the named commands of Pipenv, PDM, Hatch, mise or Deno.
type taskTable struct {
	engine.Context
	home  engine.Home
	tasks map[string]any
	begun map[string]bool
}

// runTask reports whether the table has the task.
func runTask(c engine.Context, file, table, name string, args []string) (found bool) {
	c.IncludeRecipes(file, func(text string, home engine.Home) engine.Result {
		t := taskTable{Context: c, home: home, tasks: decodeTables(c, file, text), begun: map[string]bool{}}
		for key := range strings.SplitSeq(table, ".") {
			t.tasks, _ = t.tasks[key].(map[string]any)
		}
		t.Dir, found = path.Dir(c.Abs(file)), found || t.tasks[name] != nil
		t.run(name, args)
		return engine.Unmodelled()
	})
	return found
}

// decodeTables reads JSON with comments, or TOML. What does not parse is empty.
func decodeTables(c engine.Context, file, text string) (tables map[string]any) {
	const maxBrackets = 10_000 // the decoders recurse into each
	switch {
	case strings.Count(text, "[")+strings.Count(text, "{") > maxBrackets:
		c.GiveUp(model.GapSize, file+" is too large to decode", text)
	case strings.HasPrefix(path.Ext(file), ".json"):
		if data, err := hujson.Standardize([]byte(text)); err == nil {
			_ = json.Unmarshal(data, &tables)
		}
	case toml.Unmarshal([]byte(text), &tables) != nil:
		return nil
	}
	return tables
}

func (t taskTable) run(name string, args []string) {
	if t.begun[name] || t.tasks[name] == nil {
		return
	}
	t.begun[name] = true
	t.run("pre_"+name, nil)
	lines := stringsOf(t.tasks[name])
	if task, ok := t.tasks[name].(map[string]any); ok {
		if words, split := task["cmd"].([]any); split {
			task["cmd"] = engine.Join(stringsOf(words))
		}
		lines = stringsOf([]any{task["depends"], task["dependencies"], task["composite"], task["cmd"], task["shell"], task["run"], task["command"]})
	}
	for i, line := range lines {
		if first, _, _ := strings.Cut(line, " "); t.tasks[first] != nil && first != name {
			t.run(first, strings.Fields(line)[1:])
			continue
		}
		if strings.Contains(line, "{args}") {
			line = strings.ReplaceAll(line, "{args}", engine.Join(args))
		} else if i == len(lines)-1 {
			line = withArguments(strings.TrimSpace(line), args)
		}
		t.Enter("script "+name, t.home).Shell(line)
	}
	t.run("post_"+name, nil)
}

// stringsOf flattens a string or lists of them.
func stringsOf(value any) (list []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, element := range value {
			list = append(list, stringsOf(element)...)
		}
	}
	return list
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
