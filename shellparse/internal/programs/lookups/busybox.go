package lookups

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// orApplet picks between a program and BusyBox's namesake, which prints something else altogether.
func orApplet(program, applet engine.Program) engine.Program {
	return func(c engine.Call) engine.Result {
		if c.IsBusybox() {
			return applet(c)
		}
		return program(c)
	}
}

// busyboxPS lists every process with its PID first, even for `ps aux`. The default columns are those of Alpine's build.
func busyboxPS(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "o= a A d e f l")
	if o.Invalid != "" {
		return engine.Unmodelled()
	}
	request := &psRequest{busybox: true, unix: "e", header: engine.Undecided, formats: splitList(strings.Join(o.Values("o"), ","))}
	if len(request.formats) == 0 {
		request.formats = []string{"pid:5", "user", "bsdtime:5", "args"}
	}
	return listProcesses(c, request)
}

// busyboxLsof ignores its arguments, so `lsof -ti:3000 | xargs kill` reaches every process.
func busyboxLsof(c engine.Call) engine.Result {
	if c.Unread {
		return unread()
	}
	matches := c.Processes().Where("BusyBox's `lsof` ignores its options and lists every process", func(p *topology.Process) bool { return len(p.Files()) > 0 })
	c.Listed(matches)
	return engine.Result{Out: report(c.Context, matches, processOf, func(matches []topology.Match) string {
		var out strings.Builder
		for _, m := range matches {
			for _, file := range m.Files() {
				out.WriteString(itoa(m.PID()) + "\t" + m.Exe() + "\t" + itoa(file.FD) + "\t" + file.Path + "\n")
			}
		}
		return out.String()
	})}
}
