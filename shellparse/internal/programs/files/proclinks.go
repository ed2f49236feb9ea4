package files

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// listLinksInProc is `ls -l` for a process's directory, program and descriptors,
// where a machine without lsof looks for them. Modes, owners and times are fixed.
func listLinksInProc(c engine.Call) (engine.Result, bool) {
	options := engine.ParseOptions(c.Args, "l a A h color=?")
	elsewhere := func(file string) bool { return !strings.HasPrefix(c.Abs(file), "/proc/") }
	if c.Unread || options.Invalid != "" || !options.Has("l") || len(options.Operands) == 0 || slices.ContainsFunc(options.Operands, elsewhere) {
		return engine.Result{}, false
	}
	var out strings.Builder
	line := func(file, name string) {
		if target, isLink := c.ReadLink(file); isLink == engine.Success {
			out.WriteString("lrwx------ 1 root root 64 Jan  1 00:00 " + name + " -> " + target + "\n")
		} else if isLink == engine.Undecided {
			out.WriteString(target + "\n")
		}
	}
	status := engine.Success
	for _, file := range options.Operands {
		info := c.Stat(file)
		if status = status.AllOf(info.Exists); !info.Dir {
			line(file, file)
			continue
		}
		if len(options.Operands) > 1 {
			out.WriteString(file + ":\n")
		}
		out.WriteString("total 0\n")
		names, _ := c.ReadDir(file)
		for _, name := range names {
			line(file+"/"+name, name)
		}
	}
	return engine.Result{Out: engine.Text(out.String()), Status: status}, true
}
