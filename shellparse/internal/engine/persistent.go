package engine

import (
	"slices"
	"strconv"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// The ways in which a command ends its own shell, as an effect's selector names them.
const (
	ByExit    = "exit"
	ByExec    = "exec"
	ByErrexit = "errexit"
)

// A Persistent is an existing shell that runs the command, and others after it.
type Persistent struct {
	Process     *topology.Process
	Interactive bool // it is a POSIX shell with job control

	// Embedded says that it is an interpreter inside the runtime, which no builtin ends.
	Embedded bool

	// Before is what earlier commands left. The language fills in Changes when it reaches the command's end.
	Before  model.ShellState
	Changes *model.ShellState
}

// Resume returns the context of the persistent shell, with the jobs that it may still have.
func (m *Machine) Resume() Context {
	shell := m.Persistent
	m.shell = shell.Process
	for _, pid := range shell.Before.Jobs {
		if job := shell.Process.PlanJob(pid); job != nil {
			m.background = append(m.background, m.contextOf(m.shell).inJobGroup(job))
		}
	}
	for pid, why := range shell.Before.Listed {
		m.found.listed[pid] = lookup{why: why}
	}
	return m.contextOf(m.shell)
}

// Persistent returns the shell that persists if that is Self, and otherwise nil.
func (c Context) Persistent() *Persistent {
	if shell := c.m.Persistent; shell != nil && shell.Process == c.Self {
		return shell
	}
	return nil
}

// inJobGroup gives a child of Self a group of its own, if Self has job control or is the runtime.
func (c Context) inJobGroup(child *topology.Process) *topology.Process {
	if shell := c.Persistent(); shell != nil && (shell.Interactive || shell.Embedded) {
		return child.InOwnGroup()
	}
	return child
}

// EndShell reports that Self ends itself, if it is the shell that persists.
func (c Context) EndShell(how, words string) {
	if shell := c.Persistent(); shell != nil && !shell.Embedded {
		self := topology.Match{Process: c.Self, Why: "the command runs in it"}
		c.Report(Hit{Action: model.ActionTerminate, Words: words, By: model.ByCommand, Value: how, Matches: []topology.Match{self}})
	}
}

// withoutIgnoringShell leaves out an interactive shell that ignores a signal. A lookup that hits it is a mistake all the same.
func (c Context) withoutIgnoringShell(signal string, matches []topology.Match) []topology.Match {
	shell := c.m.Persistent
	if shell == nil || !shell.Interactive || !IsListed(signal, "TERM,INT,QUIT,TSTP,TTIN,TTOU") || c.WasListed(shell.Process.PID()) {
		return matches
	}
	return slices.DeleteFunc(slices.Clone(matches), func(m topology.Match) bool {
		return m.Process == shell.Process && c.m.Processes.Role(m.Process) == model.RoleCompanion
	})
}

// Keep ends the persistent shell's command, which has changed these names and may be in these directories.
func (c Context) Keep(names map[string]model.Kept, dir Value) {
	changes := &model.ShellState{Names: names, Listed: map[int]string{}}
	for pid, found := range c.m.found.listed {
		changes.Listed[pid] = found.why
	}
	changes.Dirs = slices.DeleteFunc(dir.Alternatives(), func(dir string) bool { return !Known(dir) })
	for _, job := range c.m.background {
		changes.Jobs = append(changes.Jobs, job.PID())
	}
	c.m.Persistent.Changes = changes
}

// KeepCode returns a function's body in the form in which it is kept.
func KeepCode(text string, home Home, line int) model.Kept {
	return model.Kept{Kind: model.KeptCode, Text: text, File: home.file, Line: line, OnDisk: home.onDisk}
}

// HomeOf returns where kept code was defined.
func HomeOf(code model.Kept) Home { return Home{onDisk: code.OnDisk, file: code.File} }

// KeptProcess finds the process whose PID was kept, or returns nil.
func (c Context) KeptProcess(pid string) *topology.Process {
	number, _ := strconv.Atoi(pid)
	return c.Glance().Get(number)
}
