package engine

import (
	"path"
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
