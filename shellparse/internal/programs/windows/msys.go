package windows

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
	"github.com/guardctl/guardctl/shellparse/internal/programs/killers"
	"github.com/guardctl/guardctl/topology"
)

func isMSYSShell(p *topology.Process) bool {
	return p != nil && p.Planned() && slices.Contains([]string{"bash", "sh", "zsh", "dash"}, strings.ToLower(p.ProcessName()))
}

// isMSYSPID reports whether p's PID reached the call as $! or $$ of Git Bash, which numbers its own processes.
func isMSYSPID(c engine.Call, p *topology.Process) bool {
	if p == nil || !p.Planned() || !isMSYSShell(p) && !isMSYSShell(p.Parent()) {
		return false
	}
	if !isMSYSShell(p) && slices.ContainsFunc(c.Self.Ancestors(), func(a *topology.Process) bool { return a.PID() == p.PID() }) {
		return false // a Windows program gave its own PID
	}
	return isMSYSShell(c.Self.Parent()) || !c.Self.Parent().Planned() || isMSYSShell(c.Self.Parent().Parent())
}

// windowsPID is the PID that a Windows lookup prints. For a process that Git Bash is yet to start it
// must differ from $! and still lead to the process, as one with a low bit set does.
func windowsPID(p *topology.Process) int {
	if p.Planned() && (isMSYSShell(p) || isMSYSShell(p.Parent())) {
		return p.PID() + 1
	}
	return p.PID()
}

// msysPS lists every process, as -W does, under its Windows PID: the table cannot tell which ones MSYS knows, or their numbers.
func msysPS(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "a,all e,everyone f,full l,long W,windows u,user= p,process= x")
	matches := c.Processes().Where("ps lists it", func(p *topology.Process) bool {
		return !o.Has("p") || !engine.Known(o.Value("p")) || o.Value("p") == strconv.Itoa(p.PID())
	})
	if o.Invalid != "" {
		return engine.Unmodelled()
	}
	var out strings.Builder
	row := func(pid, ppid, group, winpid any, user, terminal, started, command string) {
		if o.Has("f") {
			fmt.Fprintf(&out, "%8s %7v %7v %-7s %8s %s\n", user, pid, ppid, terminal, started, command)
		} else {
			fmt.Fprintf(&out, "%9v %7v %7v %10v  %-7s %8s %8s %s\n", pid, ppid, group, winpid, terminal, user, started, command)
		}
	}
	row("PID", "PPID", "PGID", "WINPID", "UID", "TTY", "STIME", "COMMAND")
	for _, m := range matches {
		row(m.PID(), m.PPID(), m.PID(), windowsPID(m.Process), winsys.Account(m.User()), "?",
			m.Started().Format("15:04:05"), cmp.Or(m.Exe(), m.ImageName()))
	}
	return engine.Result{Out: engine.Text(out.String()), Status: c.Listed(matches)}
}

// msysKill adds -W, for Windows PIDs, and -f, which ends a whole tree through Win32.
func msysKill(c engine.Call) engine.Result {
	force, rest := false, []string{}
	for _, arg := range c.Args {
		cluster := len(arg) > 1 && arg[0] == '-' && strings.Trim(arg[1:], "fW") == ""
		if !cluster && arg != "--force" && arg != "--winpid" {
			rest = append(rest, arg)
		} else if strings.Contains(arg, "f") {
			force = true
		}
	}
	if !force || slices.Contains(rest, "-0") {
		c.Args = rest
		return engine.FindEntry(killers.Programs, "kill").Run(c)
	}
	view, o := c.Processes(), parseSwitches(rest, "s", "signal")
	hit := engine.Hit{Action: model.ActionTerminate, By: model.ByPID, Value: strings.Join(o.Operands, " ")}
	for _, operand := range o.Operands {
		if pid, err := strconv.Atoi(operand); err == nil {
			for _, root := range view.ByPID(pid) {
				hit.Matches = append(append(hit.Matches, root), view.Descendants(root.Process)...)
			}
		}
	}
	return engine.Exit(c.Report(hit))
}

// msysStart is Git's script that hands its arguments to cmd's start.
func msysStart(c engine.Call) engine.Result {
	return c.Run(append([]string{"cmd", "/c", "start"}, c.Args...))
}

// cygpath leaves a path as it is, since the model reads both spellings.
func cygpath(c engine.Call) engine.Result {
	if o := engine.ParseOptions(c.Args, "w,windows u,unix m,mixed a,absolute"); o.Invalid == "" && len(o.Operands) == 1 {
		return engine.Output(o.Operands[0] + "\n")
	}
	return engine.Unmodelled()
}
