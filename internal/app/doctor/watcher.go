package doctor

import (
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/app/sessions"
	"github.com/guardctl/guardctl/internal/app/summon"
	"github.com/guardctl/guardctl/internal/app/watcher"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/topology"
)

// checkWatcher takes the runtimes' checks for whether any hook starts it.
func checkWatcher(runtimes []Check) Check {
	table := sessions.Surveyor{Profiles: hooks.Profiles()}.Table()
	watched := slices.DeleteFunc(table.Sessions(), func(s model.Session) bool { return !s.Live || !s.Watched })
	isInstalled := slices.ContainsFunc(runtimes, func(c Check) bool { return c.Hook != nil && c.Hook.Watches })
	check := Check{Area: Guard, Name: "watcher", Status: Healthy}
	running := table.Get(summon.WatcherPID())
	switch {
	case running != nil && running.State() == "T":
		check.note(Warning, fmt.Sprintf("PID %d is suspended", running.PID()), fmt.Sprintf("run: kill -CONT %d", running.PID()))
	case running != nil:
		check.Detail = fmt.Sprintf("PID %d; sessions: %d", running.PID(), len(watched))
	case len(watched) > 0:
		check.note(Warning, fmt.Sprintf("it is not running, though %d live sessions ask for it", len(watched)),
			"the next tool call starts it; if that does not help, `guardctl watch` says why")
	case isInstalled:
		check.Detail = "it starts with the next session"
	default:
		check.note(Unavailable, "no hook starts it", "run: guardctl install")
		return check
	}
	if !config.Load(config.Dirs()).Rescues(table.OS()) {
		check.Detail = withLine(check.Detail, "it only logs helpers that are left and memory that runs out; rescue = true has it act")
	}
	noteExposedUnits(&check, table, watched)
	return check
}

// noteExposedUnits looks at the units of the live sessions, and at this one, where the next agent may start.
func noteExposedUnits(check *Check, table *topology.Table, watched []model.Session) {
	pids := []int{os.Getpid()}
	for _, session := range watched {
		pids = append(pids, session.PID)
	}
	for _, pid := range pids {
		p := table.Get(pid)
		if p == nil {
			continue
		}
		unit, isExposed := watcher.Exposed(p)
		cause := fmt.Sprintf("a job that takes memory faster than the watcher samples it makes systemd stop all of %s", unit.Pattern)
		if isExposed {
			check.note(Warning, cause, oomPolicyFix(unit))
		}
	}
}

func oomPolicyFix(unit topology.Unit) string {
	switch {
	case path.Ext(unit.Pattern) == ".scope":
		return "start the agent under `systemd-run --user --scope -p OOMPolicy=continue`"
	case unit.Manager != "":
		return fmt.Sprintf("set OOMPolicy=continue under [Service] with `systemctl --user edit %s`, and restart it", unit.Pattern)
	}
	return fmt.Sprintf("set OOMPolicy=continue under [Service] with `sudo systemctl edit %s`, and restart it", unit.Pattern)
}
