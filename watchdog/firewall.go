package watchdog

import "github.com/guardctl/guardctl/watchdog/internal/firewall"

// HelperCommand is the hidden subcommand on which the program must call Helper. The firewall is made of more processes than one.
const HelperCommand = "run-helper"

var (
	// ErrNoFirewall is in every error that says why there can be no firewall here.
	ErrNoFirewall = firewall.ErrUnavailable

	// ErrNested is in such an error when the reason is the firewall of an outer Run.
	ErrNested = firewall.ErrNested
)
