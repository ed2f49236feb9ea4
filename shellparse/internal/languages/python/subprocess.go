package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

const failure = "CalledProcessError"

func subprocessMember(m *machine, name string) value {
	if at := slices.Index([]string{"PIPE", "STDOUT", "DEVNULL"}, name); at >= 0 {
		return interp.Int(-1 - at)
	}
	return interp.Library{
		{"Popen", func(c *call) value { return popen(m, commandOf(c, name, c.Arg(0, "args"), c.Flag("shell"))) }},
		{"create_subprocess_shell", func(c *call) value { return popen(m, commandOf(c, name, c.Arg(0, "cmd"), true)) }},
		{"create_subprocess_exec", func(c *call) value { return popen(m, commandOf(c, name, interp.NewList(c.List...), false)) }},
		{"run,call,check_call,check_output", func(c *call) value { return runToEnd(c, name) }},
		{"getoutput,getstatusoutput", func(c *call) value {
			child := m.Spawn(interp.Command{Via: "subprocess." + name, Line: c.Arg(0, "cmd"), Capture: true})
			out := interp.Map(child.Out, func(out value) value { return strings.TrimSuffix(m.Text(out), "\n") })
			if name == "getoutput" {
				return out
			}
			return interp.Pair(interp.FromStatus(child.Status), out)
		}},
	}.Function(name)
}

func commandOf(c *call, name string, args value, shell bool) interp.Command {
	command := interp.Command{
		Via: "subprocess." + name, Dir: c.Arg(-1, "cwd"), Env: c.Arg(-1, "env"), Input: c.Arg(-1, "input"),
		Capture:  c.Flag("capture_output") || !interp.IsNone(c.Arg(-1, "stdout")) || name == "check_output",
		Detached: c.Flag("start_new_session") || c.Flag("preexec_fn") || c.Flag("creationflags") || c.Arg(-1, "process_group") == 0.0,
	}
	if file := interp.Is(c.Arg(-1, "stdin"), streamKind); file != nil {
		command.Input = c.Call(c.Attr(file, "read"))
	}
	list, isList := args.(*object)
	switch executable := c.Str(-1, "executable"); {
	case isList && shell && !c.Windows():
		command.Argv = append(interp.Words("sh", "-c"), c.Elements(list)...)
	case isList:
		command.Argv = c.Elements(list)
		if executable != "" && len(command.Argv) > 0 {
			command.Argv = append(interp.Words(executable), command.Argv[1:]...)
		}
	case shell || c.Windows():
		command.Line, command.Shell = cmp.Or[value](args, unknown), executable
	default:
		command.Argv = interp.Words(args)
	}
	return command
}

func runToEnd(c *call, name string) value {
	child := c.Spawn(commandOf(c, name, c.Arg(0, "args"), c.Flag("shell")))
	if file := interp.Is(c.Arg(-1, "stdout"), streamKind); file != nil {
		c.Call(c.Attr(file, "write"), child.Out)
	}
	if c.Flag("timeout") {
		c.Risk()
	}
	if strings.HasPrefix(name, "check_") || c.Flag("check") {
		check(c.Machine, child)
	}
	switch name {
	case "run":
		return completed(child)
	case "check_output":
		return child.Out
	}
	return interp.FromStatus(child.Status)
}

// completed is a CompletedProcess, and serves as a CalledProcessError too.
func completed(child interp.Child) *object {
	return interp.NewRecord("stdout", child.Out, "output", child.Out, "returncode", interp.FromStatus(child.Status),
		"check_returncode", procedure(func(c *call) { check(c.Machine, child) }))
}

// check raises CalledProcessError if a child failed. The error is kept for caught, since a
// handler is told nothing of an exception that is only one of several possible.
func check(m *machine, child interp.Child) {
	if child.Status.MayFail() {
		m.SetState(m, failure, completed(child))
	}
	m.Require(child.Status, failure)
}

// caught is the exception that a handler names. If it is not known and no child can have failed, it carries no output.
func caught(c *call) value {
	if known, ok := c.Arg(0).(*object); ok && known.Tag != failure {
		return known
	}
	return cmp.Or[value](c.State(c.Machine, failure, nil), completed(interp.Child{Out: "", Status: engine.Undecided}))
}

// inputOf returns a stream whose text becomes a command's standard input.
func inputOf(m *machine, command interp.Command) value {
	return stream(m, nil, func(text value) { m.Feed(command, text) })
}

func popen(m *machine, command interp.Command) value {
	command.Background = true
	child := m.Spawn(command)
	stdout := readable(m, child.Out)
	wait := func(*call) value {
		m.Risk()
		m.SetState(stdout, "returncode", interp.FromStatus(child.Status))
		return interp.FromStatus(child.Status)
	}
	return interp.Module(func(name string) value {
		switch name {
		case "stdout":
			return stdout
		case "stdin":
			return inputOf(m, command)
		case "returncode":
			return m.State(stdout, name, unknown)
		case "wait":
			return function(wait)
		case "communicate":
			return function(func(c *call) value {
				if interp.IsNone(c.Arg(0, "input")) {
					wait(c)
					return interp.Pair(child.Out, unknown)
				}
				m.Risk()
				return interp.Pair(m.Feed(command, c.Arg(0, "input")).Out, unknown)
			})
		}
		return childMember(child.PID, name)
	})
}

// childMember is what all handles on a process that the program started have in common.
func childMember(pid value, name string) value {
	switch name {
	case "pid":
		return pid
	case "kill", "terminate", "send_signal":
		return procedure(func(c *call) { signalByMethod(c, name, pid) })
	}
	return nil
}

func signalByMethod(c *call, method string, pid value) engine.Status {
	implied := map[string]value{"kill": "SIGKILL", "terminate": "SIGTERM", "suspend": "SIGSTOP"}[method]
	return sendSignal(c, method, pid, cmp.Or[value](implied, c.Arg(0, "sig"), unknown))
}

// shMember is the sh package, in which every program is a function.
func shMember(m *machine, name string) value {
	return function(func(c *call) value {
		return m.Spawn(interp.Command{Via: "sh", Argv: append(interp.Words(name), interp.Words(c.List...)...), Capture: true}).Out
	})
}
