package watchdog

import (
	"context"
	"errors"
	"sync"

	"github.com/guardctl/guardctl/internal/app/shield"
	"github.com/guardctl/guardctl/internal/app/summon"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/store/notes"
	"github.com/guardctl/guardctl/internal/system/checkin"
	"github.com/guardctl/guardctl/internal/system/kernel"
	"github.com/guardctl/guardctl/internal/system/threads"
	"github.com/guardctl/guardctl/rego"
	"github.com/guardctl/guardctl/topology"
	"github.com/guardctl/guardctl/watchdog/internal/firewall"
)

// Helper is the main function of the firewall's own processes. args are those after HelperCommand.
func Helper(args []string, profiles func() []model.Profile) error {
	return firewall.Helper(args, func() firewall.Config {
		dirs := config.Dirs()
		policy := rego.New(config.Policies(dirs, false))
		return firewall.Config{
			Profiles: profiles(),
			Declared: config.Load(dirs).Protect,
			Record:   decisionlog.Log{}.Append,
			Note:     notes.Leave,

			StartWatcher: summon.StartFor,
			Evaluate: func(effect model.Effect) []model.Denial {
				request := model.Request{Version: model.Version, Kind: model.KindSignal, Text: effect.Words, Signal: effect.Signal}
				return policy.Judge(context.Background(), rego.Input{Request: request, Effects: []model.Effect{effect}}).Denials
			},
		}
	})
}

// ProbeFirewall starts a stand-in runtime inside a real firewall, and has its child try to kill it.
// It returns nil if the child was refused. The program must implement HelperCommand.
func ProbeFirewall() error { return firewall.Probe(helperCommandLine()) }

func helperCommandLine() []string { return []string{"guardctl", HelperCommand} }

func firewallCostsSudo() bool { return firewall.CostsSudo() }

// usesFilter reports whether the agent will be under the rootless firewall's seccomp filter.
func usesFilter(o Options) bool { return !o.NoFirewall && kernelService() != nil }

// kernelService is nil if the service is there to do the firewall's work.
func kernelService() error {
	_, err := kernel.ReadStatus()
	return err
}

// reserveThreads matters because the agent ends if the watchdog does. Package os/signal has its threads by then, and one more looks after the tree.
var reserveThreads = sync.OnceFunc(func() { threads.Reserve(1) })

// start starts an agent under the kernel service, or else in the firewall, or else in the one round this process.
func (h *host) start(c command) (*agent, error) {
	reserveThreads()
	if h.options.NoFirewall {
		return h.startPlain(c)
	}
	tree, err := startTree(c, h.options.Profiles)
	if errors.Is(err, ErrNested) {
		if checkin.AskCover() != checkin.Covered {
			say("already inside the firewall of another `guardctl run`, which covers the outer agent and not this one; only the watchdog is added")
		}
		return h.startPlain(c)
	}
	if err != nil {
		return nil, err
	}
	if tree.Supervisor != 0 {
		h.supervisors[tree.Supervisor] = true
	}
	return &agent{host: h, pid: tree.PID, runtimeSignal: tree.RuntimeSignal, afterwards: func() { h.finish(tree) }}, nil
}

func startTree(c command, profiles []model.Profile) (*firewall.Tree, error) {
	launch := firewall.Launch{
		Helper: helperCommandLine(),
		Path:   c.path,
		Argv:   c.argv,
		Whole:  topology.IsWholeRuntime(c.path, c.argv, profiles),
		Env:    agentEnv,
		Notify: func(message string) { say("%s", message) },
	}
	err := kernelService()
	if errors.Is(err, kernel.ErrAbsent) {
		return firewall.Start(launch)
	}
	if err == nil {
		var tree *firewall.Tree
		tree, err = firewall.StartEnrolled(launch, profiles)
		if !errors.Is(err, ErrNoFirewall) {
			return tree, err
		}
	}
	say("using the rootless firewall in place of the kernel service (%v)", err)
	return firewall.Start(launch)
}

// finish files the service's refusals, and repeats the warnings that a full-screen agent has drawn over.
func (h *host) finish(tree *firewall.Tree) {
	warnings := tree.Finish()
	if err := shield.Collect(); err != nil {
		say("%v", err)
	}
	if h.terminal.present() {
		for _, warning := range warnings {
			say("during this run, %s", warning)
		}
	}
}
