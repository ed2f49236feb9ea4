package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/internal/app/pull"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/rego"
)

const statusPolicyFault = 1

func newPolicyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Show, check, test, replay and pull the rules",
		Long: `Every verdict is made by a Rego rule. Users and administrators add denials and
warnings with policy/*.rego files in their configuration directory;
nothing lifts a built-in rule.`,
		Example: `  $ guardctl policy test own_tasks_only.rego own_tasks_only_test.rego
  $ cp own_tasks_only.rego ~/.config/guardctl/policy/
  $ guardctl policy check`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "show [RULE...]",
		Short: "List the rules in force, or print the Rego of some",
		Example: `  $ guardctl policy show
  $ guardctl policy show protected-process
  $ guardctl policy show lib > lib.rego    # the library, for building a bundle`,
		RunE: runPolicyShow,
	}, addBundleFlag(&cobra.Command{
		Use:   "check [PATH...]",
		Short: "Compile the policy and read the configuration",
		Long: `Compile the built-in and added policy and read the configuration, or compile the
given files and directories as one policy. A fault that is found in the installed
files would refuse every command that affects a process.

The exit status is 0 if all is well, 1 for a fault and 2 for an error.`,
		Example: `  $ guardctl policy check`,
		RunE:    runPolicyCheck,
	}), addBundleFlag(&cobra.Command{
		Use:   "test [PATH...]",
		Short: "Run the policy's Rego tests",
		Long: `Run the test_ rules of the built-in and added policy, or of the given files and directories.

The exit status is 0 if all pass, 1 if one does not and 2 for an error.`,
		Example: `  $ guardctl policy test ~/.config/guardctl/policy`,
		RunE:    runPolicyTest,
	}), newReplayCommand(), newPullCommand())
	return cmd
}

func runPolicyShow(cmd *cobra.Command, ids []string) error {
	p := newPrinter(cmd)
	policies, _ := selectPolicies(cmd, nil)
	var rules []rego.Rule
	var faults error
	for _, policy := range policies {
		found, err := rego.Rules(policy)
		rules, faults = append(rules, found...), errors.Join(faults, err)
	}

	if len(ids) == 0 {
		printRules(p, rules)
	}
	builtin := policies[0].Sources
	library := slices.IndexFunc(builtin, func(s config.Source) bool { return path.Base(s.Path) == "lib.rego" })
	rules = append(rules, rego.Rule{ID: "lib", Source: builtin[library]})
	for _, id := range ids {
		if !slices.ContainsFunc(rules, func(r rego.Rule) bool { return r.ID == id }) {
			return withHint(errors.Join(fmt.Errorf("there is no rule %q", id), faults), "`guardctl policy show` lists the rules")
		}
		for _, r := range rules {
			if r.ID == id {
				p.line(span{faint, "# " + r.Source.Path})
				p.block("", strings.ReplaceAll(r.Source.Text, "\r\n", "\n"))
			}
		}
	}
	if faults != nil {
		return exitWith(statusPolicyFault, faults)
	}
	return nil
}

func printRules(p printer, rules []rego.Rule) {
	var rows [][]span
	for _, r := range rules {
		rows = append(rows, []span{{bold, r.ID}, {plain, cmp.Or(r.Title, r.Source.Path) + warnsNote(r)}})
	}
	p.table("", rows)
	p.line()
	p.linef("Added policy is read from:")
	for _, dir := range config.Dirs() {
		p.linef("  %s", dir.PolicyDir())
	}
	for _, bundle := range pull.Statuses(config.Dirs()) {
		p.linef("  %s (%s bundle): %s", bundle.URL, bundle.Scope, bundle.Summary())
	}
	p.linef("Its digest is %s", config.Digest(config.Policies(config.Dirs(), false)))
}

func warnsNote(r rego.Rule) string {
	switch {
	case r.Warns && r.Denies:
		return " (denies and warns)"
	case r.Warns:
		return " (only warns)"
	}
	return ""
}

func runPolicyCheck(cmd *cobra.Command, paths []string) error {
	policies, err := selectPolicies(cmd, paths)
	if err != nil {
		return err
	}
	results := resultPrinter{printer: newPrinter(cmd)}
	for _, policy := range policies {
		results.add(policy.Dir, rego.Check(policy, false))
	}
	for _, dir := range config.Dirs() {
		if _, err := os.Lstat(dir.File()); err == nil && len(paths) == 0 {
			settings := config.Load([]config.Dir{dir})
			results.add(dir.File(), errors.Join(append(settings.Errors, settings.BadValues...)...))
			for _, err := range settings.NewerKeys {
				printWarnings(cmd, []string{err.Error()})
			}
		}
	}
	return results.status()
}

func runPolicyTest(cmd *cobra.Command, paths []string) error {
	policies, err := selectPolicies(cmd, paths)
	if err != nil {
		return err
	}
	results := resultPrinter{printer: newPrinter(cmd)}
	for _, policy := range policies {
		tests, err := rego.Test(cmd.Context(), policy)
		passed := 0
		for _, test := range tests {
			if test.Err == nil {
				passed++
			} else {
				results.add("", fmt.Errorf("%s: %w", test.Name, test.Err))
			}
		}
		if err == nil && passed < len(tests) {
			err = fmt.Errorf("%s: %d of %d tests pass", policy.Dir, passed, len(tests))
		}
		results.add(fmt.Sprintf("%s: %d of %d tests pass", policy.Dir, passed, len(tests)), err)
	}
	return results.status()
}

// A resultPrinter prints a line for each thing checked, and remembers whether one failed.
type resultPrinter struct {
	printer
	failed bool
}

func (r *resultPrinter) add(name string, err error) {
	if err == nil {
		r.line(span{green, "ok    "}, span{plain, name})
		return
	}
	r.failed = true
	r.line(span{red, "FAIL  "}, span{plain, err.Error()})
}

func (r *resultPrinter) status() error {
	if r.failed {
		return exitWith(statusPolicyFault, nil)
	}
	return nil
}
