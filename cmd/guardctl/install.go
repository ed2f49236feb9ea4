package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/app/doctor"
	"github.com/guardctl/guardctl/internal/app/watcher"
	"github.com/guardctl/guardctl/shellparse"
	"github.com/guardctl/guardctl/watchdog/isolation"
)

type installFlags struct {
	scope                           string
	dryRun, print, isolate, noWatch bool
}

func (f *installFlags) addTo(cmd *cobra.Command) {
	cmd.ValidArgs = hooks.Runtimes()
	cmd.Args = knownRuntimes
	cmd.Flags().StringVar(&f.scope, "scope", "user", "whose settings: user, project (this directory) or managed (the machine's)")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the changes as a diff, and make none")
	_ = cmd.RegisterFlagCompletionFunc("scope", cobra.FixedCompletions([]string{"user", "project", "managed"}, cobra.ShellCompDirectiveNoFileComp))
}

func newInstallCommand() *cobra.Command {
	var flags installFlags
	cmd := &cobra.Command{
		Use:   "install [RUNTIME...]",
		Short: "Add the hook to agent runtimes' settings",
		Long: `Add the hook to the settings of the named runtimes, or of every one found on this machine.
It is asked before each tool call. Further hooks record each session, start the watcher,
and tell the model what was stopped. All else in those settings stays as it is.
Run it again after moving guardctl.

RUNTIME is one of: ` + strings.Join(hooks.Runtimes(), ", ") + `.
For vscode and devin it installs the hook of claude-code, which they load.`,
		Example: `  $ guardctl install --dry-run
  $ guardctl install claude-code codex
  $ sudo guardctl install claude-code --scope managed
  $ claude --settings "$(guardctl install claude-code --print)"`,
		RunE: func(cmd *cobra.Command, names []string) error { return install(cmd, names, flags) },
	}
	flags.addTo(cmd)
	cmd.Flags().BoolVar(&flags.print, "print", false, "print one runtime's settings or plugin, and install nothing")
	cmd.Flags().BoolVar(&flags.noWatch, "no-watch", false, "leave out the watcher, which ends a dead agent's helpers and a job that eats the memory")
	cmd.Flags().BoolVar(&flags.isolate, "isolate", false, "also route the runtime's shell through \"guardctl exec\" (Linux; sudo stops working there)")
	return cmd
}

func newUninstallCommand() *cobra.Command {
	var flags installFlags
	cmd := &cobra.Command{
		Use:   "uninstall [RUNTIME...]",
		Short: "Take the hook out of agent runtimes' settings",
		Long:  "Take guardctl's entries, and nothing else, out of the settings of the named runtimes, or of all.\nThe watcher ends with the last hook that starts it.",
		Example: `  $ guardctl uninstall
  $ guardctl uninstall codex --scope project --dry-run`,
		RunE: func(cmd *cobra.Command, names []string) error { return uninstall(cmd, names, flags) },
	}
	flags.addTo(cmd)
	return cmd
}

func knownRuntimes(cmd *cobra.Command, names []string) error {
	for _, name := range names {
		if host := hostOf(name); host != "" && cmd.Name() == "uninstall" {
			return withHint(fmt.Errorf("%s has no hook of its own, and loads that of %s", name, host), "to leave both unguarded: guardctl uninstall %s", host)
		}
		if !slices.Contains(hooks.Runtimes(), name) && hostOf(name) == "" {
			return withHint(fmt.Errorf("unknown runtime %q", name), "the runtimes are %s", strings.Join(hooks.Runtimes(), ", "))
		}
	}
	return nil
}

// hostOf returns the runtime whose hook a guest loads, or nothing for any other name.
func hostOf(name string) string {
	for _, guest := range hooks.Guests() {
		if guest.Runtime == name {
			return guest.Borrows[0]
		}
	}
	return ""
}

// withHosts puts its host in each guest's place, and names no runtime twice.
func withHosts(cmd *cobra.Command, names []string) []string {
	var hosts []string
	for _, name := range names {
		if host := hostOf(name); host != "" {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s: loads the hook of %s\n", name, host)
			name = host
		}
		if !slices.Contains(hosts, name) {
			hosts = append(hosts, name)
		}
	}
	return hosts
}

func (f installFlags) installer() (hooks.Installer, error) {
	in := hooks.Installer{Scope: hooks.Scope(f.scope), KillWords: shellparse.KillWords(), Watch: !f.noWatch, DryRun: f.dryRun}
	if !slices.Contains([]hooks.Scope{hooks.User, hooks.Project, hooks.Managed}, in.Scope) {
		return in, withHint(fmt.Errorf("unknown scope %q", f.scope), "use user, project or managed")
	}
	in.StateDir = hooks.ReceiptsDir(in.Scope) // without one, the installer warns
	var err error
	if in.Dir, err = os.Getwd(); err != nil {
		return in, err
	}
	in.Guardctl, err = lastingPath()
	return in, err
}

// lastingPath prefers this program's name on PATH, often a symlink that outlives an upgrade, to its real one.
func lastingPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if named, err := exec.LookPath("guardctl"); err == nil && filepath.IsAbs(named) {
		a, _ := os.Stat(self)
		if b, _ := os.Stat(named); os.SameFile(a, b) {
			return named, nil
		}
	}
	return self, nil
}

func install(cmd *cobra.Command, names []string, flags installFlags) error {
	in, err := flags.installer()
	if err != nil {
		return err
	}
	if flags.print {
		return printInline(cmd, in, withHosts(cmd, names), flags)
	}
	run := settingsRun{cmd: cmd, change: "installed", where: "in", same: "already installed", dryRun: flags.dryRun, named: len(names) > 0}
	if !run.named {
		if names = foundRuntimes(in.Dir); len(names) == 0 {
			return withHint(errors.New("found no agent runtime on PATH or in the home directory"),
				"name the one you mean to use, as in `guardctl install claude-code`")
		}
	}
	if flags.isolate {
		if err := chooseIsolation(cmd, &in); err != nil {
			return err
		}
	}
	printWarnings(cmd, placeWarnings(in))
	if err := run.each(withHosts(cmd, names), in.Install); err != nil {
		return err
	}
	if run.changed && !flags.dryRun {
		newPrinter(cmd).linef("Restart any running agent, then check with: guardctl doctor")
	}
	if flags.noWatch {
		return stopUnwantedWatcher(in)
	}
	return nil
}

// stopUnwantedWatcher ends the watcher once no hook in sight starts it. One in another project starts it again.
func stopUnwantedWatcher(in hooks.Installer) error {
	watches := func(status hooks.Status) bool {
		return slices.ContainsFunc(status.Hooks, func(hook hooks.Hook) bool { return hook.Watches })
	}
	if in.DryRun || slices.ContainsFunc(hooks.Inspect(in.Dir), watches) {
		return nil
	}
	return watcher.Stop()
}

// placeWarnings objects to where guardctl itself lies.
func placeWarnings(in hooks.Installer) []string {
	const separator = string(filepath.Separator)
	if strings.Contains(in.Guardctl, separator+"go-build") {
		return []string{in.Guardctl + " is a temporary build; use `go install`, and run that guardctl"}
	}
	if in.Scope != hooks.Managed {
		return nil
	}
	if err := doctor.CheckManaged(in.Program()); err != nil {
		return []string{err.Error() + "; " + doctor.ManagedFix}
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(in.Guardctl, home+separator) {
		return []string{in.Guardctl + " is in a home directory; for managed scope, put it where all can run it and only an administrator can replace it"}
	}
	return nil
}

func foundRuntimes(dir string) []string {
	var names []string
	for _, status := range hooks.Inspect(dir) {
		if status.Found {
			names = append(names, status.Runtime)
		}
	}
	for _, guest := range hooks.Guests() {
		if guest.Found {
			names = append(names, guest.Runtime)
		}
	}
	return names
}

func printInline(cmd *cobra.Command, in hooks.Installer, names []string, flags installFlags) error {
	if len(names) != 1 || flags.isolate {
		return usageError(cmd, errors.New("--print takes exactly one runtime, and does not go with --isolate"))
	}
	content, err := in.Inline(names[0])
	if err == nil {
		_, err = cmd.OutOrStdout().Write(content)
	}
	return err
}

func uninstall(cmd *cobra.Command, names []string, flags installFlags) error {
	in, err := flags.installer()
	if err != nil {
		return err
	}
	run := settingsRun{cmd: cmd, change: "removed", where: "from", same: "not installed", dryRun: flags.dryRun, named: len(names) > 0}
	if !run.named {
		names, run.same = hooks.Runtimes(), ""
	}
	if err := run.each(names, in.Uninstall); err != nil {
		return err
	}
	if !run.changed && !run.named {
		newPrinter(cmd).linef("Nothing is installed in %s scope.", in.Scope)
	}
	return stopUnwantedWatcher(in)
}

// A settingsRun changes one runtime's settings after another, and reports on each.
type settingsRun struct {
	cmd           *cobra.Command
	change, same  string // what to say of a runtime that changed, and of one that did not
	where         string // what joins the change to its files
	dryRun, named bool
	changed       bool
}

// each carries on past a runtime that fails, so that one bad file leaves the others guarded.
func (r *settingsRun) each(names []string, edit func(string) (hooks.Outcome, error)) error {
	var result error
	var skipped []string
	for _, name := range names {
		outcome, err := edit(name)
		switch {
		case errors.Is(err, hooks.ErrNoScope) && !r.named:
			skipped = append(skipped, name)
		case err != nil:
			report(r.cmd, explainFailure(name, err))
			result = exitWith(statusError, nil)
			if len(outcome.Changes) > 0 {
				r.show(name, "partly "+r.change, outcome)
			}
		default:
			r.show(name, r.change, outcome)
		}
	}
	if len(skipped) > 0 && r.same != "" {
		newPrinter(r.cmd).linef("%s: skipped, for lack of such a scope", strings.Join(skipped, ", "))
	}
	return result
}

func explainFailure(name string, err error) error {
	err = fmt.Errorf("%s: %w", name, err)
	switch {
	case errors.Is(err, hooks.ErrNoScope):
		return withHint(err, "use --scope user")
	case errors.Is(err, fs.ErrPermission):
		return withHint(err, "check who owns it; managed scope needs root or an administrator")
	}
	return withHint(err, "correct that and try again, or merge in `guardctl install %s --print` by hand", name)
}

func (r *settingsRun) show(name, state string, outcome hooks.Outcome) {
	p := newPrinter(r.cmd)
	switch {
	case len(outcome.Changes) > 0 && r.dryRun:
		p.linef("%s: would be %s", name, state)
	case len(outcome.Changes) > 0:
		var paths []string
		for _, change := range outcome.Changes {
			paths = append(paths, change.Path)
		}
		p.line(span{plain, name + ": "}, span{green, state}, span{plain, " " + r.where + " " + strings.Join(paths, ", ")})
	case r.same != "":
		p.linef("%s: %s", name, r.same)
	}
	for _, change := range outcome.Changes {
		r.changed = true
		if r.dryRun {
			diff := udiff.Unified(diffLabel(change.Path, change.Before), diffLabel(change.Path, change.After), string(change.Before), string(change.After))
			p.block("", strings.ReplaceAll(diff, "\r\n", "\n"))
		}
	}
	for _, warning := range outcome.Warnings {
		printWarnings(r.cmd, []string{name + ": " + warning})
	}
}

func diffLabel(path string, content []byte) string {
	if content == nil {
		return os.DevNull
	}
	return path
}

// chooseIsolation takes the first mechanism that works when tried.
func chooseIsolation(cmd *cobra.Command, in *hooks.Installer) error {
	var failures []error
	for _, mechanism := range []isolation.Mechanism{isolation.PIDNS, isolation.Landlock} {
		if err := isolation.Probe(cmd.Context(), in.Guardctl, mechanism); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", mechanism, err))
			continue
		}
		in.Isolate = mechanism
		newPrinter(cmd).linef("Commands will be isolated with %s.", mechanism)
		printWarnings(cmd, []string{"sudo and other setuid programs do not work in isolated commands"})
		return nil
	}
	return withHint(fmt.Errorf("commands cannot be isolated here:\n%w", errors.Join(failures...)), "install without --isolate")
}
