package python

import (
	"cmp"

	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

// callAt models a function that calls its argument at a position with those after it.
func callAt(position int) value {
	return function(func(c *call) value {
		args := c.From(position + 1)
		if !interp.Callable(c.Arg(position)) {
			return c.Opaque(c.Args)
		}
		c.Isolated(func() { c.Invoke(c.Arg(position), args) })
		return unknown
	})
}

// packed returns arguments that were given as a list and a dictionary.
func packed(m *machine, list, named value) (args interp.Args) {
	args.Spread(m.Elements(list))
	args.Named = m.Entries(named)
	return args
}

// schedulerMethod finds the methods by which executors, pools and event loops are told what to call.
func schedulerMethod(name string) value {
	switch name {
	case "submit", "call_soon", "call_soon_threadsafe", "callback", "addCleanup":
		return callAt(0)
	case "call_later", "call_at", "run_in_executor":
		return callAt(1)
	case "map", "imap", "imap_unordered":
		return pooled(mapItems)
	case "starmap", "starmap_async":
		return pooled(func(c *call) value { return starMap(c, c.Arg(1)) })
	case "apply", "apply_async":
		return pooled(callPacked)
	}
	return nil
}

// pooled is a pool's method that takes a function and its arguments. Other classes have methods of the same names.
func pooled(body func(*call) value) value {
	return function(func(c *call) value {
		if c.Arg(1, "args") == nil {
			return c.Opaque(c.Args)
		}
		return body(c)
	})
}

// callPacked calls a function elsewhere, with arguments that are given as a list and a dictionary.
func callPacked(c *call) value {
	c.Isolated(func() { c.Invoke(c.Arg(0, "func"), packed(c.Machine, c.Arg(1, "args"), c.Arg(2, "kwds"))) })
	return unknown
}

func concurrencyMember(m *machine, module, name string) value {
	switch module + "." + name {
	case "threading.Thread", "multiprocessing.Process":
		return workerClass(m, name == "Process")
	case "asyncio.run", "asyncio.wait_for", "asyncio.create_task", "asyncio.ensure_future":
		return interp.Identity() // a coroutine is evaluated where it is made
	case "asyncio.to_thread":
		return callAt(0)
	case "asyncio.subprocess":
		return library(m, "asyncio.subprocess")
	case "asyncio.create_subprocess_exec", "asyncio.create_subprocess_shell":
		return subprocessMember(m, name)
	}
	return interp.Library{
		{"threading.Timer", func(c *call) value {
			args := packed(m, c.Arg(2, "args"), c.Arg(3, "kwargs"))
			start := procedure(func(*call) { m.Later(c.Arg(1, "function"), args) })
			return interp.NewRecord("start", start)
		}},
		{"_thread.start_new_thread", callPacked},
		{"atexit.register", func(c *call) value { m.AtEnd(c.Arg(0), c.From(1)); return c.Arg(0) }},
		{"asyncio.gather", func(c *call) value { return interp.NewList(c.List...) }},
	}.Function(module + "." + name)
}

// workerClass is Thread or Process, which may be called or inherited from.
func workerClass(m *machine, ownProcess bool) value {
	inherit := func(worker value, name string) value {
		switch name {
		case "__init__":
			return function(interp.Action(func(c *call) {
				args := packed(m, c.Arg(3, "args"), c.Arg(4, "kwargs"))
				if target := c.Arg(1, "target"); target != nil {
					m.SetAttr(worker, "run", function(func(*call) value { return m.Invoke(target, args) }))
				}
			}))
		case "start":
			return procedure(func(*call) { startWorker(m, worker, ownProcess) })
		}
		return nil
	}
	return &native{Inherit: inherit, Call: func(c *call) value {
		worker := interp.NewRecord()
		m.Invoke(inherit(worker, "__init__"), c.Args)
		m.SetAttr(worker, "start", inherit(worker, "start"))
		return worker
	}}
}

func startWorker(m *machine, worker value, ownProcess bool) {
	body := cmp.Or[value](m.FindAttr(worker, "run"), unknown)
	if !ownProcess {
		m.Isolated(func() { m.Call(body) })
		return
	}
	pid := interp.Int(m.InChild(func() { m.Call(body) }))
	for _, name := range []string{"pid", "kill", "terminate"} {
		m.SetAttr(worker, name, childMember(pid, name))
	}
}
