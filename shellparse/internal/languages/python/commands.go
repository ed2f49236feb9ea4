package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

// commandMember serves click, typer and fire. It selects the command that the
// arguments name, and leaves the values of its parameters unknown.
func commandMember(m *machine, name string) value {
	switch name {
	case "group":
		return decorator(func(_ string, f value) value { return (&commandGroup{m: m, callback: f}).value() })
	case "command":
		return decorator(func(_ string, f value) value { return command(m, f) })
	case "option", "argument", "version_option", "confirmation_option":
		return interp.Returning(interp.Identity())
	case "pass_context", "pass_obj":
		return interp.Identity()
	}
	return interp.Library{
		{"Typer,Group", func(*call) value { return (&commandGroup{m: m}).value() }},
		{"echo,secho", printValues},
		{"Fire", fire},
		{"run", func(c *call) value { return m.Call(command(m, c.Arg(0))) }},
	}.Function(name)
}

// decorator models one that may be used with a name, with empty brackets or bare.
func decorator(apply func(name string, f value) value) value {
	return function(func(outer *call) value {
		if interp.Callable(outer.Arg(0)) {
			return apply("", outer.Arg(0))
		}
		return function(func(c *call) value { return apply(outer.Str(0, "name"), c.Arg(0)) })
	})
}

func command(m *machine, f value) value {
	return function(func(*call) value {
		if m.Has(interp.Array(arguments(m)), "--help") == engine.Success {
			return m.Exit(0.0)
		}
		return m.Invoke(f, interp.Args{Open: true})
	})
}

// fire runs a function, or else the member of a class, object or table that the first argument names.
func fire(c *call) value {
	component := c.Arg(0, "component")
	if _, isFunction := component.(*interp.Func); isFunction {
		return c.Call(command(c.Machine, component))
	}
	name, _ := c.At(arguments(c.Machine), 0)
	if component == nil || name == nil {
		return c.Opaque(interp.Args{})
	}
	if _, isClass := component.(*interp.Class); isClass {
		component = c.Invoke(component, interp.Args{Open: true})
	}
	member := strings.ReplaceAll(c.Text(name), "-", "_")
	return c.Call(command(c.Machine, cmp.Or(c.Field(component, c.Text(name)), c.Attr(component, member))))
}

type commandGroup struct {
	m        *machine
	callback value
	commands []item
	running  bool
}

func (g *commandGroup) add(name string, f, runner value) {
	if defined, ok := f.(*interp.Func); ok && name == "" {
		name = defined.Name()
	}
	g.commands = append(g.commands, item{Key: strings.ReplaceAll(cmp.Or(name, unknown), "_", "-"), Value: runner})
}

func (g *commandGroup) value() value {
	return &native{Call: g.run, Get: func(name string) value {
		switch name {
		case "command":
			return decorator(func(name string, f value) value { g.add(name, f, command(g.m, f)); return f })
		case "group":
			return decorator(func(name string, f value) value {
				sub := (&commandGroup{m: g.m, callback: f}).value()
				g.add(name, f, sub)
				return sub
			})
		case "callback":
			return decorator(func(_ string, f value) value { g.callback = f; return f })
		case "add_command", "add_typer":
			return procedure(func(c *call) { g.add(c.Str(1, "name"), nil, c.Arg(0)) })
		}
		return nil
	}}
}

func (g *commandGroup) run(*call) value {
	if g.running {
		return nil
	}
	g.running = true
	defer func() { g.running = false }()
	if g.callback != nil {
		g.m.Invoke(g.callback, interp.Args{Open: true})
	}
	for _, entry := range g.commands {
		named := slices.ContainsFunc(arguments(g.m), func(word item) bool {
			return g.m.Equal(entry.Key, strings.ReplaceAll(g.m.Text(word.Value), "_", "-")).MaySucceed()
		})
		if named || len(g.commands) == 1 && g.callback == nil {
			g.m.Isolated(func() { g.m.Call(entry.Value) })
		}
	}
	return nil
}
