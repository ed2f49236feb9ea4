package javascript

import (
	"cmp"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

func childProcessMember(m *machine, name string) value {
	switch name {
	case "exec", "execFile":
		promised := function(func(c *call) value {
			child := m.Spawn(commandOf(c, name))
			return settled(m, child.Status, completed(m, child), failure(m, child))
		})
		return &native{Kind: customPromiseKind, Data: promised, Call: func(c *call) value { return execute(c, name) }}
	}
	return interp.Library{
		{"spawn,fork", func(c *call) value { return spawn(m, commandOf(c, name)) }},
		{"spawnSync,sync", func(c *call) value { return completed(m, m.Spawn(commandOf(c, name))) }}, // the second is cross-spawn's
		{"execSync,execFileSync", func(c *call) value {
			child := m.Spawn(commandOf(c, name))
			m.ThrowUnless(child.Status, failure(m, child))
			return child.Out
		}},
	}.Function(name)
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

// completed is a child that has ended, under the names that the runtimes and packages have for its parts.
func completed(m *machine, child interp.Child) *native {
	return &native{Data: m.Text(child.Out), Get: func(name string) value {
		switch name {
		case "stdout":
			return child.Out
		case "output":
			return interp.NewList(interp.None, child.Out, unknown)
		case "pid":
			return child.PID
		case "error":
			return interp.None
		case "status", "code", "exitCode":
			return interp.FromStatus(child.Status)
		case "ok", "success":
			return interp.Bool(child.Status)
		case "failed":
			return interp.Bool(child.Status.Not())
		case "text", "valueOf":
			return interp.Returning(child.Out)
		case "lines":
			return interp.Returning(interp.Array(m.NewReader(child.Out).Lines(false)))
		case "trim", "split":
			return m.Attr(child.Out, name)
		}
		return nil
	}}
}

// failure is the error for a child that fails.
func failure(m *machine, child interp.Child) value {
	lastChild(m).Out = child.Out
	if child.Status == engine.Undecided && interp.IsUnknown(child.Out) {
		return unknown
	}
	return childError(m, child)
}

// childError has the parts of an ended child, but is not printed as its output.
func childError(m *machine, child interp.Child) value { return interp.Module(completed(m, child).Get) }

// lastChild is the latest whose failure would throw, on whichever path.
func lastChild(m *machine) *interp.Child {
	return m.Once("last child", func() value { return &interp.Child{} }).(*interp.Child)
}

// caught is an exception as its handler gets it. If an unknown one has any output, that is the last child's.
func caught(m *machine, exception value) value {
	out := lastChild(m).Out
	if !interp.IsUnknown(exception) || out == nil {
		return exception
	}
	return childError(m, interp.Child{PID: unknown, Out: out, Status: engine.Undecided})
}

func execute(c *call, name string) value {
	command := commandOf(c, name)
	command.Background = true
	child := c.Spawn(command)
	callBack(c, child.Status, []value{interp.None, child.Out, ""}, []value{childError(c.Machine, child), child.Out, unknown})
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
			return writable(func(text value) { m.Feed(command, text) })
		case "on", "once":
			return emitter(m, process, func(event string) ([]item, bool) {
				return interp.Words(interp.FromStatus(child.Status)), event == "exit" || event == "close"
			})
		}
		return nil
	}
	return process
}
