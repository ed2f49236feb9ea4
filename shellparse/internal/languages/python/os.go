package python

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose"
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
	case "getpid", "getppid", "fork", "chdir":
		return loose.Function(name)
	}
	constants := map[string]value{
		"name": byOS(m, "posix", "posix", "nt"), "sep": byOS(m, "/", "/", `\`), "pathsep": byOS(m, ":", ":", ";"),
		"linesep": "\n", "devnull": "/dev/null", "F_OK": 0.0,
	}
	return cmp.Or(constants[name], interp.Modelled(osProcessFunction(name), osFileFunction(name)))
}

func byOS(m *machine, linux, darwin, windows string) string {
	return cmp.Or(map[string]string{topology.Darwin: darwin, topology.Windows: windows}[m.Context().OS()], linux)
}

func userID(p *topology.Process) value {
	if ids := p.IDs(); ids != nil {
		return interp.Int(ids.UID)
	}
	return unknown
}

func processNumber(number func(*topology.Process) int) func(*call) value {
	return func(c *call) value {
		p, known := c.Process(cmp.Or[value](c.Arg(0), 0.0))
		switch {
		case !known:
			c.Risk()
			return interp.Blur(c.Arg(0))
		case p == nil:
			return c.Throw(noProcess)
		}
		return interp.Int(number(p))
	}
}

func kill(c *call, name string, pid, signal value) value {
	c.Require(sendSignal(c, name, pid, signal), noProcess)
	return nil
}

// sendSignal is os.kill. On Windows 0 is Ctrl+C, 1 is Ctrl+Break, and any other signal ends the process.
func sendSignal(c *call, name string, pid, signal value) engine.Status {
	switch {
	case !c.Windows():
		return c.Kill(name, pid, signal)
	case signal != 0.0 && signal != 1.0, !c.Continues():
		return c.Terminate(name, pid)
	}
	return interp.Test(pid, func(pid value) engine.Status {
		return winsys.ConsoleEvent{
			Words:    name + "(" + c.Text(pid) + ", " + c.Text(signal) + ")",
			Break:    signal == 1.0,
			Group:    c.Text(pid),
			Attached: c.Text(c.State(c.Machine, "console", "")),
		}.Report(c.Context())
	})
}

func osProcessFunction(name string) func(*call) value {
	return interp.Library{
		{"putenv", interp.Action(func(c *call) { c.Put(c.Environ(tree.Dict), c.Str(0), c.Str(1)) })},
		{"getpgid,getpgrp", processNumber((*topology.Process).Group)},
		{"getsid", processNumber((*topology.Process).Session)},
		{"getuid,geteuid", func(c *call) value { return userID(c.Self()) }},
		{"getlogin", func(c *call) value { return c.Self().User() }},
		{"setsid,setpgrp,setpgid", interp.Action(func(c *call) { c.Become(c.Self().Detached()) })},
		{"kill", func(c *call) value { return kill(c, "os.kill", c.Arg(0), c.Arg(1)) }},
		{"killpg", interp.Action(func(c *call) { c.Require(c.KillGroup("os.killpg", c.Arg(0), c.Arg(1)), noProcess) })},
		{"pidfd_open", func(c *call) value { return c.Arg(0, "pid") }}, // the PID stands for the descriptor
		{"_exit,abort", func(c *call) value { return c.Abort("os."+name+"()", cmp.Or[value](c.Arg(0), unknown)) }},
		{"system", func(c *call) value {
			return waitStatus(c, c.Spawn(interp.Command{Via: "os.system", Line: c.Arg(0, "command")}))
		}},
		{"popen", openPipe},
		{"execl,execlp,execle,execlpe,execv,execvp,execve,execvpe", func(c *call) value {
			spawnByName(c, name, c.Args)
			return c.Abort("os."+name+"()", unknown)
		}},
		{"spawnl,spawnlp,spawnv,spawnvp", func(c *call) value { return spawnByName(c, name, c.From(1)) }},
		{"posix_spawn,posix_spawnp", func(c *call) value { return spawnByName(c, name, c.Args) }},
	}.Find(name)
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
	case "CTRL_BREAK_EVENT":
		return 1.0
	case "raise_signal":
		return procedure(func(c *call) { m.Kill("signal."+name, interp.Int(m.Self().PID()), c.Arg(0)) })
	case "pthread_kill":
		return procedure(func(c *call) { m.Kill("signal."+name, interp.Int(m.Self().PID()), c.Arg(1)) })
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

func ctypesMember(m *machine, name string) value {
	libc := interp.Module(func(name string) value { return foreignMember(m, name) })
	switch name {
	case "CDLL", "WinDLL":
		return interp.Returning(libc)
	case "cdll", "windll":
		return interp.Module(func(name string) value {
			if name == "LoadLibrary" {
				return interp.Returning(libc)
			}
			return libc
		})
	case "c_int", "c_uint", "c_long", "c_ulong", "c_int32", "c_char_p":
		return interp.Identity()
	}
	return nil
}

// foreignMember is a function of the C library or of Windows, through ctypes or pywin32.
func foreignMember(_ *machine, name string) value { return interp.Modelled(foreignFunction(name)) }

func foreignFunction(name string) func(*call) value {
	return interp.Library{
		{"raise", func(c *call) value { return c.Invoke(signalMember(c.Machine, "raise_signal"), c.Args) }},
		{"tgkill", func(c *call) value {
			c.Kill(name, c.Arg(0), c.Arg(2))
			return unknown
		}},
		{"kill,sigqueue", func(c *call) value { c.Kill(name, c.Arg(0), c.Arg(1)); return unknown }},
		{"killpg", func(c *call) value { c.KillGroup(name, c.Arg(0), c.Arg(1)); return unknown }},
		{"syscall", func(c *call) value { return c.Syscall(c.Args) }},
		{"ptrace", func(c *call) value {
			if c.Arg(0) != 0.0 { // PTRACE_TRACEME
				c.Harm(engine.Hit{Action: model.ActionTrace, Words: "ptrace(" + c.Str(0) + ", " + c.Str(1) + ")"}, c.Arg(1))
			}
			return unknown
		}},
		{"getpid,getppid,system,fork,_exit,abort", func(c *call) value { return c.Invoke(osMember(c.Machine, name), c.Args) }},
		{"exit,ExitProcess", func(c *call) value { return c.Abort(name+"()", unknown) }},
		{"AttachConsole", func(c *call) value {
			c.SetState(c.Machine, "console", c.Arg(0))
			return unknown
		}},
		{"GenerateConsoleCtrlEvent", func(c *call) value {
			event := c.Arg(0)
			if event != 1.0 { // also a constant that is not modelled
				event = 0.0
			}
			sendSignal(c, name, c.Arg(1), event)
			return unknown
		}},
		{"OpenProcess", func(c *call) value { return c.Arg(2) }},
		{"TerminateProcess", func(c *call) value { c.Terminate(name, c.Arg(0)); return unknown }},
	}.Find(name)
}
