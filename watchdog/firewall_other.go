//go:build !linux

package watchdog

import (
	"fmt"

	"github.com/guardctl/guardctl/internal/model"
)

// Helper fails: only Linux has the firewall.
func Helper([]string, func() []model.Profile) error { return ProbeFirewall() }

// ProbeFirewall fails: only Linux has the firewall.
func ProbeFirewall() error { return fmt.Errorf("%w: it needs Linux", ErrNoFirewall) }

func firewallCostsSudo() bool { return false }

func usesFilter(Options) bool { return false }
