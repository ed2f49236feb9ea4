package interp

import (
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A Command is a program to start. Any Value may be nil.
type Command struct {
	Via string // the call, for the route

	Argv  []Item
	Line  Value  // a command line for a shell, instead of Argv
	Shell string // which shell, if not the system's

	Dir, Env, Input Value

	Capture    bool // its output is read, instead of going to ours
	Background bool // it stays in the process table
	Detached   bool // it leads a session of its own
	Replace    bool // it runs in place of this process
}

// A Child is a program that was started.
type Child struct {
	PID    Value
	Out    Value
	Status engine.Status
}

// Spawn evaluates a command.
func (m *Machine) Spawn(command Command) Child {
	if m.heap.Ended() {
		return Child{Unknown, Unknown, engine.Undecided}
	}
	c := m.withEnv(m.Context(), command.Env).Via(command.Via)
	if !IsNone(command.Dir) {
		c.Dir = c.Abs(m.Text(command.Dir))
	}
	switch {
	case command.Background:
		c = c.Background()
	case !command.Replace:
		c = c.Fork()
	}
	if command.Detached {
		c.Self = c.Self.Detached()
	}
	if command.Capture {
		c = c.Captured()
	}
	result := m.start(c.Exec(), command)
	if !command.Capture {
		m.Print(FromCore(result.Out))
	}
	return Child{Int(c.Self.PID()), FromCore(result.Out), result.Status}
}

// Feed evaluates a command again, with what the program has since written to its input.
func (m *Machine) Feed(command Command, input Value) Child {
	command.Input = input
	command.Background = false
	return m.Spawn(command)
}

func (m *Machine) start(c engine.Context, command Command) engine.Result {
	if !IsNone(command.Input) {
		input := m.CoreText(command.Input)
		command.Input = nil
		return c.ForEach(input, func(text string) engine.Result { return m.start(c.WithStdin(text), command) })
	}
	if command.Line != nil {
		return c.ForEach(m.CoreText(command.Line), func(line string) engine.Result {
			if command.Shell != "" && !m.Windows() {
				return c.Run([]string{command.Shell, "-c", line})
			}
			return c.Shell(line)
		})
	}
	run := func(items []Item) engine.Result {
		argv := make([]engine.Value, len(items))
		for i, item := range items {
			argv[i] = m.CoreText(item.Value)
		}
		return c.RunValues(argv)
	}
	result := run(command.Argv)
	if fewest := slices.DeleteFunc(slices.Clone(command.Argv), func(i Item) bool { return i.Maybe }); len(fewest) < len(command.Argv) {
		result = result.Or(run(fewest))
	}
	return result
}

// Words is an argument list of plain values.
func Words[T any](values ...T) []Item { return NewList(values...).initial.items }
