package topology

import (
	"slices"
	"strings"
)

// drivenAgents lists the processes of the named runtime that the named program has started, as an SDK does.
// The program is then asked about their commands, and runs none itself.
func (t *Table) drivenAgents(program *Process) []*Process {
	if t.options.RuntimePID == 0 || t.options.Runtime == "" || t.ProfileOf(program) != nil {
		return nil
	}
	return slices.DeleteFunc(t.Children(program), func(child *Process) bool {
		profile := t.ProfileOf(child)
		return profile == nil || profile.Name != t.options.Runtime
	})
}

// agentDrivenBy returns the driven agent whose command this is. If nothing says which, the program stands for them all.
func (t *Table) agentDrivenBy(program *Process) *Process {
	agents := t.drivenAgents(program)
	if len(agents) > 1 {
		agents = slices.DeleteFunc(agents, func(p *Process) bool { return !wasStartedWith(p, t.options.Conversation) })
	}
	if len(agents) != 1 {
		return program
	}
	return agents[0]
}

func wasStartedWith(p *Process, conversation string) bool {
	namesIt := func(arg string) bool { return arg == conversation || strings.HasSuffix(arg, "="+conversation) }
	return conversation != "" && slices.ContainsFunc(p.Argv(), namesIt)
}
