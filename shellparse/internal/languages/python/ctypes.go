package python

import (
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

func ctypesMember(m *machine, name string) value {
	libc := interp.Module(func(name string) value { return interp.Modelled(foreignFunction(name)) })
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

func foreignFunction(name string) func(*call) value {
	switch name {
	case "kill":
		return func(c *call) value { c.Kill(name, c.Arg(0), c.Arg(1)); return unknown }
	case "killpg":
		return func(c *call) value { c.KillGroup(name, c.Arg(0), c.Arg(1)); return unknown }
	case "syscall":
		return func(c *call) value { return c.Syscall(c.Args) }
	case "ptrace":
		return func(c *call) value {
			if c.Arg(0) != 0.0 { // PTRACE_TRACEME
				c.Harm(engine.Hit{Action: model.ActionTrace, Words: "ptrace(" + c.Str(0) + ", " + c.Str(1) + ")"}, c.Arg(1))
			}
			return unknown
		}
	case "getpid", "getppid", "system", "fork", "_exit", "abort":
		return func(c *call) value { return c.Invoke(osMember(c.Machine, name), c.Args) }
	case "exit", "ExitProcess":
		return func(c *call) value { return c.Abort(name+"()", unknown) }
	case "OpenProcess":
		return func(c *call) value { return c.Arg(2) }
	case "TerminateProcess":
		return func(c *call) value { c.Terminate(name, c.Arg(0)); return unknown }
	}
	return nil
}
