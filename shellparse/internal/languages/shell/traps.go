package shell

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const exitTrap = "EXIT"

// trap keeps an action with its home, since it runs later and elsewhere.
func (s *shell) trap(c engine.Context, args []string) {
	options := engine.ParseOptions(args, "+ l p P")
	if s.status = engine.Success; len(options.List) > 0 || len(options.Operands) == 0 {
		s.print(c, engine.Text(engine.Unknown))
		return
	}
	action, conditions := options.Operands[0], options.Operands[1:]
	if len(conditions) == 0 {
		action, conditions = "-", options.Operands
	}
	for _, condition := range conditions {
		name := strings.TrimPrefix(strings.ToUpper(condition), "SIG")
		if name == "0" {
			name = exitTrap
		}
		if name != exitTrap {
			s.runTrap(c, name) // it may have fired before it is replaced
		}
		s.vars.Set(trapsKey+name, unset)
		c.Ignore(name, action == "" || action == ":" || action == "true")
		if action != "-" && action != "" {
			s.bind(trapsKey+name, binding{values: []string{c.Own(action)}, function: &function{home: c.Home()}})
			if !slices.Contains(s.trapNames, name) && len(s.trapNames) < 4*engine.MaxAlternatives {
				s.trapNames = append(s.trapNames, name)
			}
		}
	}
}

// runTraps evaluates what may run as the shell ends.
func (s *shell) runTraps(c engine.Context) {
	for _, name := range s.trapNames {
		if name != exitTrap {
			s.runTrap(c, name)
		}
	}
	s.runTrap(c, exitTrap)
}

func (s *shell) runTrap(c engine.Context, name string) {
	trap := s.get(trapsKey + name)
	if !trap.mayBeSet() || name == "ERR" && !s.mayHaveFailed && !c.OpaqueRan() {
		return
	}
	s.vars.Set(trapsKey+name, unset)
	each(s, c, trap.bindings, func(b binding) {
		if b.function == nil {
			return
		}
		c := c.Enter("trap on "+name, b.function.home)
		awaited := s.awaitsSignal
		s.awaitsSignal = name != "ERR"
		defer func() { s.awaitsSignal = awaited }()
		if name == exitTrap {
			s.eval(c, b.first())
			return
		}
		// No signal is known to come, so only the handler's effects count.
		c.Unread = true
		s.vars.Aside(c, func() { s.asProcess(c, func() { s.eval(c, b.first()) }) })
	})
}
