package loose

import (
	"cmp"
	"path"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

func processFunction(name string) Body {
	switch name {
	case "getpid", "getmypid", "pid":
		return func(c *call) value { return interp.Int(c.Self().PID()) }
	case "getppid", "ppid":
		return func(c *call) value { return interp.Int(c.Self().PPID()) }
	case "getpgid", "getpgrp":
		return func(c *call) value {
			if p, _ := c.Process(cmp.Or[value](c.Arg(0), 0.0)); p != nil {
				return interp.Int(p.Group())
			}
			return interp.Blur(c.Arg(0))
		}
	case "setsid":
		return func(c *call) value { c.Become(c.Self().Detached()); return true }
	case "fork", "pcntl_fork":
		return func(c *call) value { return c.Fork() }
	case "exit", "exit!", "abort", "die":
		return func(c *call) value { return c.Exit(cmp.Or[value](c.Arg(0), 0.0)) }
	case "atEnd":
		return func(c *call) value { c.AtEnd(c.Arg(0), interp.Args{}); return nil }
	case "syscall":
		return func(c *call) value { return c.Syscall(c.Args) }
	case "command", "readpipe":
		return func(c *call) value {
			return Spawn(c, interp.Command{Via: "backticks", Line: c.Str(0), Capture: true}).Out
		}
	case "print", "echo":
		return func(c *call) value { c.Print(c.JoinText(interp.Words(c.List...), "")); return true }
	case "printf":
		return func(c *call) value { c.Print(c.Sprintf(c.Str(0), c.From(1).InTurn())); return true }
	}
	return nil
}

func fileFunction(name string) Body {
	switch name {
	case "-e", "-f", "-r", "-s", "exist?", "file?", "file_exists", "is_file", "is_readable":
		return func(c *call) value { return interp.Bool(c.Context().Presence(c.Str(0))) }
	case "-d", "directory?", "is_dir":
		return func(c *call) value { return c.IsDir(c.Str(0), true) }
	case "chdir":
		return func(c *call) value { c.Chdir(c.Str(0)); return true }
	case "unlink", "rm", "rm_f", "rm_rf":
		return func(c *call) value {
			for _, file := range c.Texts() {
				c.Context().Remove(file)
			}
			return true
		}
	case "rename", "mv":
		return func(c *call) value { c.Move(c.Str(0), c.Str(1), false); return true }
	case "glob":
		return func(c *call) value { return interp.Array(c.Glob(c.Str(0))) }
	case "basename":
		return func(c *call) value { return strings.TrimSuffix(interp.PathPart(c.Str(0), path.Base), c.Str(1)) }
	case "dirname":
		return func(c *call) value { return interp.PathPart(c.Str(0), path.Dir) }
	}
	return nil
}

// Kill is Perl's and Ruby's: a signal and then PIDs, which are groups if the signal is negative.
func Kill(c *call, name string) engine.Status {
	signal, groups := strings.CutPrefix(c.Str(0), "-")
	status := engine.Failure
	for i, pid := range c.From(1).List {
		send := c.Kill
		if groups {
			send = c.KillGroup
		}
		if found := send(name, pid, signal); i == 0 {
			status = found
		} else {
			status = status.Or(found)
		}
	}
	return status
}

// Command reads one argument as a command line, and several as a program and its arguments.
func Command(name string, args []value) interp.Command {
	if len(args) == 1 {
		return interp.Command{Via: name, Line: args[0]}
	}
	return interp.Command{Via: name, Argv: interp.Words(args...)}
}

// Spawn runs a command, and keeps its status.
func Spawn(c *call, command interp.Command) interp.Child {
	child := c.Spawn(command)
	c.SetState(c.Machine, "child status", interp.FromStatus(child.Status))
	return child
}

// Status is the exit status of the last command.
func Status(m *interp.Machine) value { return m.State(m, "child status", 0.0) }

// Exec runs a command in place of the program.
func Exec(c *call, command interp.Command) value {
	command.Replace = true
	return c.Exit(interp.FromStatus(c.Spawn(command).Status))
}
