package watchdog

import (
	"context"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/rego"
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
func usesFilter(o Options) bool { return !o.NoFirewall }

func (h *host) start(c command) (*agent, error) {
	if h.options.NoFirewall {
		return h.startPlain(c)
	}
	tree, err := firewall.Start(firewall.Launch{
		Helper: helperCommandLine(), Path: c.path, Argv: c.argv,
		Env:    func(supervisor int) []string { return agentEnv(supervisor) },
		Notify: func(message string) { say("%s", message) },
	})
	if err != nil {
		return nil, err
	}
	h.supervisors[tree.Supervisor] = true
	return &agent{host: h, pid: tree.PID, runtimeSignal: tree.RuntimeSignal}, nil
}
