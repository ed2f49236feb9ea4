package javascript

import (
	"cmp"
	"path"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose"
)

const noFile = "ENOENT"

func fileSystemMember(m *machine, name string) value {
	switch name {
	case "promises":
		return library(m, "fs/promises")
	case "constants":
		return unknown
	case "then", "catch", "finally": // import() is a promise of the module
		return nil
	}
	if bare, synchronous := strings.CutSuffix(name, "Sync"); synchronous || name == "createWriteStream" {
		return function(func(c *call) value { return fileOperation(c, bare) })
	}
	return function(func(c *call) value { return asyncFileOperation(c, name) })
}

// asyncFileOperation serves a callback and a promise alike.
func asyncFileOperation(c *call, name string) value {
	var result value
	status := engine.Failure
	c.Isolated(func() {
		result = cmp.Or(fileOperation(c, name), interp.None)
		status = engine.StatusOf(c.Continues())
	})
	switch name {
	case "exists", "pathExists":
		callBack(c, status, []value{result}, nil)
		return result
	case "access", "stat", "lstat", "readFile", "readdir":
		if status == engine.Success && c.Context().Presence(c.Str(0)) == engine.Undecided {
			status = engine.Undecided
		}
	}
	missing := interp.NewRecord("code", noFile, "message", unknown)
	callBack(c, status, []value{interp.None, result}, []value{missing})
	return settled(c.Machine, status, result, missing)
}

func fileOperation(c *call, name string) value {
	file := c.Str(0)
	switch name {
	case "readFile", "readTextFile":
		if c.Arg(0) == 0.0 || file == "/dev/stdin" {
			return c.Stdin().Rest()
		}
		return c.ReadFile(file, noFile)
	case "exists", "pathExists", "rm", "unlink", "remove", "rename", "mkdir", "symlink":
		return loose.FileFunction(name)(c)
	case "access", "stat", "lstat":
		present := c.Context().Presence(file)
		if c.Field(c.Arg(1), "throwIfNoEntry") != false {
			c.Require(present, noFile)
		} else if present == engine.Undecided {
			return unknown
		} else if present != engine.Success {
			return interp.None
		}
		return fileInfo(c, file)
	case "readdir":
		entries := c.ReadDir(file, noFile)
		if c.Field(c.Arg(1), "withFileTypes") == true {
			entries = interp.Transform(entries, func(i *item) { i.Value = fileInfo(c, path.Join(file, c.Text(i.Value))) })
		}
		return interp.Array(entries)
	case "readlink":
		return c.ReadLink(file, noFile)
	case "createWriteStream":
		c.Truncate(file)
		return writable(func(text value) { c.WriteFile(file, text, true) })
	case "writeFile", "appendFile", "writeTextFile":
		if c.Arg(0) == 1.0 {
			file = "/dev/stdout"
		}
		c.WriteFile(file, c.Str(1), name == "appendFile" || c.Field(c.Arg(2), "flag") == "a")
	case "truncate":
		c.Truncate(file)
	case "copyFile", "cp", "copy":
		c.Copy(file, c.Str(1), false)
	case "chmod":
		c.Chmod(file, c.Arg(1))
	default:
		return c.Opaque(c.Args)
	}
	return nil
}

// fileInfo is a Stats or a Dirent.
func fileInfo(c *call, file string) value {
	return interp.Module(func(name string) value {
		switch name {
		case "name":
			return path.Base(file)
		case "isFile", "isDirectory":
			return interp.Returning(c.IsDir(file, name == "isDirectory"))
		}
		return nil
	})
}

func pathMember(m *machine, name string) value {
	if name == "sep" {
		return "/"
	}
	return interp.Library{
		{"join", func(c *call) value { return path.Join(c.Texts()...) }},
		{"resolve", func(c *call) value { return m.Context().Abs(interp.JoinPath(c.Texts()...)) }},
		{"dirname,basename", loose.FileFunction(name)},
		{"extname", func(c *call) value { return interp.PathPart(c.Str(0), path.Ext) }},
	}.Function(name)
}
