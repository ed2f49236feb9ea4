package hooks

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/guardctl/guardctl/hooks/internal/adapter"
	"github.com/guardctl/guardctl/hooks/internal/installer"
	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/internal/system/boundary"
)

// Scope says for whom a hook is installed.
type Scope = adapter.Scope

// The scopes.
const (
	User    = adapter.User
	Project = adapter.Project
	Managed = adapter.Managed
)

// ClaudePlugin is the scope of a hook that comes with guardctl's plugin for Claude Code. No [Installer] has it.
const ClaudePlugin = installer.ClaudePlugin

// ErrNoScope reports that a runtime has no settings in the scope asked for.
var ErrNoScope = installer.ErrNoScope

// An Outcome is what an installation or removal did, or would do.
type Outcome = installer.Outcome

// An Installer edits the runtimes' settings in one scope.
type Installer struct {
	Scope Scope
	Dir   string // the project

	// Guardctl is the program's absolute path. A guardhook beside it is used in its place.
	Guardctl string

	// Hook, if set, is the program that the hooks call instead. It need not be there yet.
	Hook string

	// KillWords are refused where the settings have travelled and guardctl has not.
	KillWords []string

	// StateDir holds the receipts by which removal restores a file exactly.
	StateDir string

	// Isolate, if set, also routes the runtime's shell through `guardctl exec` with that mechanism.
	Isolate boundary.Mechanism

	// Watch lets the hooks start the watcher.
	Watch bool

	DryRun bool
}

// Install adds the hook to a runtime's settings, or brings it up to date.
func (in Installer) Install(name string) (Outcome, error) {
	job, err := in.job(name)
	if err != nil {
		return Outcome{}, err
	}
	outcome, err := job.Install()
	if err != nil {
		return outcome, err
	}
	if in.Isolate != "" && !job.CanIsolate() {
		outcome.Warnings = append(outcome.Warnings,
			"it has no shell setting, so only the hook is installed; start it with `guardctl run` for the kernel's protection")
	}
	if in.Scope == Project && job.Adapter.ProjectStep != "" {
		outcome.Warnings = append(outcome.Warnings, job.Adapter.ProjectStep)
	}
	if !in.DryRun {
		outcome.Warnings = append(outcome.Warnings, problems(job)...)
	}
	return outcome, nil
}

// problems lists what still keeps a newly installed hook from being called, or makes it needless.
func problems(job installer.Job) []string {
	var found []string
	for _, hook := range installer.Inspect(job.Adapter, job.Machine).Hooks {
		if hook.Scope == ClaudePlugin && hook.Live() {
			found = append(found, "guardctl's plugin guards it too, so each call is judged and logged twice; `claude plugin uninstall guardctl` leaves one")
		}
		for _, problem := range hook.Problems {
			if hook.Scope == job.Scope {
				found = append(found, "the hook will not be called: "+problem.Cause+"; "+problem.Fix)
			}
		}
	}
	return found
}

// Uninstall removes guardctl's entries from a runtime's settings, and nothing else.
func (in Installer) Uninstall(name string) (Outcome, error) {
	job, err := in.job(name)
	if err != nil {
		return Outcome{}, err
	}
	return job.Uninstall()
}

// Inline returns the settings or plugin by themselves, for a program that embeds the runtime.
func (in Installer) Inline(name string) ([]byte, error) {
	job, err := in.job(name)
	if err != nil {
		return nil, err
	}
	return job.Inline()
}

func (in Installer) job(name string) (installer.Job, error) {
	a, err := find(name)
	if err != nil {
		return installer.Job{}, err
	}
	if !slices.Contains(adapter.Scopes, in.Scope) {
		return installer.Job{}, fmt.Errorf("unknown scope %q; the scopes are user, project and managed", in.Scope)
	}
	machine := adapter.Here(in.Dir)
	machine.Getenv = func(variable string) string {
		if variable == "CLAUDE_PROJECT_DIR" {
			return "" // the project is the one given, even from inside an agent
		}
		return os.Getenv(variable)
	}
	return installer.Job{
		Adapter: a, Machine: machine, Scope: in.Scope,
		Front:    launch.Front{Program: filepath.ToSlash(in.Program()), KillWords: in.KillWords, Watch: in.Watch},
		StandIn:  boundary.StandIn{Guardctl: in.Guardctl, Mechanism: in.Isolate, Shell: realBash()},
		StateDir: in.StateDir, DryRun: in.DryRun,
	}, nil
}

// Files lists the settings that may hold a hook of this installer's: those in sight, and those that its receipts name.
// User and project scope share their receipts, and count as one.
func (in Installer) Files() []string {
	files := installer.Receipted(in.StateDir)
	for _, status := range Inspect(in.Dir) {
		for _, hook := range status.Hooks {
			if (hook.Scope == Managed) == (in.Scope == Managed) {
				files = append(files, hook.Path)
			}
		}
	}
	return files
}

// Program is what the hook will call.
func (in Installer) Program() string {
	if in.Hook != "" {
		return in.Hook
	}
	if guardhook, err := exec.LookPath(filepath.Join(filepath.Dir(in.Guardctl), "guardhook")); err == nil {
		return guardhook
	}
	return in.Guardctl
}

func realBash() string {
	for _, name := range []string{"/bin/bash", "bash"} {
		if bash, err := exec.LookPath(name); err == nil {
			return bash
		}
	}
	return "/bin/sh"
}
