// Package files models the programs that read, list and change files, so that a command can find what it wrote itself.
package files

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/core"
)

// Lookup finds a program by name.
func Lookup(name string) core.Program {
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

func cat(c core.Call) core.Result {
	options := core.ParseOptions(c.Args, "u")
	if len(options.Operands) == 0 {
		options.Operands = []string{"-"}
	}
	var result core.Result
	for _, file := range options.Operands {
		if file == "-" {
			file = "/dev/stdin"
		}
		if result.Status = result.Status.AllOf(c.Presence(file)); !c.Unread {
			content, _ := c.ReadFile(file)
			result.Out = result.Out.Concat(content)
			c.SpendOn(result.Out.Flat())
		}
	}
	if options.Invalid != "" {
		result.Out = core.Text(core.Unknown)
	}
	return result
}

func ls(c core.Call) core.Result {
	if result, ok := listLinksInProc(c); ok {
		return result
	}
	options := core.ParseOptions(c.Args, "1 d,directory A,almost-all color=?")
	if len(options.Operands) == 0 {
		options.Operands = []string{"."}
	}
	var out strings.Builder
	status := core.Success
	for _, file := range options.Operands {
		status = status.AllOf(c.Presence(file))
		switch info := c.Stat(file); {
		case c.Unread || info.Exists == core.Failure:
		case options.Invalid != "" || info.Exists == core.Undecided || info.Dir && len(options.Operands) > 1 && !options.Has("d"):
			out.WriteString(core.Unknown + "\n")
		case !info.Dir || options.Has("d"):
			out.WriteString(file + "\n")
		default:
			names, listed := c.ReadDir(file)
			for _, name := range names {
				if name[0] != '.' || options.Has("A") {
					out.WriteString(name + "\n")
				}
			}
			if listed == core.Undecided {
				out.WriteString(core.Unknown + "\n")
			}
		}
	}
	return core.Result{Out: core.Text(out.String()), Status: status}
}

func readlink(c core.Call) core.Result {
	options := core.ParseOptions(c.Args, "f,canonicalize e,canonicalize-existing m,canonicalize-missing n,no-newline q,quiet s P")
	if options.Invalid != "" || len(options.Operands) != 1 {
		return core.Opaque()
	}
	file := options.Operands[0]
	target, status := c.ReadLink(file)
	if canonical := c.Name == "realpath" || options.Has("f", "e", "m"); canonical && !strings.HasPrefix(c.Abs(file), "/proc/") {
		target, status = c.RealPath(file), core.Success
	}
	if status == core.Failure {
		return core.Exit(status)
	}
	return core.Result{Out: core.Text(target + "\n"), Status: status}
}
