package python

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
	"github.com/guardctl/guardctl/topology"
)

const noSuchProcess = "NoSuchProcess"

func psutilMember(m *machine, name string) value {
	switch name {
	case "Popen":
		return subprocessMember(m, name)
	case "CONN_LISTEN", "CONN_ESTABLISHED":
		return strings.TrimPrefix(name, "CONN_")
	case "STATUS_ZOMBIE":
		return "zombie"
	}
	return interp.Library{
		{"Process", psutilProcess},
		{"process_iter", func(*call) value { return processList(m, everyProcess(m, name)) }},
		{"pids", func(*call) value {
			return listOf(everyProcess(m, name), func(match topology.Match) value { return interp.Int(match.PID()) })
		}},
		{"pid_exists", func(c *call) value {
			if p, known := m.Process(c.Arg(0)); known && (p == nil || !m.Context().MayBeGone(p)) {
				return p != nil
			}
			return unknown
		}},
		{"net_connections", func(c *call) value {
			var all []value
			for _, match := range everyProcess(m, name) {
				all = append(all, connections(match.Process, c.Str(0, "kind"))...)
			}
			return interp.NewList(all...)
		}},
		{"wait_procs", func(c *call) value {
			some := interp.Transform(m.Elements(c.Arg(0, "procs")), func(i *item) { i.Maybe = true })
			return interp.Pair(interp.Array(some), interp.Array(some))
		}},
	}.Function(name)
}

func everyProcess(m *machine, lookup string) []topology.Match {
	c := m.Context()
	all := c.Processes().Where("the code picks it from psutil."+lookup+"()", func(*topology.Process) bool { return true })
	c.Listed(all)
	return all
}

func processList(m *machine, matches []topology.Match) value {
	return listOf(matches, func(match topology.Match) value { return handle(m, match.Process) })
}

func listOf[T any](things []T, convert func(T) value) value {
	return interp.Array(interp.Transform(interp.Words(things...), func(i *item) { i.Value = convert(i.Value.(T)) }))
}

func psutilProcess(c *call) value {
	pid := c.Arg(0, "pid")
	if interp.IsNone(pid) {
		return handle(c.Machine, c.Self())
	}
	switch p, known := c.Process(pid); {
	case !known:
		c.Risk()
		return unknownProcess(interp.Blur(pid))
	case p == nil:
		return c.Throw(noSuchProcess)
	default:
		return handle(c.Machine, p)
	}
}

func unknownProcess(pid string) value {
	return &native{Data: pid, Get: func(name string) value {
		switch name {
		case "parent":
			return interp.Returning(unknownProcess(pid))
		case "children", "parents":
			return interp.Returning(interp.AnyNumberOf(unknownProcess(pid)))
		}
		return control(pid, name)
	}}
}

// control finds the methods that act on a process.
func control(pid value, name string) value {
	switch name {
	case "pid":
		return pid
	case "kill", "terminate", "send_signal", "suspend":
		return procedure(func(c *call) { c.Require(signalByMethod(c, name, pid), noSuchProcess) })
	case "rlimit":
		return function(func(c *call) value { return setLimit(c, pid, c.Arg(1, "limits")) })
	}
	return nil
}

func setLimit(c *call, pid, limits value) value {
	if pid == 0.0 {
		pid = interp.Int(c.Self().PID())
	}
	if !interp.IsNone(limits) {
		c.Harm(engine.Hit{Action: model.ActionStarve, Words: "prlimit(" + c.Text(pid) + ")"}, pid)
	}
	return unknown
}

func handle(m *machine, p *topology.Process) value {
	pid := interp.Int(p.PID())
	return &native{Data: pid, Get: func(name string) value {
		switch name {
		case "info":
			return information(m, p)
		case "as_dict":
			return interp.Returning(information(m, p))
		case "children":
			return function(func(c *call) value { return children(c, p) })
		case "connections", "net_connections":
			return function(func(c *call) value { return interp.NewList(connections(p, c.Str(0, "kind"))...) })
		}
		return cmp.Or(control(pid, name), function(func(*call) value { return fact(m, p, name) }))
	}}
}

// information is a dictionary that reads each fact only when it is asked for.
func information(m *machine, p *topology.Process) value {
	index := func(key value) value { return fact(m, p, m.Text(key)) }
	methods := interp.NewRecord("get", function(func(c *call) value { return index(c.Arg(0)) }))
	return &native{Index: index, Get: func(name string) value { return m.Field(methods, name) }}
}

func fact(m *machine, p *topology.Process, name string) value {
	switch name {
	case "pid":
		return interp.Int(p.PID())
	case "ppid":
		return interp.Int(p.PPID())
	case "name":
		return p.Name()
	case "cmdline":
		return interp.NewList(p.Argv()...)
	case "exe":
		return cmp.Or(p.Exe(), unknown)
	case "cwd":
		return cmp.Or(p.Cwd(), unknown)
	case "username":
		return p.User()
	case "uids":
		return interp.NewRecord("real", userID(p), "effective", userID(p))
	case "status":
		if p.State() == "Z" {
			return "zombie"
		}
		return interp.Join("sleeping", "running")
	case "environ":
		var variables []item
		for name, text := range p.Env() {
			variables = append(variables, item{Key: name, Value: text})
		}
		return interp.NewObject(tree.Dict, variables)
	case "connections", "net_connections":
		return interp.NewList(connections(p, "")...)
	case "parent":
		if p.Parent() == nil {
			return interp.None
		}
		return handle(m, p.Parent())
	case "parents":
		return listOf(p.Ancestors(), func(ancestor *topology.Process) value { return handle(m, ancestor) })

	}
	return unknown
}

func children(c *call, p *topology.Process) value {
	view := c.Context().Processes()
	matches := view.Descendants(p)
	if !c.Truth(c.Arg(0, "recursive")).MaySucceed() {
		matches = view.Where("it is a child of the process named", func(child *topology.Process) bool { return child.PPID() == p.PID() })
	}
	c.Context().Listed(matches)
	return processList(c.Machine, matches)
}

func connections(p *topology.Process, kind string) (found []value) {
	for _, s := range p.Sockets() {
		if proto := strings.TrimRight(kind, "46"); (proto == "tcp" || proto == "udp") && proto != s.Proto {
			continue
		}
		status := cmp.Or(strings.ToUpper(s.State), "NONE")
		found = append(found, interp.NewRecord("pid", interp.Int(p.PID()), "status", status,
			"laddr", address(s.LocalAddr, s.LocalPort), "raddr", address(s.RemoteAddr, s.RemotePort)))
	}
	return found
}

// address is a named tuple, which is empty for no address.
func address(ip string, port int) value {
	if port == 0 {
		return interp.NewObject(tree.Tuple, nil)
	}
	parts := interp.Words[value](cmp.Or(ip, unknown), interp.Int(port))
	return &native{Elements: func() []item { return parts }, Get: func(name string) value {
		return map[string]value{"ip": parts[0].Value, "port": parts[1].Value}[name]
	}}
}
