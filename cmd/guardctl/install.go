package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/app/lasting"
	"github.com/guardctl/guardctl/internal/app/watcher"
	"github.com/guardctl/guardctl/internal/text/shellword"
	"github.com/guardctl/guardctl/shellparse"
	"github.com/guardctl/guardctl/watchdog/isolation"
)

type installFlags struct {
	scope                       string
	all, dryRun, asJSON, kernel bool
	print, isolate, noWatch     bool
}

// addTo gives a command the flags that both have, and its work on hooks and on the kernel service.
func (f *installFlags) addTo(cmd *cobra.Command, onHooks func(*installRun, []string) error, onService func(*installRun) error) {
	cmd.ValidArgs = hooks.Runtimes()
	cmd.Args = cobra.ArbitraryArgs // they are checked where an error reaches the report
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		return runReported(cmd, *f, func(r *installRun) error {
			if f.kernel {
				return r.onKernel(names, onService)
			}
			if err := r.checkNames(names); err != nil {
				return err
			}
			return onHooks(r, names)
		})
	}
	cmd.Flags().StringVar(&f.scope, "scope", "user", "whose settings: user, project (this directory) or managed (the machine's)")
	cmd.Flags().BoolVar(&f.all, "all", false, "every runtime that has the scope, whether or not it is on this machine")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the changes as a diff, and make none")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print what was done, and what failed, as JSON")
	cmd.Flags().BoolVar(&f.kernel, "kernel", false, "the kernel service instead of hooks (Linux, root)")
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
Run it again after moving or upgrading guardctl. From a cache or a virtual environment,
as under npx or uvx, it first copies the programs to a place that lasts.

RUNTIME is one of: ` + strings.Join(hooks.Runtimes(), ", ") + `.
For vscode and devin it installs the hook of claude-code, which they load.`,
		Example: `  $ guardctl install --dry-run
  $ guardctl install claude-code codex
  $ sudo guardctl install --all --scope managed --json
  $ claude --settings "$(guardctl install claude-code --print)"`,
	}
	flags.addTo(cmd, install, installService)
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
		Long:  "Take guardctl's entries, and nothing else, out of the settings of the named runtimes, or of all.\nThe watcher ends with the last hook that starts it.\nA copy of the programs goes with the last that calls it.",
		Example: `  $ guardctl uninstall
  $ guardctl uninstall codex --scope project --dry-run`,
	}
	flags.addTo(cmd, uninstall, uninstallService)
	return cmd
}

func (r *installRun) checkNames(names []string) error {
	if r.all && len(names) > 0 {
		return usageError(r.cmd, fmt.Errorf("--all does not go with a runtime's name, such as %q", names[0]))
	}
	for _, name := range names {
		if host := hostOf(name); host != "" && r.cmd.Name() == "uninstall" {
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

// installer also reports whether guardctl will stay where it is.
func (f installFlags) installer() (in hooks.Installer, lasts bool, err error) {
	in = hooks.Installer{Scope: hooks.Scope(f.scope), KillWords: shellparse.KillWords(), Watch: !f.noWatch, DryRun: f.dryRun}
	if !slices.Contains([]hooks.Scope{hooks.User, hooks.Project, hooks.Managed}, in.Scope) {
		return in, false, withHint(fmt.Errorf("unknown scope %q", f.scope), "use user, project or managed")
	}
	in.StateDir = hooks.ReceiptsDir(in.Scope) // without one, the installer warns
	in.Dir, err = os.Getwd()
	if err != nil {
		return in, false, err
	}
	self, err := os.Executable()
	in.Guardctl, lasts = lasting.Path(self)
	return in, lasts, err
}

func install(r *installRun, names []string) error {
	in, lasts, err := r.installer()
	if err != nil {
		return err
	}
	if r.print {
		return r.printInline(in, withHosts(r.cmd, names))
	}
	named := len(names) > 0
	switch {
	case r.all:
		names = hooks.Runtimes()
	case !named:
		names = foundRuntimes(in.Dir)
	}
	if len(names) == 0 {
		return withHint(errors.New("found no agent runtime on PATH or in the home directory"),
			"name the one you mean to use, as in `guardctl install claude-code`, or give --all")
	}
	if r.isolate {
		if err := r.chooseIsolation(&in); err != nil {
			return err
		}
	}
	if !lasts {
		if err := r.copyPrograms(&in); err != nil {
			return err
		}
	}
	r.report.Program = in.Program()
	r.warn(placeWarnings(in)...)
	err = r.each(withHosts(r.cmd, names), named, wording{change: "installed", where: "in", same: "already installed"}, in.Install)
	if err == nil && r.noWatch {
		err = stopUnwantedWatcher(in)
	}
	r.removeUnusedCopy(in) // no hook may have been written, or all may call another guardctl now
	if err == nil && len(r.contents) > 0 && !r.dryRun {
		r.out.linef("Restart any running agent, then check with: %s doctor", commandName(in.Guardctl, lasts))
	}
	return err
}

// commandName is how the user can call guardctl again. What ran from a cache may never be on PATH.
func commandName(guardctl string, lasts bool) string {
	switch {
	case lasts:
		return "guardctl"
	case runtime.GOOS == "windows":
		return "& " + shellword.QuotePowerShell(guardctl)
	}
	return shellword.QuoteProgram(guardctl)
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

func (r *installRun) printInline(in hooks.Installer, names []string) error {
	if len(names) != 1 || r.isolate || r.asJSON {
		return usageError(r.cmd, errors.New("--print takes exactly one runtime, and does not go with --isolate or --json"))
	}
	content, err := in.Inline(names[0])
	if err == nil {
		_, err = r.cmd.OutOrStdout().Write(content)
	}
	return err
}

func uninstall(r *installRun, names []string) error {
	in, _, err := r.installer()
	if err != nil {
		return err
	}
	named := len(names) > 0
	words := wording{change: "removed", where: "from", same: "not installed"}
	if !named {
		names = hooks.Runtimes()
		words.same = ""
	}
	if err := r.each(names, named, words, in.Uninstall); err != nil {
		return err
	}
	if !r.report.Changed && !named {
		r.out.linef("Nothing is installed in %s scope.", in.Scope)
	}
	if err := stopUnwantedWatcher(in); err != nil {
		return err
	}
	r.removeUnusedCopy(in)
	return nil
}

// chooseIsolation takes the first mechanism that works when tried.
func (r *installRun) chooseIsolation(in *hooks.Installer) error {
	var failures []error
	for _, mechanism := range []isolation.Mechanism{isolation.PIDNS, isolation.Landlock} {
		if err := isolation.Probe(r.cmd.Context(), in.Guardctl, mechanism); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", mechanism, err))
			continue
		}
		in.Isolate = mechanism
		r.out.linef("Commands will be isolated with %s.", mechanism)
		r.warn("sudo and other setuid programs do not work in isolated commands")
		return nil
	}
	return withHint(fmt.Errorf("commands cannot be isolated here:\n%w", errors.Join(failures...)), "install without --isolate")
}
