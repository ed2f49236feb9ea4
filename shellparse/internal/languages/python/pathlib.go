package python

import (
	"cmp"
	"path"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

const pathKind = "path"

func pathClass(m *machine) value {
	return &native{
		Call: func(c *call) value { return newPath(m, cmp.Or(interp.JoinPath(c.Texts()...), ".")) },
		Get: func(name string) value {
			switch name {
			case "home":
				return interp.Returning(newPath(m, m.Home()))
			case "cwd":
				return interp.Returning(newPath(m, m.Context().Dir))
			}
			return nil
		},
	}
}

func paths(m *machine, dir string, names []item) value {
	return interp.Array(interp.Transform(names, func(i *item) { i.Value = newPath(m, interp.JoinPath(dir, m.Text(i.Value))) }))
}

func entries(m *machine, dir string) value { return paths(m, dir, m.ReadDir(dir, noFile)) }

// newPath is a pathlib.Path, and serves as an os.DirEntry too.
func newPath(m *machine, file string) value {
	return &native{Kind: pathKind, Data: file, Get: func(name string) value {
		switch name {
		case "path":
			return file
		case "name":
			return interp.PathPart(file, path.Base)
		case "suffix":
			return interp.PathPart(file, path.Ext)
		case "stem":
			return strings.TrimSuffix(interp.PathPart(file, path.Base), path.Ext(file))
		case "parts":
			return interp.Split(file, "/", -1)
		case "parent":
			return newPath(m, interp.PathPart(file, path.Dir))
		case "parents":
			return &native{Index: func(key value) value {
				if up := count(key); up >= 0 && up < len(file) {
					return newPath(m, path.Join(file, strings.Repeat("../", up+1)))
				}
				return nil
			}}
		}
		return interp.Modelled(pathMethod(m, file, name))
	}}
}

func pathMethod(m *machine, file, name string) func(*call) value {
	// as makes the method a call of a function that takes the path first.
	as := func(f value, wrap bool) func(*call) value {
		return func(c *call) value {
			result := m.Call(f, append([]value{file}, c.List...)...)
			if wrap {
				return newPath(m, m.Text(result))
			}
			return result
		}
	}
	switch name {
	case "read_text", "read_bytes":
		return func(*call) value { return readFile(m, file, name == "read_text") }
	case "write_text", "write_bytes":
		return interp.Action(func(c *call) { m.WriteFile(file, c.Str(0, "data"), false) })
	case "touch":
		return interp.Action(func(*call) { m.WriteFile(file, "", true) })
	case "open":
		return func(c *call) value { return open(m, file, c.Str(0, "mode")) }
	case "iterdir":
		return func(*call) value { return entries(m, file) }
	case "glob":
		return func(c *call) value { return paths(m, "", m.Glob(interp.JoinPath(file, c.Str(0)))) }
	case "with_name":
		return func(c *call) value { return newPath(m, path.Join(path.Dir(file), c.Str(0))) }
	case "with_suffix":
		return func(c *call) value { return newPath(m, strings.TrimSuffix(file, path.Ext(file))+c.Str(0)) }
	case "as_posix":
		return func(*call) value { return file }
	case "symlink_to":
		return interp.Action(func(c *call) { m.Context().Symlink(c.Str(0), file) })
	case "exists":
		return as(pathMember(m, name), false)
	case "is_dir", "is_file":
		return as(pathMember(m, "is"+name[len("is_"):]), false)
	case "resolve":
		return as(pathMember(m, "realpath"), true)
	case "absolute":
		return as(pathMember(m, "abspath"), true)
	case "expanduser":
		return as(pathMember(m, name), true)
	case "joinpath":
		return as(pathMember(m, "join"), true)
	case "readlink":
		return as(osMember(m, name), true)
	case "unlink", "rename", "replace", "mkdir", "chmod", "stat":
		return as(osMember(m, name), false)
	}
	return nil
}
