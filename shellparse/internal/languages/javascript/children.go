package javascript

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

func childProcessMember(m *machine, name string) value {
	switch name {
	case "spawn", "fork":
		return function(func(c *call) value { return spawn(m, commandOf(c, name)) })
	case "spawnSync":
		return function(func(c *call) value {
			child := m.Spawn(commandOf(c, name))
			return completed(m, child, "status", child.Out)
		})
	case "execSync", "execFileSync":
		return function(func(c *call) value {
			child := m.Spawn(commandOf(c, name))
			m.Require(child.Status, "Error")
			return child.Out
		})
	case "exec", "execFile":
		promised := function(func(c *call) value {
			child := m.Spawn(commandOf(c, name))
			if child.Status > engine.Success {
				return rejected(m)
			}
			return completed(m, child, "code", child.Out)
		})
		return &native{
			Call: func(c *call) value { return execute(c, name) },
			Get:  func(member string) value { return map[string]value{"%promised": promised}[member] },
		}
	}
	return nil
}

// commandOf reads the arguments that Node's functions share: a command, perhaps its arguments, and perhaps options.
func commandOf(c *call, name string) interp.Command {
	words, options := interp.Words(cmp.Or[value](c.Arg(0), unknown)), c.Arg(1)
	if list, ok := options.(*object); ok && !list.Kind.Keyed() || interp.IsUnknown(options) && name != "exec" && name != "execSync" {
		words, options = append(words, c.Elements(options)...), c.Arg(2)
	}
	command := withOptions(c.Machine, interp.Command{Via: name, Argv: words}, options)
	shell := c.Field(options, "shell")
	if name == "fork" {
		command.Argv = append(interp.Words("node"), words...)
	} else if name == "exec" || name == "execSync" || c.Truth(shell).MaySucceed() {
		command.Line = c.JoinText(words, " ")
		if program, ok := shell.(string); ok && engine.Known(program) {
			command.Shell = program
		}
	}
	return command
}

func withOptions(m *machine, command interp.Command, options value) interp.Command {
	command.Dir, command.Env, command.Input = m.Field(options, "cwd"), m.Field(options, "env"), m.Field(options, "input")
	command.Detached = m.Truth(m.Field(options, "detached")).MaySucceed()
	command.Capture = m.Field(options, "stdio") != "inherit"
	return command
}

func completed(m *machine, child interp.Child, statusName string, out value) *native {
	return &native{Data: m.Text(out), Get: func(name string) value {
		switch name {
		case "stdout":
			return out
		case "pid":
			return child.PID
		case "error":
			return interp.None
		case statusName:
			return interp.FromStatus(child.Status)
		}
		return nil
	}}
}

func execute(c *call, name string) value {
	command := commandOf(c, name)
	command.Background = true
	child := c.Spawn(command)
	if at := slices.IndexFunc(c.List, interp.Callable); at > 0 {
		c.Later(function(interp.Action(func(*call) {
			c.Branch(child.Status,
				func() { c.Call(c.List[at], interp.None, child.Out, "") },
				func() { c.Call(c.List[at], interp.Module(nil), child.Out, unknown) })
		})), interp.Args{})
	}
	return handle(c.Machine, command, child)
}

func spawn(m *machine, command interp.Command) *native {
	command.Background = true
	return handle(m, command, m.Spawn(command))
}

// handle is a running child, as Node, Deno and Bun all show one.
func handle(m *machine, command interp.Command, child interp.Child) *native {
	process := &native{}
	process.Get = func(name string) value {
		switch name {
		case "pid":
			return child.PID
		case "kill":
			return function(func(c *call) value { kill(m, "kill", child.PID, c.Arg(0)); return true })
		case "stdout":
			return readable(m, func() value { return child.Out })
		case "stdin":
			return writable(func(text value) {
				fed := command
				fed.Input, fed.Background = text, false
				m.Spawn(fed)
			})
		case "on", "once":
			return emitter(m, process, func(event string) ([]item, bool) {
				return interp.Words(interp.FromStatus(child.Status)), event == "exit" || event == "close"
			})
		}
		return nil
	}
	return process
}
