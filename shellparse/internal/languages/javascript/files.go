package javascript

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

const noFile = "ENOENT"

func fileSystemMember(m *machine, name string, promised bool) value {
	switch name {
	case "promises":
		return library(m, "fs/promises")
	case "createWriteStream":
		return function(func(c *call) value {
			m.Truncate(c.Str(0))
			return writable(func(text value) { m.WriteFile(c.Str(0), text, true) })
		})
	}
	bare, synchronous := strings.CutSuffix(name, "Sync")
	body := fileFunction(bare)
	if body == nil || synchronous {
		return interp.Modelled(body)
	}
	return function(func(c *call) value {
		var result value
		failed := true
		m.Isolated(func() {
			result = cmp.Or(body(c), interp.None)
			failed = !m.Continues()
		})
		at := slices.IndexFunc(c.List, interp.Callable)
		switch {
		case (promised || at < 0) && failed:
			return rejected(m)
		case promised || at < 0:
			return result
		case failed:
			m.Later(c.List[at], interp.Args{List: []value{interp.NewRecord("code", noFile)}})
		default:
			m.Later(c.List[at], interp.Args{List: []value{interp.None, result}})
		}
		return nil
	})
}

func fileFunction(name string) func(*call) value {
	switch name {
	case "readFile":
		return func(c *call) value {
			if c.Arg(0) == 0.0 || c.Arg(0) == "/dev/stdin" {
				return c.Stdin().Rest()
			}
			return c.ReadFile(c.Str(0), noFile)
		}
	case "writeFile", "appendFile":
		return interp.Action(func(c *call) {
			if c.Arg(0) == 1.0 {
				c.Print(c.Str(1))
			} else {
				c.WriteFile(c.Str(0), c.Str(1), name == "appendFile" || c.Field(c.Arg(2), "flag") == "a")
			}
		})
	case "exists":
		return func(c *call) value { return interp.Bool(c.Context().Stat(c.Str(0)).Exists) }
	case "readdir":
		return func(c *call) value {
			if c.Field(c.Arg(1), "withFileTypes") != nil {
				return interp.Array(interp.Transform(c.ReadDir(c.Str(0), noFile), func(i *item) {
					i.Value = interp.NewRecord("name", i.Value, "isDirectory", unknown, "isFile", unknown)
				}))
			}
			return interp.Array(c.ReadDir(c.Str(0), noFile))
		}
	case "readlink":
		return func(c *call) value { return c.ReadLink(c.Str(0), noFile) }
	case "rm", "unlink", "remove":
		return interp.Action(func(c *call) { c.Context().Remove(c.Str(0)) })
	case "truncate":
		return interp.Action(func(c *call) { c.Truncate(c.Str(0)) })
	case "rename":
		return interp.Action(func(c *call) { c.Move(c.Str(0), c.Str(1), false) })
	case "copyFile", "cp", "copy":
		return interp.Action(func(c *call) { c.Copy(c.Str(0), c.Str(1), false) })
	case "mkdir":
		return interp.Action(func(c *call) { c.Context().MakeDir(c.Str(0)) })
	case "symlink":
		return interp.Action(func(c *call) { c.Context().Symlink(c.Str(0), c.Str(1)) })
	case "chmod":
		return interp.Action(func(c *call) { c.Chmod(c.Str(0), c.Arg(1)) })
	}
	return nil
}

func pathMember(m *machine, name string) value {
	switch name {
	case "sep":
		return "/"
	case "join":
		return function(func(c *call) value { return path.Join(c.Texts()...) })
	case "resolve":
		return function(func(c *call) value { return m.Context().Abs(interp.JoinPath(c.Texts()...)) })
	case "dirname":
		return function(func(c *call) value { return interp.PathPart(c.Str(0), path.Dir) })
	case "basename":
		return function(func(c *call) value { return strings.TrimSuffix(interp.PathPart(c.Str(0), path.Base), c.Str(1)) })
	case "extname":
		return function(func(c *call) value { return interp.PathPart(c.Str(0), path.Ext) })
	}
	return nil
}
