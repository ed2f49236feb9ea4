package python

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/python/syntax"
)

func pythonPath(c engine.Context) (dirs []string) {
	for _, dir := range filepath.SplitList(c.Getenv("PYTHONPATH")) {
		dirs = append(dirs, c.Abs(dir))
	}
	return dirs
}

func searchPath(c engine.Context, first string) value {
	return interp.NewList(append(append([]string{first}, pythonPath(c)...), c.Dir)...)
}

// searchedDirs is sys.path without what is installed: the standard library and site-packages.
func searchedDirs(m *machine) (dirs []string) {
	for _, entry := range m.Elements(m.Once("sys.path", nil)) {
		m.Context().Spend(1)
		dir := m.Context().Abs(m.Text(entry.Value))
		installed := m.Once("installed "+dir, func() value {
			return strings.Contains(dir, "-packages") || m.IsFile(dir+"/os.py") && m.IsFile(dir+"/site.py")
		})
		if engine.Known(dir) && installed == false {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// roots returns where an import from a file starts to look, and the name without its leading dots.
func roots(m *machine, name, from string) (dirs []string, bare string) {
	if bare = strings.TrimLeft(name, "."); bare == name {
		return searchedDirs(m), name
	}
	if from == "" || strings.Contains(from, "-packages") {
		return nil, bare
	}
	return []string{path.Join(from, strings.Repeat("../", len(name)-len(bare)))}, bare
}

// moduleFile returns a module's source in the first directory that has it, or "". That of a package is its file entry.py.
func moduleFile(c engine.Context, name, entry string, dirs ...string) string {
	for _, dir := range dirs {
		base := path.Join(dir, strings.ReplaceAll(name, ".", "/"))
		for _, file := range []string{base + "/" + entry + ".py", base + ".py"} {
			if engine.Known(file) && c.Stat(file).Exists.MaySucceed() {
				return file
			}
		}
	}
	return ""
}

// sourceOf returns the file of the module at a path without an extension, or "".
func sourceOf(m *machine, base string) string { return moduleFile(m.Context(), "", "__init__", base) }

func importModule(m *machine, name, from string) value {
	if module := library(m, name); module != nil {
		return module
	}
	dirs, bare := roots(m, name, from)
	parts := strings.Split(bare, ".")
	for _, dir := range dirs {
		if base := path.Join(dir, path.Join(parts...)); sourceOf(m, base) == "" && !m.Context().Stat(base).Dir {
			continue
		}
		var module value
		for _, part := range parts {
			dir = path.Join(dir, part)
			module = localModule(m, dir)
		}
		return cmp.Or[value](module, unknown)
	}
	if module := settingsLibrary(m, name, from); module != nil {
		return module
	}
	m.Risk()
	return interp.Blur(name)
}

func localModule(m *machine, base string) value {
	file := sourceOf(m, base)
	submodule := func(name string) value {
		if file == base+".py" {
			return nil
		}
		return localModule(m, path.Join(base, name))
	}
	if file == "" {
		if !m.Context().Stat(base).Dir {
			return nil
		}
		return interp.Module(submodule)
	}
	return m.Import(file, func(scope *interp.Scope) value {
		m.Define(scope, "__name__", path.Base(base))
		module := m.Namespace(scope)
		variable := module.Get
		module.Get = func(name string) value {
			if found := variable(name); found != nil {
				return found
			}
			return submodule(name)
		}
		return module
	})
}

// importedFiles finds a file's local imports by the look of its lines.
func importedFiles(m *machine, text, file string) (files []string) {
	add := func(name string) {
		dirs, bare := roots(m, name, file)
		if source := moduleFile(m.Context(), bare, "__init__", dirs...); source != "" {
			files = append(files, source)
		}
	}
	for line := range strings.Lines(syntax.UniversalNewlines(text)) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "import ") && !strings.HasPrefix(line, "from ") {
			continue
		}
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" ,();", r) })
		parent := ""
		if words[0] == "from" && len(words) > 2 {
			add(words[1])
			parent, words = strings.TrimSuffix(words[1], ".")+".", words[2:]
		}
		for _, name := range words[1:] {
			add(parent + name)
		}
	}
	return files
}

// library returns a modelled module, or nil.
func library(m *machine, name string) value {
	members := map[string]func(m *machine, name string) value{
		"os": osMember, "os.path": pathMember, "sys": sysMember, "signal": signalMember, "psutil": psutilMember, "ctypes": ctypesMember,
		"subprocess": subprocessMember, "asyncio.subprocess": subprocessMember, "sh": shMember, "re": reMember, "builtins": builtinMember,
		"argparse": argparseMember, "click": commandMember, "typer": commandMember, "fire": commandMember,
	}[name]
	switch name {
	case "win32api", "win32console":
		if m.Windows() { // elsewhere the import fails
			members = foreignMember
		}
	case "pathlib", "shutil", "glob", "tempfile", "io":
		members = fileMember
	case "threading", "_thread", "multiprocessing", "asyncio", "atexit":
		members = func(m *machine, member string) value { return concurrencyMember(m, name, member) }
	case "json", "base64", "shlex", "textwrap", "functools", "itertools", "contextlib", "collections", "dataclasses", "platform", "getpass",
		"codecs", "binascii", "operator", "random", "time", "importlib", "importlib.util", "runpy",
		"resource", "unittest", "unittest.mock", "pty", "pexpect", "fnmatch", "types", "inspect":
		members = func(m *machine, member string) value { return utilityMember(m, name+"."+member) }
	}
	if members == nil {
		return nil
	}
	return m.Once("module "+name, func() value {
		return interp.Module(func(member string) value { return members(m, member) })
	})
}

func builtinMember(m *machine, name string) value { return global(m, interp.NewScope(""), name) }

func runSource(c *call, file string) value {
	if file != "" {
		scope := interp.NewScope(c.Context().Abs(file))
		c.Define(scope, "__name__", cmp.Or(c.Str(2, "run_name"), "<run_path>"))
		c.Include(scope.File, scope)
	}
	return c.Opaque(interp.Args{})
}

// moduleSpec is importlib's way to load a file, and serves as both the spec and its module.
func moduleSpec(c *call) value {
	scope := interp.NewScope(c.Context().Abs(c.Str(1, "location")))
	c.Define(scope, "__name__", c.Str(0, "name"))
	load := procedure(func(c *call) { c.Include(scope.File, scope) })
	c.Define(scope, "loader", interp.NewRecord("exec_module", load))
	return c.Namespace(scope)
}

func evalText(c *call, scope *interp.Scope) value {
	if globals, ok := c.Arg(1).(*object); ok {
		scope = interp.NewScope("")
		for _, entry := range c.Items(globals) {
			c.Define(scope, c.Text(entry.Key), entry.Value)
		}
	}
	return c.Eval(c.Str(0), scope)
}
