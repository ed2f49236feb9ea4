package engine

import (
	"context"
	"regexp"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// Settings are the inputs of one analysis.
type Settings struct {
	Library   *Library
	Processes *topology.Table
	Dir       string
	Env       Env // the table's own when nil

	// Wrappers name further programs that run their operands, and StopCommands commands that stop the runtime.
	Wrappers     []string
	StopCommands []string
	IsRuntime    func(program string) bool // may be nil

	ShellStays bool
	Persistent *Persistent // nil unless the shell exists already
	Found      func(model.Effect)

	// Uninstalls, if set, says why an uninstallation would switch the running agent's guard off.
	Uninstalls func(Uninstall) (why string)
}

// A Machine is the state that all front ends share during one analysis.
type Machine struct {
	Settings
	ctx  context.Context
	text string // the request's own

	budget
	history
	files files
	found findings

	shell         *topology.Process
	firstChildPID int
	newestPID     int
	background    []*topology.Process
	opaqueRan     bool
	made          map[any]any // by Once
}

// NewMachine prepares the analysis of a request's text.
func NewMachine(ctx context.Context, text string, settings Settings) *Machine {
	if settings.Env == nil {
		settings.Env = inheritedEnv{settings.Processes}
	}
	return &Machine{
		Settings: settings, ctx: ctx, text: text, made: map[any]any{},
		budget: budget{visited: map[any]bool{}},
		files:  files{names: map[string]bool{}, disk: map[string]*entry{}, texts: map[string]string{}},
		found:  findings{seen: map[string]int{}, listed: map[int]lookup{}, signalled: map[int]bool{}, ignored: map[ignoring]bool{}},
	}
}

// Start returns the context of the process that the runtime starts with argv.
func (m *Machine) Start(argv []string, ownGroup bool) Context {
	m.shell = m.Processes.PlanShell(argv, ownGroup)
	m.newestPID = m.shell.PID()
	return m.contextOf(m.shell)
}

// InRuntime returns the context of code that runs inside the runtime itself.
func (m *Machine) InRuntime() Context { return m.contextOf(m.Processes.Runtime()) }

func (m *Machine) contextOf(self *topology.Process) Context {
	return Context{m: m, Dir: m.Dir, Env: m.Env, Self: self, Unread: true, limit: sharedSteps}
}

// Effects returns what was found.
func (m *Machine) Effects() []model.Effect { return m.found.effects }

type inheritedEnv struct{ table *topology.Table }

func (e inheritedEnv) Lookup(name string) (Value, bool) {
	value, ok := e.table.LookupEnv(name)
	return Text(value), ok
}

func (e inheritedEnv) Names() []string { return MapEnv(e.table.Environ()).Names() }

// Once returns the same value for a key throughout an analysis, making it the first time.
func Once[T any](c Context, key any, create func() T) T {
	if made, ok := c.m.made[key]; ok {
		return made.(T)
	}
	made := create()
	c.m.made[key] = made
	return made
}

// Regexp compiles an expression in Go's syntax once. It returns nil for one that is invalid.
func (c Context) Regexp(expression string) *regexp.Regexp {
	type key string
	return Once(c, key(expression), func() *regexp.Regexp {
		c.Spend(len(expression))
		re, _ := regexp.Compile(expression)
		return re
	})
}
