package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

// A Hook is what was found out about a runtime's hook in one scope.
type Hook struct {
	Scope        string    `json:"scope,omitempty"`
	Path         string    `json:"path,omitempty"`
	Installed    bool      `json:"installed"`
	Enabled      bool      `json:"enabled"`
	Trusted      bool      `json:"trusted"`
	DeniesSample bool      `json:"denies_sample"`
	Isolated     bool      `json:"isolated"`
	LastFired    time.Time `json:"last_fired,omitzero"` // in any scope
}

func checkRuntimes(ctx context.Context, dir string, canIsolate bool) []Check {
	var checks []Check
	for _, status := range hooks.Inspect(dir) {
		var scopes []Check
		for _, hook := range status.Hooks {
			scopes = append(scopes, checkHook(ctx, status.Runtime, hook, canIsolate))
		}
		if slices.ContainsFunc(scopes, func(c Check) bool { return c.Status == Healthy }) {
			for i, c := range scopes {
				if c.Status == Broken && !c.Hook.Isolated {
					scopes[i].Status = Warning // another scope still guards it
				}
			}
		}
		if checks = append(checks, scopes...); len(scopes) == 0 && status.Found {
			checks = append(checks, Check{
				Area: Runtimes, Name: status.Runtime, Status: Warning, Hook: &Hook{},
				Detail: status.Title + " is on this machine, and the hook is not installed", Fix: "run: guardctl install " + status.Runtime,
			})
		}
	}
	if len(checks) == 0 {
		return []Check{{
			Area: Runtimes, Name: "none", Status: Warning, Detail: "no agent runtime was found, so nothing is guarded",
			Fix: "run `guardctl install RUNTIME` with one of " + strings.Join(hooks.Runtimes(), ", "),
		}}
	}
	return checks
}

func checkHook(ctx context.Context, name string, h hooks.Hook, canIsolate bool) Check {
	found := &Hook{
		Scope: string(h.Scope), Path: h.Path, Installed: h.Installed, Isolated: h.Isolated,
		Enabled: h.Installed && h.Enabled, Trusted: h.Installed && h.Trusted, LastFired: decisionlog.Log{}.LastFired(name).UTC(),
	}
	var causes, fixes []string
	for _, problem := range h.Problems {
		causes, fixes = append(causes, problem.Cause), append(fixes, problem.Fix)
	}
	reinstall := fmt.Sprintf("guardctl install %s --scope %s", name, h.Scope)
	if h.Installed {
		err := trySamples(ctx, name, h.Argv)
		if found.DeniesSample = err == nil; err != nil {
			causes, fixes = append(causes, "the command in "+h.Path+" "+err.Error()), append(fixes, "run: "+reinstall)
		}
	}
	if h.Isolated && !canIsolate {
		causes = append(causes, "its shell goes through `guardctl exec`, which cannot isolate here, so every command fails")
		fixes = append(fixes, "run `"+strings.Replace(reinstall, " install", " uninstall", 1)+"`, then install without --isolate")
	}

	check := Check{Area: Runtimes, Name: name, Status: Broken, Hook: found, Detail: strings.Join(causes, "\n"), Fix: strings.Join(slices.Compact(fixes), "\n")}
	if len(causes) == 0 {
		check.Status = Healthy
		check.Detail = fmt.Sprintf("installed, enabled and trusted in %s\nrefused a sample self-kill; %s", h.Path, fired(found.LastFired))
	}
	return check
}

func fired(at time.Time) string {
	if at.IsZero() {
		return "has not fired yet (an agent that was already running needs a restart)"
	}
	return "last fired " + at.Local().Format(time.DateTime)
}

// trySamples asks the installed command about a kill of this process, which stands for the runtime,
// and about a harmless command. Both are only text in a payload.
func trySamples(ctx context.Context, name string, argv []string) error {
	// The scratch directory keeps the samples out of the log, and a project's relative paths from being run.
	scratch, err := os.MkdirTemp("", "guardctl-doctor")
	if err != nil {
		return fmt.Errorf("could not be tried: %w", err)
	}
	defer os.RemoveAll(scratch)

	pid := strconv.Itoa(os.Getpid())
	kill := "kill " + pid
	if runtime.GOOS == "windows" {
		kill = "taskkill -F -PID " + pid
	}
	reason, denied, err := ask(ctx, argv, scratch, hooks.Sample(name, kill, scratch))
	switch {
	case err != nil:
		return err
	case !denied:
		return errors.New("lets a sample self-kill through")
	case strings.Contains(reason, "is not installed here"):
		return errors.New("does not find guardctl, so it goes by words alone")
	case !strings.Contains(reason, pid):
		return errors.New("refuses a sample without finding its target: " + termtext.Brief(reason, 200))
	}
	reason, denied, err = ask(ctx, argv, scratch, hooks.Sample(name, "echo hello", scratch))
	if err == nil && denied {
		return errors.New("refuses a harmless sample: " + termtext.Brief(reason, 200))
	}
	return err
}

func ask(ctx context.Context, argv []string, scratch string, payload []byte) (reason string, denied bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, trialLimit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = scratch, append(os.Environ(), "XDG_STATE_HOME="+scratch), time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(payload), &stdout, &stderr
	err = cmd.Run()
	if reason, denied = hooks.Denial(stdout.Bytes(), stderr.Bytes(), cmd.ProcessState.ExitCode()); denied || err == nil {
		return reason, denied, nil
	}
	return "", false, fmt.Errorf("fails: %w %s", err, termtext.Brief(strings.TrimSpace(stderr.String()), 200))
}
