package runners

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// A manifest is a package.json.
type manifest struct {
	Name           string            `json:"name"`
	Version        string            `json:"version"`
	PackageManager string            `json:"packageManager"`
	Scripts        map[string]string `json:"scripts"`
	Config         map[string]any    `json:"config"`
	Workspaces     json.RawMessage   `json:"workspaces"`

	dir, text string
	home      engine.Home
}

func (m *manifest) has(name string) bool {
	_, ok := m.Scripts[name]
	return ok
}

// scriptNames lists those that match in the file's order, in which patterns run them.
func (m *manifest) scriptNames(matches func(name string) bool) []string {
	const maxOrdered = 64 // each comparison searches the text
	_, text, _ := strings.Cut(m.text, `"scripts"`)
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(m.Scripts)), func(name string) bool { return !matches(name) })
	if len(names) <= maxOrdered {
		slices.SortStableFunc(names, func(a, b string) int { return strings.Index(text, `"`+a+`"`) - strings.Index(text, `"`+b+`"`) })
	}
	return names
}

// inPackage calls use with the package that holds c.Dir. Outside any, that is an empty one.
func inPackage(c engine.Context, use func(*manifest) engine.Result) engine.Result {
	file := c.FindUpward("package.json")
	if file == "" {
		return use(&manifest{dir: c.Dir})
	}
	return withManifest(c, file, use)
}

func withManifest(c engine.Context, file string, use func(*manifest) engine.Result) engine.Result {
	return c.IncludeRecipes(file, func(text string, home engine.Home) engine.Result {
		m := &manifest{dir: path.Dir(file), text: text, home: home}
		_ = json.Unmarshal([]byte(text), m) // a field of another type spoils only itself
		return use(m)
	})
}

// A scriptRunner runs scripts as one package manager does.
type scriptRunner struct {
	engine.Context
	skipsHooks bool // no pre and post steps
	ifPresent  bool
}

// run runs a script between its pre and post steps.
func (r scriptRunner) run(m *manifest, name string, args []string) engine.Result {
	switch {
	case !m.has(name) && r.ifPresent && engine.Known(name):
		return engine.Result{}
	case !m.has(name):
		return engine.Unmodelled()
	case r.skipsHooks:
		return r.step(m, name, args)
	}
	return r.steps(m, []string{"pre" + name, name, "post" + name}, args)
}

// steps runs those of the scripts that exist, until one fails. The middle one gets the arguments.
func (r scriptRunner) steps(m *manifest, names, args []string) (result engine.Result) {
	for i, name := range names {
		if !m.has(name) {
			continue
		}
		var given []string
		if i == len(names)/2 {
			given = args
		}
		earlier := result.Status
		result = result.Then(r.step(m, name, given))
		if !result.Status.MaySucceed() {
			break
		}
		result.Status = result.Status.AllOf(earlier)
		r.StopOnFailure()
	}
	return result
}

func (r scriptRunner) step(m *manifest, name string, args []string) engine.Result {
	command := m.Scripts[name]
	c := withLocalPrograms(r.Context, m.dir).Enter("script "+name, m.home)
	c.Dir = m.dir
	for _, pair := range [][2]string{
		{"INIT_CWD", r.Dir}, {"npm_lifecycle_event", name}, {"npm_package_name", m.Name}, {"npm_package_version", m.Version},
	} {
		c = c.Setenv(pair[0], engine.Text(pair[1]))
	}
	for key, value := range m.Config {
		if strings.Contains(command, key) {
			c = c.Setenv("npm_package_config_"+key, engine.Text(fmt.Sprint(value)))
		}
	}
	return c.Shell(withArguments(command, args))
}

// withLocalPrograms puts each node_modules/.bin from dir upward on PATH.
func withLocalPrograms(c engine.Context, dir string) engine.Context {
	separator, search := ":", c.Getenv("PATH")
	if c.OS() == topology.Windows {
		separator = ";"
	}
	var bins []string
	for ; engine.Known(dir) && dir != path.Dir(dir); dir = path.Dir(dir) {
		if bin := dir + "/node_modules/.bin"; !strings.Contains(search, bin) && c.Stat(bin).Dir {
			bins = append(bins, bin)
		}
	}
	if len(bins) == 0 {
		return c
	}
	return c.Setenv("PATH", engine.Text(strings.Join(append(bins, search), separator)))
}

// named runs a script as `npm run` does, which has defaults for two names.
func (r scriptRunner) named(m *manifest, name string, args []string) engine.Result {
	switch {
	case m.has(name):
	case name == "restart":
		r.steps(m, []string{"prerestart"}, nil)
		if !m.has("stop") || r.run(m, "stop", nil).Status.MaySucceed() {
			r.named(m, "start", args)
			r.steps(m, []string{"postrestart"}, nil)
		}
		return engine.Unmodelled()
	case name == "start" && r.Stat(m.dir+"/server.js").Exists.MaySucceed():
		m.Scripts = maps.Collect(maps.All(m.Scripts)) // it may be nil
		m.Scripts[name] = "node server.js"
	}
	return r.run(m, name, args)
}

// scriptOrProgram runs a script, or else a local program.
func (r scriptRunner) scriptOrProgram(m *manifest, name string, args []string) engine.Result {
	if m.has(name) || name == "start" || name == "" || r.ifPresent {
		return r.named(m, name, args)
	}
	return withLocalPrograms(r.Context, r.Dir).Run(append([]string{name}, args...))
}

// lifecycle runs the project's scripts around one of the package manager's own commands.
// Those of its dependencies are not on disk yet.
func (r scriptRunner) lifecycle(m *manifest, verb string, operands []string) engine.Result {
	switch {
	case r.skipsHooks:
	case (verb == "install" || verb == "i") && len(operands) == 0:
		r.steps(m, []string{"preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"}, nil)
	case verb == "pack":
		r.steps(m, []string{"prepack", "prepare", "postpack"}, nil)
	case verb == "publish":
		r.steps(m, []string{"prepublishOnly", "prepack", "prepare", "postpack", "publish", "postpublish"}, nil)
	case verb == "version" && len(operands) > 0:
		r.steps(m, []string{"preversion", "version", "postversion"}, nil)
	}
	return engine.Unmodelled()
}

// workspacePatterns reads a manifest's own list, or else pnpm's beside it.
func (m *manifest) workspacePatterns(c engine.Context) (list []string) {
	var own struct{ Packages []string }
	if json.Unmarshal(m.Workspaces, &own.Packages) == nil || json.Unmarshal(m.Workspaces, &own) == nil {
		return own.Packages
	}
	text, _ := c.ReadFile(m.dir + "/pnpm-workspace.yaml")
	_, packages, _ := strings.Cut("\n"+text.Flat(), "\npackages:")
	for line := range strings.Lines(packages) {
		if line[0] >= 'a' && line[0] <= 'z' { // the next key
			break
		}
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimPrefix(strings.TrimSpace(line), "-")
		list = append(list, strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t'\",[]", r) })...)
	}
	return list
}

// inWorkspaceRoot calls use with the nearest package that has workspaces, or else with the present one.
func inWorkspaceRoot(c engine.Context, use func(*manifest) engine.Result) engine.Result {
	for dir := c.Dir; engine.Known(dir) && dir != path.Dir(dir); dir = path.Dir(dir) {
		isRoot := withManifest(c, dir+"/package.json", func(m *manifest) engine.Result {
			return engine.Exit(engine.StatusOf(len(m.workspacePatterns(c)) > 0))
		})
		if isRoot.Status == engine.Success {
			return withManifest(c, dir+"/package.json", use)
		}
	}
	return inPackage(c, use)
}

// A selection chooses among workspaces. Without filters it has them all.
type selection struct {
	filters  []string // names, paths or globs, which exclude when they start with "!"
	withRoot bool
}

func (s selection) each(c engine.Context, use func(*manifest) engine.Result) engine.Result {
	return inWorkspaceRoot(c, func(root *manifest) engine.Result {
		patterns := root.workspacePatterns(c)
		if s.withRoot || len(s.filters) > 0 && s.filters[0] == root.Name || len(patterns) == 0 && s.has(c, root, root) {
			use(root)
		}
		for _, file := range workspaceFiles(c, root.dir, patterns) {
			withManifest(c, file, func(m *manifest) engine.Result {
				if s.has(c, root, m) {
					use(m)
				}
				return engine.Result{}
			})
		}
		return engine.Unmodelled()
	})
}

func workspaceFiles(c engine.Context, root string, patterns []string) (files []string) {
	for _, pattern := range patterns {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		for _, depth := range []string{"*", "*/*"} { // as far as "**" is followed
			found := c.GlobNames(path.Join(root, strings.ReplaceAll(pattern, "**", depth), "package.json"))
			if files = slices.DeleteFunc(files, func(file string) bool { return slices.Contains(found, file) }); !excludes {
				files = append(files, found...)
			}
		}
	}
	return files
}

func (s selection) has(c engine.Context, root, m *manifest) bool {
	selected := !slices.ContainsFunc(s.filters, func(filter string) bool { return !strings.HasPrefix(filter, "!") })
	for _, filter := range s.filters {
		filter, excludes := strings.CutPrefix(filter, "!")
		matches := matchesWorkspace(c, root, m, filter)
		if matches && excludes {
			return false
		}
		selected = selected || matches
	}
	return selected
}

// matchesWorkspace leaves out the dependencies that "name..." adds, and takes a filter by changes for all packages.
func matchesWorkspace(c engine.Context, root, m *manifest, filter string) bool {
	filter = strings.Trim(strings.TrimSuffix(strings.TrimPrefix(filter, "..."), "..."), "{}^")
	matches := func(pattern, name string) bool { return engine.MatchPath(pattern, name) == engine.Success }
	for _, dir := range []string{c.Abs(filter), path.Join(root.dir, filter)} {
		if matches(dir, m.dir) || dir == path.Dir(m.dir) {
			return true
		}
	}
	return strings.HasPrefix(filter, "[") || matches(filter, m.Name) || matches(filter, path.Base(m.Name))
}
