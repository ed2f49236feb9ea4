package python

import (
	"cmp"
	"os"
	"path"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/python/syntax"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

const (
	streamKind = "stream"
	noFile     = "FileNotFoundError"
)

func open(m *machine, name, mode string) value {
	if strings.ContainsAny(mode, "wx") {
		m.Truncate(name)
	}
	var reader *interp.Reader
	if !strings.ContainsAny(mode, "wxa") {
		reader = m.NewReader(readFile(m, name, !strings.Contains(mode, "b")))
	}
	file := stream(m, reader, func(text value) {
		m.WriteFile(name, text, m.State(m, "rewound "+name, false) != true)
		m.SetState(m, "rewound "+name, false)
	})
	m.SetAttr(file, "name", name)
	if strings.ContainsAny(mode, "wxa+") {
		m.SetAttr(file, "seek", procedure(func(c *call) { m.SetState(m, "rewound "+name, c.Arg(0) == 0.0) }))
	}
	return file
}

func readFile(m *machine, name string, asText bool) value {
	content := m.ReadFile(name, noFile)
	if !asText {
		return content
	}
	return interp.Map(content, func(text value) value { return syntax.UniversalNewlines(m.Text(text)) })
}

func readable(m *machine, text value) value { return stream(m, m.NewReader(text), nil) }

// stream is a file object. Without a reader what is read is unknown, and without write nothing is written.
func stream(m *machine, reader *interp.Reader, write func(text value)) value {
	reader = cmp.Or(reader, m.NewReader(unknown))
	file := &native{Kind: streamKind, Elements: func() []item { return reader.Lines(true) }}
	file.Get = func(name string) value {
		switch {
		case name == "read":
			return function(func(*call) value { return reader.Rest() })
		case name == "readline":
			return function(func(*call) value { return reader.Line() })
		case name == "readlines":
			return function(func(*call) value { return interp.Array(reader.Lines(true)) })
		case name == "write" && write != nil:
			return procedure(func(c *call) { write(c.Str(0)) })
		case name == "writelines" && write != nil:
			return procedure(func(c *call) { write(m.JoinText(m.Elements(c.Arg(0)), "")) })
		case name == "buffer":
			return file
		case name == "close" || name == "flush":
			return interp.Returning(nil)
		}
		return nil
	}
	return file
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
	case "fspath", "fsdecode", "fsencode", "open": // the path stands for the descriptor
		return func(c *call) value { return c.Str(0) }
	case "remove", "unlink":
		return interp.Action(func(c *call) { c.Context().Remove(c.Str(0)) })
	case "rename", "replace":
		return interp.Action(func(c *call) { c.Move(c.Str(0), c.Str(1), false) })
	case "mkdir", "makedirs":
		return interp.Action(func(c *call) { c.Context().MakeDir(c.Str(0)) })
	case "symlink":
		return interp.Action(func(c *call) { c.Context().Symlink(c.Str(0), c.Str(1)) })
	case "chmod":
		return interp.Action(func(c *call) { c.Chmod(c.Str(0), c.Arg(1)) })
	case "write":
		return interp.Action(func(c *call) {
			if file, opened := c.Arg(0).(string); opened {
				c.WriteFile(file, c.Arg(1), true)
			} else if c.Arg(0) == 1.0 {
				c.Print(c.Arg(1))
			}
		})
	case "stat", "lstat":
		return func(c *call) value { return interp.NewRecord("st_size", fileSize(c.Machine, c.Str(0))) }
	case "access":
		return func(c *call) value {
			if exists := c.Context().Presence(c.Str(0)); exists == engine.Failure || c.Arg(1) == 0.0 {
				return interp.Bool(exists)
			}
			return unknown
		}
	case "fdopen":
		return func(c *call) value { return open(c.Machine, c.Str(0), c.Str(1)) }
	}
	return nil
}

func fileSize(m *machine, name string) value {
	m.Require(m.Context().Presence(name), noFile)
	if info := m.Context().Stat(name); info.Exists == engine.Success && info.Size >= 0 {
		return float64(info.Size)
	}
	return unknown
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
		body = func(file string) value { return interp.Bool(m.Context().Presence(file)) }
	case "getsize":
		body = func(file string) value { return fileSize(m, file) }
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
		body = func(file string) value {
			return os.Expand(file, func(name string) string { return m.Text(cmp.Or[value](m.Field(m.Environ(tree.Dict), name), "$"+name)) })
		}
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
		return procedure(func(c *call) { m.Copy(c.Str(0, "src"), c.Str(1, "dst"), name != "copytree") })
	case "move":
		return procedure(func(c *call) { m.Move(c.Str(0, "src"), c.Str(1, "dst"), true) })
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
			return interp.Pair(file, file)
		})
	}
	return nil
}
