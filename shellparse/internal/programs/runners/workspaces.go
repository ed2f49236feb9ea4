package runners

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// workspacePatterns reads a manifest's own list, or else pnpm's beside it.
func (m *manifest) workspacePatterns(c engine.Context) []string {
	var list []string
	var object struct{ Packages []string }
	if json.Unmarshal(m.Workspaces, &list) == nil {
		return list
	}
	if json.Unmarshal(m.Workspaces, &object) == nil {
		return object.Packages
	}
	text, _ := c.ReadFile(m.dir + "/pnpm-workspace.yaml")
	_, packages, _ := strings.Cut("\n"+text.Flat(), "\npackages:")
	for line := range strings.Lines(packages) {
		if line[0] >= 'a' && line[0] <= 'z' { // the next key
			break
		}
		line, _, _ = strings.Cut(line, "#")
		for _, pattern := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n'\",[]", r) }) {
			if pattern != "-" {
				list = append(list, pattern)
			}
		}
	}
	return list
}

// inWorkspaceRoot calls use with the nearest package that has workspaces, or else with the present one.
func inWorkspaceRoot(c engine.Context, use func(*manifest) engine.Result) engine.Result {
	for above := c; ; {
		file := above.FindUpward("package.json")
		if file == "" || path.Dir(file) == path.Dir(path.Dir(file)) {
			return inPackage(c, use)
		}
		found := false
		result := withManifest(c, file, func(m *manifest) engine.Result {
			if len(m.workspacePatterns(c)) == 0 {
				return engine.Result{}
			}
			found = true
			return use(m)
		})
		if found {
			return result
		}
		above.Dir = path.Dir(path.Dir(file))
	}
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

func workspaceFiles(c engine.Context, root string, patterns []string) []string {
	var files []string
	for _, pattern := range patterns {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		depths := []string{"*"}
		if strings.Contains(pattern, "**") {
			depths = append(depths, "*/*")
		}
		for _, depth := range depths {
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
		if matchesWorkspace(c, root, m, filter) {
			if selected = true; excludes {
				return false
			}
		}
	}
	return selected
}

// matchesWorkspace leaves out the dependencies that "name..." adds, and takes a filter by changes for all packages.
func matchesWorkspace(c engine.Context, root, m *manifest, filter string) bool {
	filter = strings.Trim(strings.TrimSuffix(strings.TrimPrefix(filter, "..."), "..."), "{}^")
	matches := func(pattern, name string) bool {
		matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
		return matched
	}
	for _, dir := range []string{c.Abs(filter), path.Join(root.dir, filter)} {
		if matches(dir, m.dir) || dir == path.Dir(m.dir) {
			return true
		}
	}
	return strings.HasPrefix(filter, "[") || matches(filter, m.Name) || matches(filter, path.Base(m.Name))
}

// acrossWorkspaces models `turbo run` and `lerna run`, without the tasks that their configuration adds.
func acrossWorkspaces(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "F,filter,scope= cwd= concurrency= cache-dir= output-logs= log-order= env-mode= ui= dry,dry-run=? h,help")
	tasks := o.Operands
	if verb, rest := engine.Shift(tasks); verb == "run" {
		tasks = rest
	} else if c.Name == "lerna" {
		return engine.Unmodelled()
	}
	if o.Has("dry", "h") || len(tasks) == 0 {
		return engine.Unmodelled()
	}
	c.Dir = c.Abs(o.Value("cwd"))
	return selection{filters: o.Values("F")}.each(c.Context, func(m *manifest) engine.Result {
		for _, task := range tasks {
			if command, _ := m.Scripts.command(task); !strings.Contains(command, c.Name+" ") {
				scriptRunner{Context: c.Context, ifPresent: true}.run(m, task, nil)
			}
		}
		return engine.Result{}
	})
}
