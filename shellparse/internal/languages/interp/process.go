package interp

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
	"github.com/guardctl/guardctl/topology"
)

// maxGenerations is how many forks in a row are followed on the child's side. A daemon makes two.
const maxGenerations = 2

// process is the state of the process that runs the program.
type process struct {
	generation int // how many of the first forks return as the child
	forks      int
	environ    *Object
}

// Context is where the present statement runs.
func (m *Machine) Context() engine.Context {
	c := m.ctx.AtLine(m.line)
	if self, ok := m.heap.Get(slot{m, "self"}); ok {
		c.Self = Alternatives(self)[0].(*topology.Process)
	}
	if dir, ok := m.heap.Get(slot{m, "dir"}); ok {
		all := Alternatives(dir)
		c.Dir = all[len(all)-1].(string)
	}
	return c
}

// Self is the process that runs the program.
func (m *Machine) Self() *topology.Process { return m.Context().Self }

// Become replaces that process, as when it starts a session.
func (m *Machine) Become(self *topology.Process) {
	if self.Planned() {
		m.SetState(m, "self", self)
	}
}

// Chdir changes the working directory.
func (m *Machine) Chdir(dir string) { m.SetState(m, "dir", m.Context().Abs(dir)) }

// Windows reports whether that is the system.
func (m *Machine) Windows() bool { return m.ctx.OS() == topology.Windows }

// InRuntime reports whether the program runs inside the agent's runtime.
func (m *Machine) InRuntime() bool { return !m.Self().Planned() }

// Environ is the environment, as a keyed object of a kind.
func (m *Machine) Environ(kind tree.Kind) *Object {
	if m.environ == nil {
		var items []Item
		for _, name := range slices.Compact(slices.Sorted(slices.Values(m.ctx.Env.Names()))) {
			if value, set := m.ctx.Env.Lookup(name); set {
				items = append(items, Item{Key: name, Value: FromCore(value)})
			}
		}
		m.environ = NewObject(kind, items)
	}
	return m.environ
}

type environment map[string]engine.Value

func (e environment) Lookup(name string) (engine.Value, bool) {
	value, set := e[name]
	return value, set
}

func (e environment) Names() []string { return slices.Sorted(maps.Keys(e)) }

// withEnv returns c with an object as its environment, or else with the program's own.
func (m *Machine) withEnv(c engine.Context, given Value) engine.Context {
	o, ok := given.(*Object)
	if !ok {
		if o = m.environ; o == nil {
			return c
		}
	}
	env := environment{}
	for _, item := range m.Entries(o) {
		if !IsNone(item.Value) {
			env[m.Text(item.Key)] = c.OwnValue(m.CoreText(item.Value))
		}
	}
	c.Env = env
	return c
}

func (m *Machine) outputSlot() slot { return slot{m, "output"} }

// Print adds to standard output.
func (m *Machine) Print(text Value) {
	if !m.ctx.Unread {
		m.SetState(m, "output", m.Concat(m.State(m, "output", ""), text))
	}
}

// Fork is fork(2). It returns zero in the child.
func (m *Machine) Fork() Value {
	child := m.Context().Split().Self
	m.forks++
	if m.forks > m.generation {
		return Int(child.PID())
	}
	m.Become(child)
	return Int(0)
}

// InChild evaluates f in a copy of this process, and returns the copy's PID.
func (m *Machine) InChild(f func()) int {
	self, child := m.Self(), m.Context().Background().Self
	m.Become(child)
	m.Isolated(f)
	m.SetState(m, "self", self)
	return child.PID()
}

// Abort ends the process without a signal. Inside the runtime that is an effect on it.
func (m *Machine) Abort(words string, status Value) Value {
	if c := m.Context(); m.InRuntime() {
		self := topology.Match{Process: c.Self, Why: "this code runs inside it"}
		c.Report(engine.Hit{Action: model.ActionTerminate, Words: words, By: model.ByPID, Value: strconv.Itoa(self.PID()), Matches: []topology.Match{self}})
	}
	return m.Exit(status)
}

// Kill is kill(2). The call is named for people. It returns whether there is such a process.
func (m *Machine) Kill(call string, pid, signal Value) engine.Status {
	return Test(signal, func(signal Value) engine.Status {
		name, valid := m.ctx.ParseSignal(m.Text(signal))
		if !valid {
			return engine.Failure
		}
		return m.Harm(engine.Hit{Signal: name, Words: call + "(" + m.Text(pid) + ", " + m.Text(signal) + ")"}, pid)
	})
}

// Terminate ends a process outright, as Windows does.
func (m *Machine) Terminate(call string, pid Value) engine.Status {
	return m.Harm(engine.Hit{Action: model.ActionTerminate, Words: call + "(" + m.Text(pid) + ")"}, pid)
}

// Harm reports an effect on the processes that kill(2) would reach.
func (m *Machine) Harm(hit engine.Hit, pid Value) engine.Status {
	if m.heap.Ended() {
		return engine.Undecided
	}
	return Test(pid, func(pid Value) engine.Status {
		if IsNone(pid) {
			return engine.Failure
		}
		return m.Context().ReportPIDs(hit, m.Text(pid))
	})
}

// KillGroup is killpg(3).
func (m *Machine) KillGroup(call string, group, signal Value) engine.Status {
	return m.Kill(call, m.Binary("-", Int(0), Numeric(group)), signal)
}

// Process returns the process with a PID. It is nil if there is none, and known is false if the PID is not.
func (m *Machine) Process(pid Value) (p *topology.Process, known bool) {
	number, known := AsInt(Numeric(pid))
	if self := m.Self(); !known {
		return nil, false
	} else if number == 0 || number == self.PID() {
		return self, true
	}
	return m.Context().Processes().Get(number), true
}

// SignalNumber returns the number of a name such as "SIGTERM", or nil.
func (m *Machine) SignalNumber(name string) Value {
	const lastSignal = 31
	if wanted, ok := m.ctx.ParseSignal(name); ok && strings.HasPrefix(name, "SIG") {
		for number := 1; number <= lastSignal; number++ {
			if candidate, _ := m.ctx.ParseSignal(strconv.Itoa(number)); candidate == wanted {
				return Int(number)
			}
		}
	}
	return nil
}

// Syscall is syscall(2), for the numbers that send a signal on Linux's amd64 and arm64 and on macOS.
func (m *Machine) Syscall(args Args) Value {
	switch number, _ := AsInt(args.Arg(0)); {
	case m.ctx.OS() == topology.Darwin && number == 37, number == 62, number == 129, number == 200, number == 130:
		m.Kill("kill", args.Arg(1), args.Arg(2))
	case number == 234 || number == 131:
		m.Kill("tgkill", args.Arg(1), args.Arg(3))
	}
	return Unknown
}
