// Package files models the programs that read, list and change files, so that a command can find what it wrote itself.
package files

import (
	"path"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// Lookup finds a program by name.
func Lookup(name string) engine.Program {
	switch name {
	case "cat":
		return cat
	case "ls":
		return ls
	case "readlink", "realpath":
		return readlink
	case "tee", "sponge":
		return tee
	case "cp", "mv", "install", "ln":
		return place
	case "rm", "unlink", "shred", "rmdir":
		return remove
	case "touch":
		return touch
	case "truncate":
		return truncate
	case "mkdir":
		return mkdir
	case "mktemp":
		return mktemp
	case "mkfifo":
		return mkfifo
	case "chmod":
		return chmod
	}
	return nil
}

func cat(c engine.Call) engine.Result {
	options := engine.ParseOptions(c.Args, "u")
	if len(options.Operands) == 0 {
		options.Operands = []string{"-"}
	}
	var result engine.Result
	for _, file := range options.Operands {
		if file == "-" {
			file = "/dev/stdin"
		}
		result.Status = result.Status.AllOf(c.Readable(file))
		if !c.Unread {
			content, _ := c.ReadFile(file)
			result.Out = result.Out.Concat(content)
			c.SpendOn(result.Out.Flat())
		}
	}
	if options.Invalid != "" {
		result.Out = engine.Text(engine.Unknown)
	}
	return result
}

func ls(c engine.Call) engine.Result {
	if result, ok := listLinksInProc(c); ok {
		return result
	}
	options := engine.ParseOptions(c.Args, "1 d,directory A,almost-all color=?")
	if len(options.Operands) == 0 {
		options.Operands = []string{"."}
	}
	var out strings.Builder
	status := engine.Success
	for _, file := range options.Operands {
		status = status.AllOf(c.Presence(file))
		switch info := c.Stat(file); {
		case c.Unread || info.Exists == engine.Failure:
		case options.Invalid != "" || info.Exists == engine.Undecided || info.Dir && len(options.Operands) > 1 && !options.Has("d"):
			out.WriteString(engine.Unknown + "\n")
		case !info.Dir || options.Has("d"):
			out.WriteString(file + "\n")
		default:
			names, listed := c.ReadDir(file)
			for _, name := range names {
				if name[0] != '.' || options.Has("A") {
					out.WriteString(name + "\n")
				}
			}
			if listed == engine.Undecided {
				out.WriteString(engine.Unknown + "\n")
			}
		}
	}
	return engine.Result{Out: engine.Text(out.String()), Status: status}
}

func readlink(c engine.Call) engine.Result {
	options := engine.ParseOptions(c.Args, "f,canonicalize e,canonicalize-existing m,canonicalize-missing n,no-newline q,quiet s P")
	if options.Invalid != "" || len(options.Operands) != 1 {
		return engine.Unmodelled()
	}
	file := options.Operands[0]
	target, status := c.ReadLink(file)
	if canonical := c.Name == "realpath" || options.Has("f", "e", "m"); canonical && !strings.HasPrefix(c.Abs(file), "/proc/") {
		target = c.RealPath(file)
		switch {
		case options.Has("e"):
			status = c.Presence(file)
		case options.Has("m") || c.Stat(file).Exists == engine.Success:
			status = engine.Success
		default: // only the last name may be missing
			status = c.Presence(path.Dir(target))
		}
	} else if c.Presence(file) == engine.Undecided && status == engine.Failure {
		return engine.Unmodelled()
	}
	if status == engine.Failure {
		return engine.Exit(status)
	}
	return engine.Result{Out: engine.Text(target + "\n"), Status: status}
}
