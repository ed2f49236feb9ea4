package watchdog

import (
	"runtime"
	"strings"

	"github.com/guardctl/guardctl/internal/store/config"
)

// notices says what the user loses by this run, or might wrongly expect of it.
func notices(o Options) []string {
	if o.NoFirewall {
		return nil
	}
	if runtime.GOOS != "linux" {
		return []string{"there is no signal firewall on this system; only the watchdog is running (--no-firewall hides this line)"}
	}
	if !usesFilter(o) {
		return nil
	}
	var lines []string
	if firewallCostsSudo() {
		lines = append(lines, "sudo will not work inside the firewall; if the agent needs it, use --no-firewall")
	}
	for _, profile := range o.Profiles {
		if profile.FirewallNotice == nil {
			continue
		}
		notice := profile.FirewallNotice(o.Command)
		if notice == "" && o.Resume != "" {
			notice = profile.FirewallNotice(strings.Fields(o.Resume))
		}
		if notice != "" {
			lines = append(lines, notice)
		}
	}
	return lines
}

func configNotices(settings config.Config) []string {
	var lines []string
	for _, err := range settings.Errors {
		lines = append(lines, "the processes that this file declares are not protected: "+err.Error())
	}
	return lines
}
