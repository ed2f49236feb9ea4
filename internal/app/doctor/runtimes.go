package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/guardctl/guardctl/hooks"
)

// runtimesAtOnce keeps a slow runtime from holding up the rest, without starving the probes on a small machine.
const runtimesAtOnce = 4

// A Hook is what was found out about a runtime's hook in one scope.
type Hook struct {
	Scope        string    `json:"scope,omitempty"`
	Path         string    `json:"path,omitempty"`
	Installed    bool      `json:"installed"`
	Enabled      bool      `json:"enabled"`
	Trusted      bool      `json:"trusted"`
	DeniesSample bool      `json:"denies_sample"`
	Isolated     bool      `json:"isolated"`
	Watches      bool      `json:"watches"`
	Outdated     bool      `json:"outdated"`
	LastFired    time.Time `json:"last_fired,omitzero"` // in any scope

	InstalledAt    time.Time `json:"installed_at,omitzero"`
	LastLoaded     time.Time `json:"last_loaded,omitzero"` // this copy of the plugin, in this major version
	RuntimeVersion string    `json:"runtime_version,omitempty"`
	OlderAgents    []int     `json:"older_agents,omitempty"` // PIDs
}

// works reports whether the hook would guard a runtime that called it.
func (h *Hook) works() bool { return h.Enabled && h.Trusted && h.DeniesSample }

// note adds a finding to a check.
func (c *Check) note(status Status, cause, fix string) {
	if c.Status != Broken {
		c.Status = status
	}
	c.Detail = withLine(c.Detail, cause)
	c.Fix = withLine(c.Fix, fix)
}

func withLine(text, line string) string {
	switch {
	case text == "":
		return line
	case slices.Contains(strings.Split(text, "\n"), line):
		return text
	}
	return text + "\n" + line
}

func checkRuntimes(ctx context.Context, statuses []hooks.Status, agents []agent, canIsolate bool) []Check {
	found := make([][]Check, len(statuses))
	slots := make(chan struct{}, runtimesAtOnce)
	var group sync.WaitGroup
	for i, status := range statuses {
		slots <- struct{}{}
		group.Go(func() {
			found[i] = checkRuntime(ctx, status, agents, canIsolate)
			<-slots
		})
	}
	group.Wait()
	return slices.Concat(found...)
}

// checkRuntime returns a check for each scope that holds the hook.
func checkRuntime(ctx context.Context, status hooks.Status, agents []agent, canIsolate bool) []Check {
	if len(status.Hooks) == 0 {
		return checkUnguarded(status)
	}
	version := findVersion(ctx, status.Command)
	isolated := slices.ContainsFunc(status.Hooks, func(h hooks.Hook) bool { return h.Isolated })
	checks := make([]Check, len(status.Hooks))
	for i, hook := range status.Hooks {
		checks[i] = checkHook(ctx, status.Runtime, hook, isolated, canIsolate)
		checks[i].Hook.RuntimeVersion = version
	}
	guarded := slices.ContainsFunc(checks, func(c Check) bool { return c.Status == Healthy })
	for i, hook := range status.Hooks {
		check := &checks[i]
		switch {
		case check.Status == Healthy:
			check.weighEvidence(status, hook)
		case guarded && !hook.Isolated:
			check.Status = Warning // another scope still guards it
		}
	}
	noteOlderAgents(checks, status, agents)
	for i := range checks {
		if checks[i].Status == Healthy {
			checks[i].Detail = checks[i].Hook.summary()
		}
		if hook := status.Hooks[i]; checks[i].Status == Healthy && hook.Outdated { // it guards as well as it ever did, so the status stays
			checks[i].note(Healthy, hook.Path+" lacks the hooks that record a session's start and tell the model what was stopped",
				"run: "+commandFor("install", status.Runtime, hook))
		}
		if checks[i].Status == Healthy && status.Hooks[i].Scope == hooks.ClaudePlugin && slices.ContainsFunc(status.Hooks[:i], hooks.Hook.Live) {
			checks[i].note(Healthy, "the settings have the hook too, so each call is judged and logged twice", "to leave one, run: claude plugin uninstall guardctl")
		}
	}
	return checks
}

func checkUnguarded(status hooks.Status) []Check {
	if !status.Found {
		return nil
	}
	return []Check{{
		Area: Runtimes, Name: status.Runtime, Status: Warning, Hook: &Hook{},
		Detail: status.Title + " is on this machine, and the hook is not installed", Fix: "run: guardctl install " + status.Runtime,
	}}
}

// checkHook finds what keeps a hook from working. isolated says that the runtime is, by any scope.
func checkHook(ctx context.Context, name string, h hooks.Hook, isolated, canIsolate bool) Check {
	check := Check{Area: Runtimes, Name: name, Status: Healthy, Hook: &Hook{
		Scope: string(h.Scope), Path: h.Path, Installed: h.Installed, Isolated: h.Isolated, Watches: h.Watches, Outdated: h.Outdated,
		Enabled: h.Installed && h.Enabled, Trusted: h.Installed && h.Trusted, LastFired: lastFired(name).UTC(),
	}}
	for _, problem := range h.Problems {
		check.note(Broken, problem.Cause, problem.Fix)
	}
	if h.Installed {
		check.Hook.InstalledAt = hooks.InstalledAt(h).UTC()
		check.try(ctx, h, isolated)
	}
	if h.Isolated && !canIsolate {
		check.note(Broken, "its shell goes through `guardctl exec`, which cannot isolate here, so every command fails",
			"run `"+commandFor("uninstall", name, h)+"`, then install without --isolate")
	}
	return check
}

// try puts the samples to a hook. A failure that is the shell's says nothing of the hook.
func (c *Check) try(ctx context.Context, h hooks.Hook, isolated bool) {
	if err := unsafeForRoot(h.Path, h.Program); err != nil {
		c.noteUntried(h, err)
		return
	}
	err := trySamples(ctx, c.Name, h.Argv, isolated)
	c.Hook.DeniesSample = err == nil
	if err == nil {
		return
	}
	if shell := deadShell(ctx, h.Argv); shell != "" {
		c.note(Warning, fmt.Sprintf("the command in %s could not be tried, since %s runs no command here", h.Path, shell),
			"repair that shell, which the runtime probably needs too; then "+tryIt)
		return
	}
	c.note(Broken, "the command in "+h.Path+" "+err.Error(), "run: "+commandFor("install", c.Name, h))
}

func (c *Check) noteUntried(h hooks.Hook, cause error) {
	if h.Scope == hooks.Managed {
		if err := CheckManaged(h.Program); err != nil {
			c.note(Warning, err.Error(), ManagedFix)
			return
		}
	}
	c.note(Warning, "the command in "+h.Path+" was not tried, since "+cause.Error(), "root's agents do run it, so give that to root")
}

func commandFor(verb, name string, h hooks.Hook) string {
	if h.Scope == hooks.ClaudePlugin {
		return "claude plugin uninstall guardctl && claude plugin install guardctl@guardctl"
	}
	return fmt.Sprintf("guardctl %s %s --scope %s", verb, name, h.Scope)
}

func (h *Hook) summary() string {
	fired := "has not fired yet"
	if !h.LastFired.IsZero() {
		fired = "last fired " + h.LastFired.Local().Format(time.DateTime)
	}
	return fmt.Sprintf("refused a sample self-kill; %s (%s scope, version %s)", fired, h.Scope, cmp.Or(h.RuntimeVersion, "unknown"))
}
