package ruby

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose"
)

func classMethod(name string) loose.Body {
	switch name {
	case "File.read", "IO.read", "File.binread":
		return func(c *call) value { return c.ReadFile(c.Str(0), "ENOENT") }
	case "File.readlines", "IO.readlines":
		return func(c *call) value { return interp.Array(c.NewReader(c.ReadFile(c.Str(0), "ENOENT")).Lines(true)) }
	case "File.write", "IO.write":
		return func(c *call) value { c.WriteFile(c.Str(0), c.Str(1), c.Arg(-1, "mode") == "a"); return interp.Unknown }
	case "File.exist?", "File.file?":
		return loose.Intrinsic(nil, "%exists")
	case "File.join":
		return func(c *call) value { return strings.Join(c.Texts(), "/") }
	case "File.expand_path":
		return func(c *call) value {
			if rest, ok := strings.CutPrefix(c.Str(0), "~"); ok {
				return c.Home() + rest
			}
			return c.Context().Abs(interp.JoinPath(c.Str(1), c.Str(0)))
		}
	case "File.delete", "File.unlink", "FileUtils.rm", "FileUtils.rm_f", "FileUtils.rm_rf":
		return loose.Posix("unlink")
	case "File.rename", "FileUtils.mv":
		return loose.Posix("rename")
	case "Dir.glob", "Dir.chdir":
		return loose.Posix(strings.TrimPrefix(name, "Dir."))
	case "Dir.home":
		return func(c *call) value { return c.Home() }
	case "IO.popen":
		return func(c *call) value {
			started := command(c, "popen")
			started.Background, started.Capture = true, true
			child := c.Spawn(started)
			return c.Call(cmp.Or[value](block(c), interp.Identity()), stream(c.NewReader(child.Out), child.PID))
		}
	case "Open3.capture2", "Open3.capture2e", "Open3.capture3", "Open3.popen3":
		return func(c *call) value {
			return interp.NewList(loose.Output(c, command(c, name)), interp.Unknown, interp.Unknown)
		}
	}
	return nil
}

func stream(reader *interp.Reader, pid value) *interp.Native {
	return interp.Module(func(name string) value {
		switch name {
		case "pid":
			return interp.Returning(pid)
		case "gets":
			return interp.Function(func(c *call) value { return readLine(reader) })
		case "read":
			return interp.Function(func(*call) value { return reader.Rest() })
		}
		return interp.Function(func(c *call) value {
			method := map[string]string{"each_line": "each", "readlines": "to_a"}[name]
			return c.Invoke(c.Attr(interp.Array(reader.Lines(true)), cmp.Or(method, name)), c.Args)
		})
	})
}

func readLine(reader *interp.Reader) value {
	if line := reader.Line(); line != "" {
		return line
	}
	return nil
}
