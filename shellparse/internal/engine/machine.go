package engine

import (
	"context"
	"fmt"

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

	ShellStays bool
	Found      func(model.Effect)

	// Uninstalls, if set, says why an uninstallation would switch the running agent's guard off.
	Uninstalls func(Uninstall) (why string)
}

// A Machine is the state that all front ends share during one analysis.
type Machine struct {
	Settings
	ctx  context.Context
	text string // the request's own

	steps int
	files files
	found findings

	shell      *topology.Process
	newestPID  int
	background []*topology.Process
	opaqueRan  bool
	widened    map[string]bool // scripts that were evaluated with unknown arguments
}

// NewMachine prepares the analysis of a request's text.
func NewMachine(ctx context.Context, text string, settings Settings) *Machine {
	if settings.Env == nil {
		settings.Env = inheritedEnv{settings.Processes}
	}
	return &Machine{Settings: settings, ctx: ctx, text: text}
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
	return Context{m: m, Dir: m.Dir, Env: m.Env, Self: self, Unread: true}
}

// abort is the panic that ends an analysis early.
type abort model.Failure

// Protect runs an evaluation, and turns a limit, the deadline or a crash into a failure.
func (m *Machine) Protect(evaluate func()) {
	defer func() {
		var failure model.Failure
		switch cause := recover().(type) {
		case nil:
			return
		case abort:
			failure = model.Failure(cause)
		default:
			failure = model.Failure{Kind: model.FailCrash, Message: fmt.Sprintf("the analyser crashed: %v", cause)}
		}
		failure.NamesKill = m.Library.NamesKill(m.text)
		m.found.failures = append(m.found.failures, failure)
	}()
	evaluate()
}

// Effects returns what was found.
func (m *Machine) Effects() []model.Effect { return m.found.effects }

// Gaps returns the places where the analysis gave up.
func (m *Machine) Gaps() []model.Gap { return m.found.gaps }

// Failures returns what kept the analysis from being complete.
func (m *Machine) Failures() []model.Failure { return m.found.failures }

type inheritedEnv struct{ table *topology.Table }

func (e inheritedEnv) Lookup(name string) (Value, bool) {
	value, ok := e.table.LookupEnv(name)
	return Text(value), ok
}

func (e inheritedEnv) Names() []string { return MapEnv(e.table.Environ()).Names() }
