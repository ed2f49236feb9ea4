package watchdog

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// helpPatience is how long a program may take to print its help.
const helpPatience = 10 * time.Second

// withFirewallOptions returns the command with the options that keep its runtime from using a shared daemon.
// A daemon that started inside the firewall would keep the filter for every later session,
// and the conversation in a daemon cannot be told from those of its other clients.
func withFirewallOptions(o Options) []string {
	argv := o.Command
	if !usesFilter(o) && !o.SameSession || len(argv) == 0 {
		return argv
	}
	where := "in its own process"
	if usesFilter(o) {
		where = "inside the firewall"
	}
	for _, profile := range o.Profiles {
		if profile.FirewallOption == nil {
			continue
		}
		option := profile.FirewallOption(argv)
		if option != "" && hasOption(argv[0], option) {
			say("adding %s, which keeps the agent's commands %s", option, where)
			argv = slices.Concat(argv[:1], []string{option}, argv[1:])
		}
	}
	return argv
}

// hasOption asks the program, since an older version would refuse to start.
func hasOption(program, option string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), helpPatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "--help")
	cmd.WaitDelay = time.Second
	help, _ := cmd.Output()
	return slices.Contains(strings.Fields(string(help)), option)
}
