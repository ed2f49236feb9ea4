package javascript

import (
	"cmp"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

const streamKind = "stream"

func processMember(m *machine, name string) value {
	switch name {
	case "pid":
		return interp.Int(m.Self().PID())
	case "ppid":
		return interp.Int(m.Self().PPID())
	case "argv":
		return m.Once("argv", func() value {
			argv := []string{"node"}
			if m.Source.Path != "" {
				argv = append(argv, m.Source.Path)
			}
			return interp.NewList(append(argv, m.Source.Args...)...)
		})
	case "execPath", "argv0":
		return "node"
	case "env":
		return m.Environ(tree.Record)
	case "platform":
		if m.Windows() {
			return "win32"
		}
		return m.Context().OS()
	case "stdin":
		return m.Once("stdin", func() value { return readable(m, m.Stdin().Rest) })
	case "stdout":
		return writable(m.Print)
	case "stderr":
		return writable(func(value) {})
	case "mainModule":
		return interp.NewRecord("require", requireFunction(m, interp.NewScope(m.Source.Path)))
	case "getBuiltinModule":
		return requireFunction(m, interp.NewScope(""))
	case "nextTick":
		return function(globalFunction("setImmediate"))
	}
	return interp.Modelled(processFunction(name))
}

func processFunction(name string) func(*call) value {
	return interp.Library{
		{"kill,_kill", func(c *call) value {
			c.Require(kill(c.Machine, "process.kill", c.Arg(0), c.Arg(1)), "ESRCH")
			return true
		}},
		{"exit,abort,reallyExit", func(c *call) value { return c.Abort("process."+name+"()", cmp.Or[value](c.Arg(0), 0.0)) }},
		{"loadEnvFile", interp.Action(func(c *call) {
			file := cmp.Or(c.Str(0), ".env")
			c.Require(c.Context().Presence(file), noFile)
			c.LoadDotenv(file, false, tree.Record)
		})},
		{"cwd", func(c *call) value { return c.Context().Dir }},
		{"chdir", interp.Action(func(c *call) { c.Chdir(c.Str(0)) })},
	}.Find(name)
}

// kill is libuv's. On Windows PID 0 is the caller, and any signal but 0 ends the process outright.
func kill(m *machine, name string, pid, signal value) engine.Status {
	if interp.IsNone(signal) {
		signal = "SIGTERM"
	}
	if !m.Windows() || signal == 0.0 {
		return m.Kill(name, pid, signal)
	}
	if interp.Numeric(pid) == 0.0 {
		pid = interp.Int(m.Self().PID())
	}
	return m.Terminate(name, pid)
}

// emitter models on and once. Each event that args knows is delivered when the program next waits, and any other may come.
func emitter(m *machine, self *native, args func(event string) ([]item, bool)) value {
	return function(func(c *call) value {
		deliveries, known := args(c.Str(0))
		if !known {
			m.Escape(c.Arg(1))
			return self
		}
		deliver := function(interp.Action(func(*call) { m.Each(deliveries, func(v value) { m.Call(c.Arg(1), v) }) }))
		if event := c.Str(0); event == "data" || event == "line" {
			m.Later(deliver, interp.Args{})
		} else { // after the data, in whichever order the handlers were attached
			m.Later(function(interp.Action(func(*call) { m.Later(deliver, interp.Args{}) })), interp.Args{})
		}
		return self
	})
}

func readable(m *machine, read func() value) *native {
	return eventSource(m, "data", func() []item { return interp.Words(read()) })
}

func lineReader(m *machine, input value) value {
	return eventSource(m, "line", func() []item { return m.NewReader(streamText(m, input)).Lines(false) })
}

func eventSource(m *machine, dataEvent string, pieces func() []item) *native {
	stream := &native{Kind: streamKind, Elements: pieces}
	stream.Get = func(name string) value {
		switch name {
		case "on", "once":
			return emitter(m, stream, func(event string) ([]item, bool) {
				if event == dataEvent {
					return pieces(), true
				}
				return interp.Words(interp.None), event == "end" || event == "close"
			})
		case "setEncoding", "resume":
			return interp.Returning(stream)
		case "text", "read":
			return function(func(*call) value { return streamText(m, stream) })
		case "pipe":
			return function(func(c *call) value { m.Call(m.Attr(c.Arg(0), "write"), streamText(m, stream)); return c.Arg(0) })
		case "fd":
			return 0.0
		}
		return nil
	}
	return stream
}

func streamText(m *machine, stream value) value {
	if interp.Is(stream, streamKind) == nil {
		return m.Text(stream)
	}
	return m.JoinText(m.Elements(stream), "")
}

func writable(write func(text value)) value {
	return interp.Module(interp.Library{{"write,end", interp.Action(func(c *call) {
		if c.Arg(0) != nil {
			write(c.Str(0))
		}
	})}}.Function)
}
