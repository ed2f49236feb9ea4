package engine

import (
	"path"
	"strings"
)

// IncludeRecipes reads a file of named commands, such as a Makefile. To run one of them, use Enter with the Home.
func (c Context) IncludeRecipes(file string, use func(text string, home Home) Result) Result {
	return c.Include(Source{}, file, func(inner Context, source Source) Result { return use(source.Text, inner.Home()) })
}

// FindUpward returns the nearest file with one of the names, in Dir or above it, or "".
func (c Context) FindUpward(names ...string) string {
	for dir := c.Dir; Known(dir); dir = path.Dir(dir) {
		for _, name := range names {
			if info := c.Stat(path.Join(dir, name)); info.Exists.MaySucceed() && !info.Dir {
				return path.Join(dir, name)
			}
		}
		if dir == path.Dir(dir) {
			break
		}
	}
	return ""
}

// GlobNames expands a pattern with "*", "?" and "[...]" to the paths that exist.
func (c Context) GlobNames(pattern string) []string {
	found := []string{""}
	for part := range strings.SplitAfterSeq(pattern, "/") {
		var next []string
		name, slash := strings.TrimSuffix(part, "/"), part[len(strings.TrimSuffix(part, "/")):]
		for _, dir := range found {
			if !strings.ContainsAny(name, "*?[") {
				next = append(next, dir+part)
				continue
			}
			entries, _ := c.ReadDir(dir + ".")
			for _, entry := range entries {
				if matched, _ := path.Match(name, entry); matched && (entry[0] != '.' || name[0] == '.') && len(next) < maxDirEntries {
					next = append(next, dir+entry+slash)
				}
			}
		}
		found = next
	}
	var existing []string
	for _, file := range found {
		if c.Spend(1); c.Stat(file).Exists.MaySucceed() {
			existing = append(existing, file)
		}
	}
	return existing
}

// LoadDotenv returns c with the assignments of a .env file. Without override, what is set already stays.
func (c Context) LoadDotenv(file string, override bool) Context {
	const most = 512
	content, _ := c.ReadFile(file)
	lines := strings.Split(content.Flat(), "\n")
	for _, line := range lines[:min(len(lines), most)] {
		name, value, assigns := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		name = strings.TrimSpace(name)
		if _, set := c.Env.Lookup(name); !assigns || strings.HasPrefix(name, "#") || set && !override {
			continue
		}
		value, _, _ = strings.Cut(value, " #")
		if value = strings.Trim(value, ` "'`); strings.Contains(value, "$") {
			value = Unknown
		}
		c.Env = &changedEnv{c.Env, name, Text(value), true}
	}
	return c
}
