package doctor

import (
	"fmt"
	"slices"
	"time"

	"github.com/guardctl/guardctl/hooks"
)

// checkGuests reports on the runtimes that load another's hook, given the checks of those others.
// One that is neither on PATH nor has ever called is left out: an editor need not have an agent.
func checkGuests(hosts []Check) []Check {
	var checks []Check
	for _, guest := range hooks.Guests() {
		fired := lastFired(guest.Runtime)
		if !guest.Found && fired.IsZero() {
			continue
		}
		check := Check{Area: Runtimes, Name: guest.Runtime, Status: Healthy, Hook: &Hook{}}
		at := slices.IndexFunc(hosts, func(c Check) bool {
			return slices.Contains(guest.Borrows, c.Name) && c.Hook.works() && c.Hook.Scope != string(hooks.ClaudePlugin)
		})
		if at >= 0 {
			borrowed := *hosts[at].Hook
			check.Hook = &Hook{Scope: borrowed.Scope, Path: borrowed.Path, Installed: true, Enabled: true, Trusted: true, DeniesSample: true}
		}
		check.Hook.LastFired = fired.UTC()
		switch {
		case at < 0:
			check.note(Warning, fmt.Sprintf("%s loads the hook of %s, which is not installed or does not work", guest.Title, guest.Borrows[0]),
				"run: guardctl install "+guest.Borrows[0])
		case fired.IsZero():
			check.note(Warning, fmt.Sprintf("no version of %s was ever tested, and it has not called the hook of %s yet", guest.Title, hosts[at].Name), tryIt)
		default:
			check.Detail = fmt.Sprintf("loads the hook of %s; last fired %s", hosts[at].Name, fired.Format(time.DateTime))
		}
		checks = append(checks, check)
	}
	return checks
}
