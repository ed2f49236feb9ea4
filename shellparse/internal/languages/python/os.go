package python

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
	"github.com/guardctl/guardctl/topology"
)

const noProcess = "ProcessLookupError"

func osMember(m *machine, name string) value {
	switch name {
	case "path":
		return library(m, "os.path")
	case "environ":
		return m.Environ(tree.Dict)
	case "getenv":
		return m.Attr(m.Environ(tree.Dict), "get")
	case "putenv":
		return procedure(func(c *call) { m.Put(m.Environ(tree.Dict), c.Str(0), c.Str(1)) })
	case "name":
		return byOS(m, "posix", "posix", "nt")
	case "sep":
		return byOS(m, "/", "/", `\`)
	case "pathsep":
		return byOS(m, ":", ":", ";")
	case "linesep":
		return "\n"
	case "devnull":
		return "/dev/null"
	case "F_OK":
		return 0.0
	case "getpid":
		return function(func(*call) value { return interp.Int(m.Self().PID()) })
	case "getppid":
		return function(func(*call) value { return interp.Int(m.Self().PPID()) })
	case "getpgid", "getpgrp":
		return processNumber((*topology.Process).Group)
	case "getsid":
		return processNumber((*topology.Process).Session)
	case "getuid", "geteuid":
		return function(func(*call) value { return userID(m.Self()) })
	case "getlogin":
		return function(func(*call) value { return m.Self().User() })
	case "setsid", "setpgrp", "setpgid":
		return procedure(func(*call) { m.Become(m.Self().Detached()) })
	}
	return interp.Modelled(osProcessFunction(name), osFileFunction(name))
}

func byOS(m *machine, linux, darwin, windows string) string {
	switch m.Context().OS() {
	case topology.Darwin:
		return darwin
	case topology.Windows:
		return windows
	}
	return linux
}

func userID(p *topology.Process) value {
	if ids := p.IDs(); ids != nil {
		return interp.Int(ids.UID)
	}
	return unknown
}

func processNumber(number func(*topology.Process) int) value {
	return function(func(c *call) value {
		p, known := c.Process(cmp.Or[value](c.Arg(0), 0.0))
		switch {
		case !known:
			c.Risk()
			return interp.Blur(c.Arg(0))
		case p == nil:
			return c.Throw(noProcess)
		}
		return interp.Int(number(p))
	})
}

// kill is os.kill. On Windows every signal ends the process, and 0 is Ctrl-C.
func kill(c *call, name string, pid, signal value) value {
	if c.Windows() {
		c.Require(c.Terminate(name, pid), noProcess)
	} else {
		c.Require(c.Kill(name, pid, signal), noProcess)
	}
	return nil
}

func osProcessFunction(name string) func(*call) value {
	switch name {
	case "kill":
		return func(c *call) value { return kill(c, "os.kill", c.Arg(0), c.Arg(1)) }
	case "killpg":
		return interp.Action(func(c *call) { c.Require(c.KillGroup("os.killpg", c.Arg(0), c.Arg(1)), noProcess) })
	case "pidfd_open": // the PID stands for the descriptor
		return func(c *call) value { return c.Arg(0, "pid") }
	case "fork":
		return func(c *call) value { return c.Fork() }
	case "_exit", "abort":
		return func(c *call) value { return c.Abort("os."+name+"()", cmp.Or[value](c.Arg(0), unknown)) }
	case "system":
		return func(c *call) value {
			return waitStatus(c, c.Spawn(interp.Command{Via: "os.system", Line: c.Arg(0, "command")}))
		}
	case "popen":
		return openPipe
	case "execl", "execlp", "execle", "execlpe", "execv", "execvp", "execve", "execvpe":
		return func(c *call) value {
			spawnByName(c, name, c.Args)
			return c.Abort("os."+name+"()", unknown)
		}
	case "spawnl", "spawnlp", "spawnv", "spawnvp":
		return func(c *call) value { return spawnByName(c, name, c.From(1)) }
	case "posix_spawn", "posix_spawnp":
		return func(c *call) value { return spawnByName(c, name, c.Args) }
	}
	return nil
}

func waitStatus(c *call, child interp.Child) value {
	return c.Binary("*", interp.FromStatus(child.Status), 256.0)
}

// openPipe is os.popen. Its close gives None for success.
func openPipe(c *call) value {
	command := interp.Command{Via: "os.popen", Line: c.Arg(0, "cmd"), Capture: true}
	if c.Str(1, "mode") == "w" {
		return inputOf(c.Machine, command)
	}
	child := c.Spawn(command)
	output := readable(c.Machine, child.Out)
	if child.Status != engine.Success {
		c.SetAttr(output, "close", interp.Returning(waitStatus(c, child)))
	}
	return output
}

// spawnByName serves the exec and spawn families, whose names say how they take their arguments.
func spawnByName(c *call, name string, args interp.Args) value {
	replace := strings.HasPrefix(name, "exec")
	argv := c.Elements(args.Arg(1))
	if strings.Contains(name, "l") {
		argv = interp.Words(args.From(1).List...)
		if strings.HasSuffix(name, "e") && len(argv) > 0 {
			argv = argv[:len(argv)-1]
		}
	}
	argv = append(interp.Words(cmp.Or[value](args.Arg(0), unknown)), argv[min(1, len(argv)):]...)
	return c.Spawn(interp.Command{Via: "os." + name, Argv: argv, Replace: replace, Background: !replace}).PID
}

func signalMember(m *machine, name string) value {
	switch name {
	case "Signals":
		return &native{
			Call:  interp.Identity().Call,
			Get:   m.SignalNumber,
			Index: func(key value) value { return m.SignalNumber(m.Text(key)) },
		}
	case "CTRL_C_EVENT":
		return 0.0
	case "raise_signal":
		return procedure(func(c *call) { m.Kill("signal."+name, interp.Int(m.Self().PID()), c.Arg(0)) })
	case "pidfd_send_signal":
		return function(func(c *call) value { return kill(c, "signal."+name, c.Arg(0), c.Arg(1)) })
	}
	return m.SignalNumber(name)
}

func sysMember(m *machine, name string) value {
	switch name {
	case "argv":
		return m.Once("sys.argv", func() value { return interp.NewList(append([]string{m.Source.Name}, m.Source.Args...)...) })
	case "path":
		return m.Once("sys.path", nil)
	case "exit":
		return function(exit)
	case "executable":
		return "python3"
	case "platform":
		return byOS(m, "linux", "darwin", "win32")
	case "stdin":
		return stream(m, m.Stdin(), nil)
	case "stdout":
		return stream(m, nil, m.Print)
	case "stderr":
		return stream(m, nil, func(value) {})
	case "modules":
		return &native{Index: func(key value) value { return library(m, m.Text(key)) }}
	}
	return nil
}

// arguments is what follows the program's name in sys.argv.
func arguments(m *machine) []item {
	return m.Elements(m.Slice(m.Attr(library(m, "sys"), "argv"), 1.0, nil))
}
