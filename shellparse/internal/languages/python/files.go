package python

import (
	"cmp"
	"os"
	"path"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose"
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
	methods := interp.Library{
		{"read", func(*call) value { return reader.Rest() }},
		{"readline", func(*call) value { return reader.Line() }},
		{"readlines", func(*call) value { return interp.Array(reader.Lines(true)) }},
		{"close,flush", func(*call) value { return nil }},
	}
	file.Get = func(name string) value {
		switch {
		case (name == "write" || name == "writelines") && write != nil:
			return procedure(func(c *call) { write(m.JoinText(loose.OneOrMany(c, c.Arg(0)), "")) })
		case name == "buffer":
			return file
		}
		return methods.Function(name)
	}
	return file
}

func osFileFunction(name string) func(*call) value {
	return interp.Library{
		{"getcwd", func(c *call) value { return c.Context().Dir }},
		{"listdir", func(c *call) value { return interp.Array(c.ReadDir(cmp.Or(c.Str(0), "."), noFile)) }},
		{"scandir", func(c *call) value { return entries(c.Machine, cmp.Or(c.Str(0), ".")) }},
		{"readlink", func(c *call) value { return c.ReadLink(c.Str(0), noFile) }},
		{"fspath,fsdecode,fsencode,open", func(c *call) value { return c.Str(0) }}, // the path stands for the descriptor
		{"remove,unlink,rename,replace,mkdir,makedirs,symlink", interp.Action(func(c *call) { loose.FileFunction(name)(c) })},
		{"chmod", interp.Action(func(c *call) { c.Chmod(c.Str(0), c.Arg(1)) })},
		{"write", interp.Action(func(c *call) {
			if file, opened := c.Arg(0).(string); opened {
				c.WriteFile(file, c.Arg(1), true)
			} else if c.Arg(0) == 1.0 {
				c.Print(c.Arg(1))
			}
		})},
		{"stat,lstat", func(c *call) value { return interp.NewRecord("st_size", fileSize(c.Machine, c.Str(0))) }},
		{"access", func(c *call) value {
			if exists := c.Context().Presence(c.Str(0)); exists == engine.Failure || c.Arg(1) == 0.0 {
				return interp.Bool(exists)
			}
			return unknown
		}},
		{"fdopen", func(c *call) value { return open(c.Machine, c.Str(0), c.Str(1)) }},
	}.Find(name)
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

// pathMember serves os.path, and under their own names the methods of a Path that do the same.
func pathMember(m *machine, name string) value {
	return interp.Library{
		{"join,joinpath", func(c *call) value { return interp.JoinPath(c.Texts()...) }},
		{"exists,lexists,basename", loose.FileFunction(name)},
		{"getsize", func(c *call) value { return fileSize(m, c.Str(0)) }},
		{"isdir,is_dir,isfile,is_file", func(c *call) value { return m.IsDir(c.Str(0), strings.HasSuffix(name, "dir")) }},
		{"dirname", func(c *call) value { return interp.PathPart(c.Str(0), dirname) }},
		{"abspath,absolute", func(c *call) value { return m.Context().Abs(c.Str(0)) }},
		{"realpath,resolve", func(c *call) value { return m.Context().RealPath(c.Str(0)) }},
		{"normpath", func(c *call) value { return path.Clean(c.Str(0)) }},
		{"expandvars", func(c *call) value {
			return os.Expand(c.Str(0), func(name string) string { return m.Text(cmp.Or[value](m.Field(m.Environ(tree.Dict), name), "$"+name)) })
		}},
		{"expanduser", func(c *call) value { return expandUser(m, c.Str(0)) }},
	}.Function(name)
}

// fileMember serves pathlib, shutil, glob, tempfile and io, whose names do not clash.
func fileMember(m *machine, name string) value {
	switch name {
	case "Path", "PosixPath", "PurePath":
		return pathClass(m)
	case "gettempdir":
		return interp.Returning(cmp.Or(m.Context().Getenv("TMPDIR"), "/tmp"))
	}
	return interp.Library{
		{"open", builtin(name)},
		{"copy,copy2,copyfile,copytree", interp.Action(func(c *call) { m.Copy(c.Str(0, "src"), c.Str(1, "dst"), name != "copytree") })},
		{"move", interp.Action(func(c *call) { m.Move(c.Str(0, "src"), c.Str(1, "dst"), true) })},
		{"rmtree", osFileFunction("remove")},
		{"which", func(c *call) value {
			if file := m.Context().LookPath(c.Str(0)); file != "" {
				return file
			} else if !engine.Known(c.Str(0)) {
				return unknown
			}
			return interp.Join(c.Arg(0), interp.None)
		}},
		{"glob,iglob", func(c *call) value { return interp.Array(m.Glob(c.Str(0))) }},
		{"mkdtemp,TemporaryDirectory", func(*call) value {
			dir := m.TempPath("")
			m.Context().MakeDir(dir)
			return dir
		}},
		{"NamedTemporaryFile", func(c *call) value { return open(m, m.TempPath(c.Str(-1, "suffix")), "w") }},
		{"mkstemp", func(c *call) value {
			file := m.TempPath(c.Str(0, "suffix"))
			return interp.Pair(file, file)
		}},
	}.Function(name)
}

const pathKind = "path"

func pathClass(m *machine) value {
	return &native{
		Call: func(c *call) value { return newPath(m, cmp.Or(interp.JoinPath(c.Texts()...), ".")) },
		Get: func(name string) value {
			return interp.Library{
				{"home", func(*call) value { return newPath(m, m.Home()) }},
				{"cwd", func(*call) value { return newPath(m, m.Context().Dir) }},
			}.Function(name)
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
	// like calls the function of os.path or os that has the method's name.
	like := func(c *call) value {
		return m.Call(cmp.Or(pathMember(m, name), osMember(m, name)), append([]value{file}, c.List...)...)
	}
	return interp.Library{
		{"read_text,read_bytes", func(*call) value { return readFile(m, file, name == "read_text") }},
		{"write_text,write_bytes", interp.Action(func(c *call) { m.WriteFile(file, c.Str(0, "data"), false) })},
		{"touch", interp.Action(func(*call) { m.WriteFile(file, "", true) })},
		{"open", func(c *call) value { return open(m, file, c.Str(0, "mode")) }},
		{"iterdir", func(*call) value { return entries(m, file) }},
		{"glob", func(c *call) value { return paths(m, "", m.Glob(interp.JoinPath(file, c.Str(0)))) }},
		{"with_name", func(c *call) value { return newPath(m, path.Join(path.Dir(file), c.Str(0))) }},
		{"with_suffix", func(c *call) value { return newPath(m, strings.TrimSuffix(file, path.Ext(file))+c.Str(0)) }},
		{"as_posix", func(*call) value { return file }},
		{"symlink_to", interp.Action(func(c *call) { m.Context().Symlink(c.Str(0), file) })},
		{"exists,is_dir,is_file,unlink,rename,replace,mkdir,chmod,stat", like},
		{"resolve,absolute,expanduser,joinpath,readlink", func(c *call) value { return newPath(m, m.Text(like(c))) }},
	}.Find(name)
}
