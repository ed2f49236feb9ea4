package python

import (
	"cmp"
	"path"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

const (
	streamKind = "stream"
	noFile     = "FileNotFoundError"
)

func open(m *machine, name, mode string) *native {
	if !strings.ContainsAny(mode, "wax+") {
		return readable(m, m.NewReader(m.ReadFile(name, noFile)))
	}
	if strings.ContainsAny(mode, "wx") {
		m.Truncate(name)
	}
	file := writable(m, func(text value) {
		m.WriteFile(name, text, m.State(m, "rewound "+name, false) != true)
		m.SetState(m, "rewound "+name, false)
	})
	writer := file.Get
	file.Get = func(member string) value {
		switch member {
		case "name":
			return name
		case "seek":
			return function(func(c *call) value { m.SetState(m, "rewound "+name, c.Arg(0) == 0.0); return nil })
		case "read", "readline", "readlines":
			return open(m, name, "r").Get(member)
		}
		return writer(member)
	}
	return file
}

func readable(m *machine, reader *interp.Reader) *native {
	stream := &native{Kind: streamKind, Elements: func() []item { return reader.Lines(true) }}
	stream.Get = func(name string) value {
		switch name {
		case "read":
			return function(func(*call) value { return reader.Rest() })
		case "readline":
			return function(func(*call) value { return reader.Line() })
		case "readlines":
			return function(func(*call) value { return interp.Array(reader.Lines(true)) })
		case "buffer":
			return stream
		case "close":
			return interp.Returning(nil)
		}
		return nil
	}
	return stream
}

func writable(m *machine, write func(text value)) *native {
	stream := &native{Kind: streamKind}
	stream.Get = func(name string) value {
		switch name {
		case "write":
			return function(func(c *call) value { write(c.Str(0)); return unknown })
		case "writelines":
			return function(func(c *call) value { write(m.JoinText(m.Elements(c.Arg(0)), "")); return nil })
		case "buffer":
			return stream
		case "close", "flush":
			return interp.Returning(nil)
		}
		return nil
	}
	return stream
}

func osFileFunction(name string) func(*call) value {
	switch name {
	case "getcwd":
		return func(c *call) value { return c.Context().Dir }
	case "chdir":
		return interp.Action(func(c *call) { c.Chdir(c.Str(0)) })
	case "listdir":
		return func(c *call) value { return interp.Array(c.ReadDir(cmp.Or(c.Str(0), "."), noFile)) }
	case "scandir":
		return func(c *call) value { return entries(c.Machine, cmp.Or(c.Str(0), ".")) }
	case "readlink":
		return func(c *call) value { return c.ReadLink(c.Str(0), noFile) }
	case "fspath", "fsdecode", "fsencode":
		return func(c *call) value { return c.Str(0) }
	case "remove", "unlink":
		return interp.Action(func(c *call) { c.Context().Remove(c.Str(0)) })
	case "rename", "replace":
		return interp.Action(func(c *call) { c.Move(c.Str(0), c.Str(1), false) })
	case "mkdir", "makedirs":
		return interp.Action(func(c *call) { c.Context().MakeDir(c.Str(0)) })
	case "symlink":
		return interp.Action(func(c *call) { c.Context().Symlink(c.Str(0), c.Str(1)) })
	case "link":
		return interp.Action(func(c *call) { c.Copy(c.Str(0), c.Str(1), false) })
	case "chmod":
		return interp.Action(func(c *call) { c.Chmod(c.Str(0), c.Arg(1)) })
	case "truncate":
		return interp.Action(func(c *call) { c.Truncate(c.Str(0)) })
	case "open":
		return openDescriptor
	case "write":
		return interp.Action(func(c *call) {
			if file := interp.Is(c.Arg(0), "descriptor"); file != nil {
				c.WriteFile(c.Text(file), c.Arg(1), true)
			} else if c.Arg(0) == 1.0 {
				c.Print(c.Arg(1))
			}
		})
	case "fdopen":
		return func(c *call) value { return open(c.Machine, c.Str(0), c.Str(1)) }
	}
	return nil
}

func dirname(name string) string {
	if dir, _ := path.Split(name); dir != "/" {
		return strings.TrimSuffix(dir, "/")
	}
	return "/"
}

func expandUser(m *machine, name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		return m.Home() + name[1:]
	}
	return name
}

func pathMember(m *machine, name string) value {
	var body func(file string) value
	switch name {
	case "join":
		return function(func(c *call) value { return interp.JoinPath(c.Texts()...) })
	case "exists", "lexists":
		body = func(file string) value { return interp.Bool(m.Context().Stat(file).Exists) }
	case "isdir", "isfile":
		body = func(file string) value { return m.IsDir(file, name == "isdir") }
	case "dirname":
		body = func(file string) value { return interp.PathPart(file, dirname) }
	case "basename":
		body = func(file string) value { return interp.PathPart(file, path.Base) }
	case "abspath":
		body = func(file string) value { return m.Context().Abs(file) }
	case "realpath":
		body = func(file string) value { return m.Context().RealPath(file) }
	case "normpath":
		body = func(file string) value { return path.Clean(file) }
	case "expandvars":
		return function(func(c *call) value {
			return substitute(&call{Machine: m, Args: interp.Args{List: []value{m.Environ(tree.Dict)}}}, c.Str(0))
		})
	case "expanduser":
		body = func(file string) value { return expandUser(m, file) }
	default:
		return nil
	}
	return function(func(c *call) value { return body(c.Str(0)) })
}

// fileMember serves pathlib, shutil, glob, tempfile and io, whose names do not clash.
func fileMember(m *machine, name string) value {
	switch name {
	case "Path", "PosixPath", "PurePath":
		return pathClass(m)
	case "open":
		return function(builtin(name))
	case "copy", "copy2", "copyfile", "copytree":
		return function(interp.Action(func(c *call) { m.Copy(c.Str(0, "src"), c.Str(1, "dst"), name != "copytree") }))
	case "move":
		return function(interp.Action(func(c *call) { m.Move(c.Str(0, "src"), c.Str(1, "dst"), true) }))
	case "rmtree":
		return function(osFileFunction("remove"))
	case "which":
		return function(func(c *call) value {
			if file := m.Context().LookPath(c.Str(0)); file != "" {
				return file
			} else if !engine.Known(c.Str(0)) {
				return unknown
			}
			return interp.Join(c.Arg(0), interp.None)
		})
	case "glob", "iglob":
		return function(func(c *call) value { return interp.Array(m.Glob(c.Str(0))) })
	case "gettempdir":
		return interp.Returning(cmp.Or(m.Context().Getenv("TMPDIR"), "/tmp"))
	case "mkdtemp", "TemporaryDirectory":
		return function(func(*call) value {
			dir := m.TempPath("")
			m.Context().MakeDir(dir)
			return dir
		})
	case "NamedTemporaryFile":
		return function(func(c *call) value { return open(m, m.TempPath(c.Str(-1, "suffix")), "w") })
	case "mkstemp":
		return function(func(c *call) value {
			file := m.TempPath(c.Str(0, "suffix"))
			return interp.Pair(&native{Kind: "descriptor", Data: file}, file)
		})
	}
	return nil
}
