package topology

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// InProject reports whether p works in the runtime's project, or the command's.
func (t *Table) InProject(p *Process) bool {
	if t.outer != nil {
		return t.outer.InProject(p)
	}
	if t.projects == nil {
		t.projects = []string{t.projectOf(t.Runtime().Cwd()), t.projectOf(t.options.Dir)}
		if t.recorded != nil && t.recorded.Host == t.Runtime().PID() {
			t.projects = append(t.projects, t.comparable(t.recorded.Project))
		}
	}
	return slices.ContainsFunc(t.projects, func(project string) bool { return t.within(p.Cwd(), project) })
}

// ProjectOf widens a directory to its git work tree. A home or root directory is no project, and gives "".
func (t *Table) ProjectOf(dir string) string {
	if dir == "" || t.holdsHomes(dir) {
		return ""
	}
	if t.os != runtime.GOOS {
		return dir
	}
	if real, err := filepath.EvalSymlinks(dir); err == nil && t.recorded == nil {
		dir = real
	}
	dir, _ = filepath.Abs(dir)
	for above := dir; !t.holdsHomes(above) && above != filepath.Dir(above); above = filepath.Dir(above) {
		if _, err := os.Lstat(filepath.Join(above, ".git")); err == nil {
			return above
		}
	}
	if t.holdsHomes(dir) {
		return ""
	}
	return dir
}

// projectOf is ProjectOf in the form that within takes.
func (t *Table) projectOf(dir string) string { return t.comparable(t.ProjectOf(dir)) }

// holdsHomes reports whether a directory is a root, a home, or on the way to one.
func (t *Table) holdsHomes(dir string) bool {
	dir = t.comparable(dir)
	for _, name := range []string{"HOME", "USERPROFILE"} {
		if home, _ := t.LookupEnv(name); t.within(home, dir) {
			return true
		}
	}
	if t.os == Windows && len(dir) > 1 && dir[1] == ':' {
		dir = path.Clean("/" + dir[2:])
	}
	isHomes := func(dir string) bool { return dir == "/home" || strings.EqualFold(dir, "/users") }
	return dir == "/" || dir == "/root" || isHomes(dir) || isHomes(path.Dir(dir))
}

func (t *Table) within(dir, project string) bool {
	if dir == "" || project == "" {
		return false
	}
	dir = t.comparable(strings.TrimSuffix(dir, " (deleted)"))
	return dir == project || strings.HasPrefix(dir, strings.TrimSuffix(project, "/")+"/")
}

// comparable spells a path so that two for one directory are equal.
func (t *Table) comparable(dir string) string {
	if dir == "" {
		return ""
	}
	if t.os == Windows {
		dir = strings.ReplaceAll(dir, `\`, "/")
	}
	if t.os != Linux {
		dir = strings.ToLower(dir)
	}
	return path.Clean(dir)
}
