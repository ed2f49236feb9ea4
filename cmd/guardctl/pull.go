package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/internal/app/pull"
	"github.com/guardctl/guardctl/internal/store/config"
)

type pullFlags struct {
	scope string
	json  bool
	quiet bool
}

func newPullCommand() *cobra.Command {
	var f pullFlags
	cmd := &cobra.Command{
		Use:   "pull",
		Short: "Fetch the signed OPA bundle that the configuration names",
		Long: `Fetch the OPA bundle that [bundle] in config.toml names, verify its signature,
compile it and put it in force. If any step fails, the last good bundle stays.

It pulls the machine's bundle if there is one and you may write it, and else your
own. No hook ever fetches, so run this from a timer or cron.

The exit status is 0 if the bundle is up to date, 1 if the pull failed and 2 for an error.`,
		Example: `  $ sudo guardctl policy pull
  machine bundle: updated; revision 41, pulled 0 s ago, last confirmed 0 s ago`,
		Args: noArgs,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.scope, "scope", "", "pull only the bundle of this `scope`: machine or user")
	flags.BoolVar(&f.json, "json", false, "print one JSON object a bundle")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print only failures")
	_ = cmd.RegisterFlagCompletionFunc("scope", cobra.FixedCompletions([]string{"machine", "user"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (f *pullFlags) run(cmd *cobra.Command, _ []string) error {
	scope := config.Scope(f.scope)
	if scope != "" && scope != config.Machine && scope != config.User {
		return usageError(cmd, fmt.Errorf("unknown scope %q; use machine or user", f.scope))
	}
	nothingToPull := withHint(errors.New("no config.toml names a bundle"), "add a table [bundle] with url and key_file")
	var failures error
	for _, dir := range config.Dirs() {
		if scope != "" && dir.Scope != scope {
			continue
		}
		source, err := dir.BundleSource()
		if err != nil {
			return withHint(err, "correct the file; the last good bundle stays until then")
		}
		if source == nil {
			continue
		}
		err = f.pull(cmd, dir, *source)
		if errors.Is(err, pull.ErrNotWritable) && dir.Scope == config.Machine {
			nothingToPull = withHint(err, "an administrator pulls the machine's bundle: `sudo guardctl policy pull`")
			continue
		}
		nothingToPull = nil
		failures = errors.Join(failures, err)
		scope = dir.Scope // under sudo, the home directory may be someone else's
	}
	if failures != nil {
		return exitWith(statusPolicyFault, failures)
	}
	return nothingToPull
}

func (f *pullFlags) pull(cmd *cobra.Command, dir config.Dir, source config.BundleSource) error {
	changed, err := pull.Pull(cmd.Context(), dir, source)
	if errors.Is(err, pull.ErrNotWritable) {
		return err
	}
	status := pull.StatusOf(dir, source)
	result := "up to date"
	switch {
	case err != nil:
		result = "not updated"
	case changed:
		result = "updated"
	}
	switch {
	case f.json:
		return errors.Join(err, printJSON(cmd.OutOrStdout(), struct {
			pull.Status
			Changed bool `json:"changed"`
		}{status, changed}, false))
	case !f.quiet || err != nil:
		newPrinter(cmd).linef("%s bundle: %s; %s", dir.Scope, result, status.Held())
	}
	return err
}
