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
