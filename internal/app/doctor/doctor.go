// Package doctor finds out which layers of protection work on this machine, by trying them.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/rego"
	"github.com/guardctl/guardctl/topology"
	"github.com/guardctl/guardctl/watchdog"
	"github.com/guardctl/guardctl/watchdog/isolation"
)

// trialLimit bounds each program that a check starts.
const trialLimit = 20 * time.Second

// Status is how a check, or the whole report, came out.
type Status string

// The statuses.
const (
	Healthy     Status = "healthy"
	Unavailable Status = "unavailable" // an optional layer that this machine lacks; it lowers no report's status
	Warning     Status = "warning"
	Broken      Status = "broken"
)

// Area groups checks.
type Area string

// The areas.
const (
	Runtimes Area = "runtimes"
	Guard    Area = "guard"
	Kernel   Area = "kernel"
)

// A Report is every check, and the worst of their statuses.
type Report struct {
	Version int     `json:"version"`
	Status  Status  `json:"status"`
	Checks  []Check `json:"checks"`
	Users   []User  `json:"users,omitempty"` // the others, in root's report
}

// A Check is one finding.
type Check struct {
	Area   Area   `json:"area"`
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
	Hook   *Hook  `json:"hook,omitempty"` // for a runtime
}

// Examine runs every check. It takes dir for the project, and guardctl for the path of that program.
func Examine(ctx context.Context, dir, guardctl string) Report {
	agents := silentAgents()
	kernel := checkKernel(ctx, guardctl)
	canIsolate := slices.ContainsFunc(kernel, func(c Check) bool { return c.Name != firewallName && c.Status == Healthy })
	runtimes := checkRuntimes(ctx, withoutOthersProjects(hooks.Inspect(dir)), agents, canIsolate)
	runtimes = append(runtimes, checkGuests(runtimes)...)
	if len(runtimes) == 0 {
		runtimes = []Check{{
			Area: Runtimes, Name: "none", Status: Warning, Detail: "no agent runtime was found, so nothing is guarded",
			Fix: "run `guardctl install RUNTIME` with one of " + strings.Join(hooks.Runtimes(), ", "),
		}}
	}
	return reportOf(slices.Concat(runtimes, checkGuard(), checkFleet(), []Check{checkLog(), checkWatcher(runtimes), checkService()}, kernel))
}

func reportOf(checks []Check) Report {
	report := Report{Version: model.Version, Status: Healthy, Checks: checks}
	for _, check := range checks {
		report.lowerTo(check.Status)
	}
	return report
}

func (r *Report) lowerTo(status Status) {
	if status == Broken || status == Warning && r.Status != Broken {
		r.Status = status
	}
}

// or returns c as it is if err is nil, and otherwise failed for that cause.
func (c Check) or(err error, status Status, fix string) Check {
	if c.Status = Healthy; err != nil {
		c.Status, c.Detail, c.Fix = status, err.Error(), fix
	}
	return c
}

func checkGuard() []Check {
	const refusesKills = "correct the file; until then every command that affects a process is refused"
	settings := config.Load(config.Dirs())
	configuration := Check{Area: Guard, Name: "configuration", Detail: fmt.Sprintf("protect entries: %d, wrappers: %d, stop commands: %d",
		len(settings.Protect), len(settings.Wrappers), len(settings.StopCommands))}

	added, policyErr := checkPolicy()
	policy := Check{Area: Guard, Name: "policy", Detail: fmt.Sprintf("the built-in rules and %d added", added)}

	table := topology.Live(topology.Options{})
	table.Runtime()
	processes := Check{Area: Guard, Name: "processes", Detail: fmt.Sprintf("%d can be seen", len(table.All()))}

	configuration = configuration.or(errors.Join(settings.Warnings()...), Warning, "correct the file, or upgrade guardctl; its other settings hold")
	if len(settings.Errors) > 0 {
		configuration = configuration.or(errors.Join(settings.Errors...), Broken, refusesKills)
	}
	return []Check{
		configuration,
		policy.or(policyErr, Broken, refusesKills),
		processes.or(table.Err(), Broken, "give guardctl a view of the agent's processes; on Linux, mount /proc"),
	}
}

func checkLog() Check {
	path, err := decisionlog.Log{}.Check()
	log := Check{Area: Guard, Name: "log", Detail: path}
	return log.or(err, Warning, "make that path writable, or set XDG_STATE_HOME; verdicts do not depend on the log")
}

func checkPolicy() (added int, err error) {
	policies := config.Policies(config.Dirs(), false)
	for _, policy := range policies {
		rules, _ := rego.Rules(policy)
		added += len(rules)
	}
	sample := model.Effect{Action: model.ActionSignal, Signal: "TERM", Resolved: true, Targets: []model.Target{{PID: os.Getpid(), Role: model.RoleTask}}}
	for _, failure := range rego.New(policies).Judge(context.Background(), rego.Input{Effects: []model.Effect{sample}}).Failures {
		err = errors.Join(err, errors.New(failure.Message))
	}
	return added, err
}

const firewallName = "firewall"

func checkKernel(ctx context.Context, guardctl string) []Check {
	ctx, cancel := context.WithTimeout(ctx, trialLimit)
	defer cancel()
	const exec = "a command under `guardctl exec --isolate %s` could not reach this process"
	checks := []Check{checkFirewall()}
	for _, m := range []isolation.Mechanism{isolation.PIDNS, isolation.Landlock} {
		checks = append(checks, Check{Area: Kernel, Name: string(m), Detail: fmt.Sprintf(exec, m)}.or(isolation.Probe(ctx, guardctl, m), Unavailable, kernelFix()))
	}
	return checks
}

func checkFirewall() Check {
	check := Check{Area: Kernel, Name: firewallName, Detail: "a command under `guardctl run` could not kill a stand-in runtime"}
	switch err := watchdog.ProbeFirewall(); {
	case errors.Is(err, watchdog.ErrNested):
		check.Status, check.Detail = Healthy, "this process is already inside one"
		return check
	case errors.Is(err, watchdog.ErrNoFirewall):
		return check.or(err, Unavailable, kernelFix())
	default:
		return check.or(err, Warning, "do not rely on the firewall here; `guardctl run --no-firewall` still supervises")
	}
}

func kernelFix() string {
	if runtime.GOOS != "linux" {
		return "none on this OS; the hook and the watchdog work without it"
	}
	return "the hook works without it; to have it, remove the cause above or use another mechanism"
}
